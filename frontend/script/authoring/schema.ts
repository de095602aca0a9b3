// Looks up keys and their values in a JSON Schema.

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  const?: unknown;
  enum?: unknown[];
  description?: string;
}

/** A schema, and all that a value of it or an item of its list may be. */
function forms(root: Schema, schema: Schema): Schema[] {
  const named = (root.$defs ?? root.definitions)?.[schema.$ref?.split("/").pop() ?? ""];
  const inner = [named, schema.items, schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [schema, ...inner.flatMap((each) => (each === undefined ? [] : forms(root, each)))];
}

function formsAt(root: Schema, path: string[]): Schema[] {
  const step = (found: Schema[], key: string): Schema[] =>
    found.flatMap(({ properties, additionalProperties }) => {
      const next = properties?.[key] ?? additionalProperties;
      return typeof next === "object" ? forms(root, next) : [];
    });
  return path.reduce(step, forms(root, root));
}

export function keysAt(root: Schema, path: string[]): Map<string, Schema> {
  return new Map(formsAt(root, path).flatMap((form) => Object.entries(form.properties ?? {})));
}

function words(all: Schema[]): Map<string, Schema> {
  const of = (form: Schema): [string, Schema][] =>
    (form.enum ?? [form.const]).filter((word) => typeof word === "string").map((word) => [word, { description: form.description ?? "" }]);
  return new Map(all.flatMap(of));
}

export function valuesAt(root: Schema, path: string[]): Map<string, Schema> {
  return words(formsAt(root, path));
}

/** In Markdown. It is empty where the schema says nothing. */
export function describe(root: Schema, schema: Schema | undefined): string {
  const all = schema === undefined ? [] : forms(root, schema);
  const choices = [...words(all).keys()].map((word) => `\`"${word}"\``).join(", ");
  return [all.find((form) => form.description)?.description, choices && `Takes ${choices}.`].filter(Boolean).join("\n\n");
}
