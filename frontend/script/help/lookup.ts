// What the editor says of a built-in's name.

import { type Dialect, DIALECTS, dialectsOf, type Form, formOf, type Row, TOPICS } from "./table.ts";

export interface BuiltIn {
  what: string;
  isFunction: boolean;
  markdown: string;
}

function describe(row: Row, dialect: Dialect, form: Form): string {
  const equivalent = (other: Dialect): string[] => {
    const { code = "", remark = "" } = formOf(row, other) ?? {};
    const lines = code.split("\n").map((line) => `\`${line}\``);
    return other === dialect || other === "script" ? [] : [`- ${DIALECTS[other]}: ${code ? lines.join(" ") : remark}`];
  };
  const code = `\`\`\`${dialect === "script" ? "cuda" : dialect}\n${form.code}\n\`\`\``;
  return [code, `**${row.what}.** ${row.help} ${form.remark}`, dialectsOf([row]).flatMap(equivalent).join("\n")].join("\n\n");
}

function index(dialect: Dialect): Map<string, BuiltIn> {
  const entries = (row: Row): [string, BuiltIn][] => {
    const form = formOf(row, dialect);
    if (form === undefined) return [];
    const markdown = describe(row, dialect, form);
    return form.names.map((name) => [name, { what: row.what, isFunction: form.code.includes(`${name}(`), markdown }]);
  };
  return new Map(TOPICS.flatMap((topic) => topic.rows).flatMap(entries));
}

export const BUILT_INS: Record<Dialect, Map<string, BuiltIn>> = {
  cuda: index("cuda"),
  opencl: index("opencl"),
  wgsl: index("wgsl"),
  script: index("script"),
};
