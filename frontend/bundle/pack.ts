// Bundles scripts, styles and wasm into hashed, precompressed files.
// Usage: node pack.ts BINDINGS OUTPUT none|quick|best

import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";

import { build, type OutputFile, type Plugin } from "esbuild";
import subsetFont from "subset-font";

const [bindings, output, effort] = process.argv.slice(2);
if (bindings === undefined || output === undefined) throw new Error("usage: pack.ts BINDINGS OUTPUT none|quick|best");
const frontend = path.dirname(import.meta.dirname);
const assets = path.join(output, "assets");

/** The characters in the `unicode-range` of a style sheet. */
function charactersOf(css: string): string {
  const ranges = [...css.matchAll(/U\+(\w+)(?:-(\w+))?/g)].map(([, first = "", last = first]) => {
    const [from, to] = [parseInt(first, 16), parseInt(last, 16)];
    return String.fromCodePoint(...Array.from({ length: to - from + 1 }, (_, step) => from + step));
  });
  return ranges.join("");
}

const commonMath: Plugin = {
  name: "common-math",
  setup(builder) {
    builder.onResolve({ filter: /^common-math/ }, ({ path }) => ({ path, namespace: "subset" }));
    builder.onLoad({ filter: /./, namespace: "subset" }, async () => {
      const font = import.meta.resolve("@fontsource/stix-two-math/files/stix-two-math-latin-400-normal.woff2");
      const characters = charactersOf(await readFile(path.join(frontend, "styles/fonts.css"), "utf8"));
      return { loader: "file", contents: await subsetFont(await readFile(new URL(font)), characters, { targetFormat: "woff2" }) };
    });
  },
};

async function bundle(entryPoints: string[], from: string, define: Record<string, string>): Promise<OutputFile[]> {
  const { outputFiles } = await build({
    absWorkingDir: frontend,
    entryPoints,
    define,
    alias: { bindings: from, "warpschool-host": "./script/host.ts" },
    loader: { ".wasm": "file", ".woff2": "file", ".ttf": "file", ".svg": "dataurl" },
    plugins: [commonMath],
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    target: "es2022",
    entryNames: "[name]-[hash]",
    outdir: assets,
    write: false,
  });
  return outputFiles;
}

/** The hashed name of the file that would otherwise have this plain one. */
function hashedName(files: OutputFile[], plain: string): string {
  const name = files.map((file) => path.basename(file.path)).find((name) => name.replace(/-\w+\./, ".") === plain);
  if (name === undefined) throw new Error(`the bundle has no ${plain}`);
  return name;
}

const COMPRESSORS: Record<string, (bytes: Uint8Array) => Promise<Buffer>> = {
  ".gz": (bytes) => promisify(zlib.gzip)(bytes, { level: effort === "quick" ? 1 : 9 }),
  ".br": (bytes) =>
    promisify(zlib.brotliCompress)(bytes, {
      params: {
        [zlib.constants.BROTLI_PARAM_QUALITY]: effort === "quick" ? 4 : 11,
        [zlib.constants.BROTLI_PARAM_LGWIN]: 24,
      },
    }),
};

/** A name holds its content's hash, so a file that is there already is right, and stays untouched. */
async function keep(file: string, content: () => Uint8Array | Promise<Uint8Array>): Promise<string> {
  if (!existsSync(file)) {
    await writeFile(`${file}.part`, await content());
    await rename(`${file}.part`, file);
  }
  return path.basename(file);
}

function store(file: OutputFile): Promise<string>[] {
  const compressors = effort === "none" || file.path.endsWith(".woff2") ? [] : Object.entries(COMPRESSORS);
  return [
    keep(file.path, () => file.contents),
    ...compressors.map(([suffix, compress]) => keep(file.path + suffix, () => compress(file.contents))),
  ];
}

/** The licences of the npm packages that end up in the bundle. */
async function licences(): Promise<string> {
  const manifest = await readFile(path.join(frontend, "package.json"), "utf8");
  const { dependencies } = JSON.parse(manifest) as { dependencies: Record<string, string> };
  const read = async (name: string): Promise<string> => {
    const folder = path.join(frontend, "node_modules", name);
    const file = (await readdir(folder)).find((each) => /^LICEN[CS]E$/.test(each)) ?? "LICENSE";
    return `# ${name}\n\n${await readFile(path.join(folder, file), "utf8")}`;
  };
  return (await Promise.all(Object.keys(dependencies).map(read))).join("\n\n");
}

const workers = await bundle(["script/worker.ts", "script/monaco-worker.ts"], bindings, {});
const workerFiles = { judge: hashedName(workers, "worker.js"), monaco: hashedName(workers, "monaco-worker.js") };
// Bundled together, the two applications share Monaco. What is the classroom's alone has a name that starts with
// "classroom", and an export leaves it out.
const pages = await bundle(["script/main.ts", "script/classroom.ts"], bindings, { WORKER_FILES: JSON.stringify(workerFiles) });
// Any other sheet is Monaco's, which main.css holds already.
const isWanted = (file: OutputFile): boolean => !file.path.endsWith(".css") || /main-\w+\.css$/.test(file.path);
const files = [...workers, ...pages.filter(isWanted), ...(await bundle(["styles/classroom.css", "script/classroom-notice.ts"], bindings, {}))];

await mkdir(assets, { recursive: true });
const wanted = new Set(await Promise.all(files.flatMap(store)));
for (const name of await readdir(assets)) {
  if (!wanted.has(name)) await rm(path.join(assets, name));
}

const logo = await readFile(path.join(frontend, "styles/logo.svg"), "base64");
const address = (plain: string): string =>
  plain === "logo.svg" ? `data:image/svg+xml;base64,${logo}` : `assets/${hashedName(files, plain)}`;
await writeFile(path.join(assets, "licences.txt"), await licences());
// The server fills in the notice.
const templates = { "classroom.html": "classroom.html", "assets/classroom-notice.html": "notice.html", "index.html": "index.html" };
for (const [page, source] of Object.entries(templates)) {
  const template = await readFile(path.join(frontend, source), "utf8");
  await writeFile(
    path.join(output, page),
    template.replace(/{{(.+?)}}/g, (_, plain: string) => address(plain)),
  );
}
