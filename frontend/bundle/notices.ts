// Prints the licences of the crates and npm packages from which Warpschool is built, for a release archive.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

interface Package {
  title: string;
  folder: string;
}

interface Crate {
  name: string;
  version: string;
  license: string | null;
  authors: string[];
  source: string | null;
  manifest_path: string;
}

const frontend = path.dirname(import.meta.dirname);
const NOTICE = /^(licen[cs]e|unlicense|copying|copyright|notice|third.?party)/i;

function crates(): Package[] {
  const platforms = ["x86_64-unknown-linux-gnu", "wasm32-unknown-unknown"].map((name) => `--filter-platform=${name}`);
  const flags = ["metadata", "--locked", "--format-version=1", ...platforms];
  const json = execFileSync(process.env.CARGO ?? "cargo", flags, { cwd: frontend, encoding: "utf8", maxBuffer: Infinity });
  const { packages } = JSON.parse(json) as { packages: Crate[] };
  return packages
    .filter((crate) => crate.source !== null)
    .map(({ name, version, license, authors, manifest_path }) => ({
      title: [`${name} ${version} (crate, ${license ?? "see below"})`, ...authors].join(", "),
      folder: path.dirname(manifest_path),
    }));
}

function npmPackages(): Package[] {
  const lock = readFileSync(path.join(frontend, "package-lock.json"), "utf8");
  const { packages } = JSON.parse(lock) as { packages: Record<string, { version: string; license?: string; dev?: true; optional?: true }> };
  return Object.entries(packages)
    .filter(([folder, { dev, optional }]) => folder !== "" && !dev && !optional)
    .map(([folder, { version, license }]) => ({
      title: `${folder.replace(/.*node_modules\//, "")} ${version} (npm, ${license ?? "see below"})`,
      folder: path.join(frontend, folder),
    }));
}

/** From subfolders too, where a package keeps the notices of code that it has taken in. */
function noticesIn(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true });
  const notices = files.filter((file) => file.isFile() && NOTICE.test(file.name) && !/\.(rs|js|ts|svg|map)$/.test(file.name));
  const texts = notices.map((file) => readFileSync(path.join(file.parentPath, file.name), "utf8").replaceAll("\r\n", "\n").trim());
  return texts.length > 0 ? texts : ["These ship no licence file. The standard text of the licence named applies."];
}

const holders = new Map<string, Set<string>>();
for (const { title, folder } of [...crates(), ...npmPackages()]) {
  for (const text of noticesIn(folder)) holders.set(text, (holders.get(text) ?? new Set<string>()).add(title));
}
console.log("Warpschool is built with these packages, and with Rust's standard library (MIT OR Apache-2.0).");
console.log("Each text follows the packages that it covers. Some serve only to build or to test it.");
for (const [text, titles] of holders) console.log(["", "=".repeat(100), ...titles, "-".repeat(100), text].join("\n"));
