import { expect, type Page } from "@playwright/test";

import { answer, type Language } from "./answers.ts";

export interface Exercise {
  id: string;
  title: string;
  kind: string;
  languages: Language[];
}

/** The exercises that the tab judges, in the order of study. */
export async function tabExercises(page: Page): Promise<Exercise[]> {
  const { lessons } = (await (await page.request.get("/api/catalogue")).json()) as { lessons: { exercises: Exercise[] }[] };
  return lessons.flatMap((lesson) => lesson.exercises).filter(({ kind }) => kind !== "program");
}

/** Shows an exercise with its solution as the draft. From the catalogue and back, the page is never loaded again. */
export async function openSolution(page: Page, { id, title }: Exercise, language: Language): Promise<void> {
  await page.getByRole("link", { name: "Warpschool", exact: true }).click();
  const link = page.locator(`.catalogue li a[href="exercises/${id}"]`);
  // It may lie in a lesson that is folded up.
  await link.waitFor({ state: "attached" });
  const stored = { [`draft/${id}/${language}`]: answer(id, language), language };
  await page.evaluate((items) => {
    for (const [key, value] of Object.entries(items)) localStorage.setItem(`warpschool/1/${key}`, JSON.stringify(value));
  }, stored);
  await link.dispatchEvent("click");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
}
