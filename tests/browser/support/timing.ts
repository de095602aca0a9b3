/** In the page: presses Run, and gives the milliseconds until the verdict is in the document. */
export function timeRun(run: HTMLElement): Promise<number> {
  return new Promise((resolve, reject) => {
    const status = document.querySelector("[role=status]") as HTMLElement;
    const observer = new MutationObserver(() => {
      const text = status.textContent;
      if (text.endsWith("…")) return;
      observer.disconnect();
      if (text.startsWith("Passed")) resolve(performance.now() - start);
      else reject(new Error(text));
    });
    observer.observe(status, { subtree: true, childList: true, characterData: true });
    const start = performance.now();
    run.click();
  });
}
