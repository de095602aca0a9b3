// Takes a new link back to an LMS. The LMS expects it in the frame where it asked, but the choice was made in a tab
// that the frame opened. So the tab hands its form to the frame, which sends it and closes the tab.

const PATIENCE_MILLISECONDS = 3000;

interface Answer {
  action: string;
  token: string;
}

function send({ action, token }: Answer): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action });
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "JWT", value: token }));
  document.body.append(form);
  form.submit();
}

const field = document.querySelector<HTMLInputElement>("input[name=JWT]");
if (field?.form) {
  const answer: Answer = { action: field.form.action, token: field.value };
  const frame = window.opener as Window | null;
  frame?.postMessage(answer, location.origin);
  // The frame may be gone, or the LMS may have opened this tab itself.
  setTimeout(send, frame ? PATIENCE_MILLISECONDS : 0, answer);
} else {
  addEventListener("message", ({ origin, source, data }: MessageEvent<Partial<Answer> | null>) => {
    if (origin !== location.origin || data?.action === undefined || data.token === undefined) return;
    (source as Window | null)?.close();
    send({ action: data.action, token: data.token });
  });
}
