// The table of equivalents among the languages.

import { type Dialect, DIALECTS, dialectsOf, formOf, type Row, type Topic, TOPICS } from "../help/table.ts";
import type { Chart } from "./index.ts";

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Text in which code stands between backticks. */
function prose(text: string): HTMLElement {
  return element("p", {}, ...text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece)));
}

function cell(row: Row, dialect: Dialect): HTMLElement {
  const { code, remark } = formOf(row, dialect) ?? { code: "", remark: "None." };
  const made = element("td", {}, code && element("pre", {}, code), remark && prose(remark));
  made.dataset.language = DIALECTS[dialect];
  return made;
}

function table({ title, rows }: Topic, shown: Row[]): HTMLElement {
  const dialects = dialectsOf(rows);
  const headings = ["What", ...dialects.map((dialect) => DIALECTS[dialect])];
  const line = (row: Row): HTMLElement =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, row.what, prose(row.help)),
      ...dialects.map((dialect) => cell(row, dialect)),
    );
  return element(
    "table",
    { className: "equivalents" },
    element("caption", {}, title),
    element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)))),
    element("tbody", {}, ...shown.map(line)),
  );
}

/** Its data is the words to search for. */
export function mount(frame: HTMLElement): Chart<string> {
  const update = (search: string): void => {
    const words = search.toLowerCase().split(/\s+/);
    const matches = (row: Row): boolean => {
      const text = Object.values(row).join(" ").replaceAll("$", "").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    const tables = TOPICS.flatMap((topic) => {
      const shown = topic.rows.filter(matches);
      return shown.length > 0 ? [table(topic, shown)] : [];
    });
    frame.replaceChildren(...(tables.length > 0 ? tables : [element("p", {}, "Nothing matches these words.")]));
  };
  return { update, dispose: () => frame.replaceChildren() };
}
