// A server of a test's own, with a course and its people, each in a browser of their own.

import { type Browser, expect, type Page } from "@playwright/test";

import { type Server, startServer } from "./server.ts";

export const PASSWORD = "warps come in 32s";

export interface Person {
  id: string;
  email: string;
  page: Page;
  /** Calls a route as this person. It must succeed. */
  call: <T>(method: string, path: string, data?: unknown) => Promise<T>;
}

export interface School {
  server: Server;
  administrator: Person;
  instructor: Person;
  course: string;
  /** Where the course's routes begin. */
  api: string;
  /** Adds NAME@example.edu, and signs them in. */
  add: (name: string, role: "student" | "assistant" | "instructor", sections?: string[]) => Promise<Person>;
  /** Another browser, in which nobody is signed in. */
  visitor: () => Promise<Page>;
  /** Fails if any page has had an uncaught error. */
  close: () => Promise<void>;
}

export async function openSchool(browser: Browser, flags: string[] = []): Promise<School> {
  const server = await startServer(flags);
  const pages: Page[] = [];
  const faults: string[] = [];
  const visitor = async (): Promise<Page> => {
    const context = await browser.newContext({ baseURL: server.address });
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => {
      if (/panicked|Content Security Policy/.test(message.text())) faults.push(message.text());
    });
    const page = await context.newPage();
    pages.push(page);
    return page;
  };
  const arrive = async (link: string, name: string): Promise<Person> => {
    const page = await visitor();
    const call = async <T>(method: string, path: string, data?: unknown): Promise<T> => {
      const reply = await page.request.fetch(path, { method, data });
      const text = await reply.text();
      expect(reply.ok(), `${method} ${path}: ${text}`).toBe(true);
      return JSON.parse(text || "null") as T;
    };
    const email = `${name.toLowerCase().replaceAll(" ", ".")}@example.edu`;
    const form = { token: link.split("#")[1], password: PASSWORD, name, email };
    const { account } = await call<{ account: { id: string } }>("POST", "/api/links/use", form);
    return { id: account.id, email, page, call };
  };

  const administrator = await arrive(server.setupLink, "Admin");
  const invited = { name: "Instructor", email: "instructor@example.edu", may_teach: true };
  const instructor = await arrive((await administrator.call<{ path: string }>("POST", "/api/administration/people", invited)).path, "Instructor");
  const { id: course } = await instructor.call<{ id: string }>("POST", "/api/courses", { title: "GPU programming", time_zone: "Asia/Tokyo" });
  const api = `/api/courses/${course}`;
  const add: School["add"] = async (name, role, sections = []) => {
    const handle = `${name.toLowerCase().replaceAll(" ", ".")}@example.edu`;
    const { id } = await instructor.call<{ id: string }>("POST", `${api}/members`, { name, handle, role, sections });
    return arrive((await instructor.call<{ path: string }>("POST", `${api}/members/${id}/link`)).path, name);
  };
  const close = async (): Promise<void> => {
    for (const page of pages) await page.context().close();
    await server.stop();
    expect(faults).toEqual([]);
  };
  return { server, administrator, instructor, course, api, add, visitor, close };
}
