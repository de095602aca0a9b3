// Past runs, the newest first. They lie in IndexedDB, where they take no room from the drafts in localStorage.
// pages/src/tools/history.rs has an entry's fields. A release that changes them takes a new database and still reads this one.

import { createStore, del, get, update } from "idb-keyval";

interface Entry {
  verdict: string | null;
  project: { files: unknown; arguments: string; stdin: string };
}

const MAX_ENTRIES = 30;
const MAX_CHARACTERS = 2 << 20;

const store = createStore("warpschool/1/history", "runs");

function codeOf({ project }: Entry): string {
  return JSON.stringify([project.files, project.arguments, project.stdin]);
}

/** Drops the oldest entries past the limits, but never the newest one, nor the newest pass. */
function bounded(entries: Entry[]): Entry[] {
  const lastPass = entries.find((entry) => entry.verdict === "passed");
  const pinned = entries.filter((entry, index) => index === 0 || entry === lastPass);
  let characters = 0;
  const fitting = [...new Set([...pinned, ...entries])].slice(0, MAX_ENTRIES).filter((entry) => {
    characters += codeOf(entry).length;
    return characters <= MAX_CHARACTERS || pinned.includes(entry);
  });
  return entries.filter((entry) => fitting.includes(entry));
}

function listOf(stored: unknown): Entry[] {
  return Array.isArray(stored) ? (stored as (Entry | null)[]).filter((entry): entry is Entry => Boolean(entry?.project)) : [];
}

/** Each entry is JSON of its own, so that a damaged one spoils no other. */
export async function listRuns(key: string): Promise<string> {
  return JSON.stringify(listOf(await get(key, store)).map((entry) => JSON.stringify(entry)));
}

/** The same code is listed once. Code that is kept without a run takes over the verdict that it has had. */
export async function addRun(key: string, json: string): Promise<void> {
  const entry = JSON.parse(json) as Entry;
  const code = codeOf(entry);
  if (code.length > MAX_CHARACTERS) throw new Error("it is too large");
  const withEntry = (stored: unknown): Entry[] => {
    const entries = listOf(stored);
    const same = entries.find((each) => codeOf(each) === code);
    return bounded([entry.verdict === null ? (same ?? entry) : entry, ...entries.filter((each) => each !== same)]);
  };
  await update(key, withEntry, store);
}

export async function clearRuns(key: string): Promise<void> {
  await del(key, store);
}
