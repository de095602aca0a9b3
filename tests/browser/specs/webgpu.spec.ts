import { answer, vectorAdd } from "../support/answers.ts";
import { Figure, openGallery } from "../support/gallery.ts";
import { expect, test } from "../support/test.ts";

interface Device {
  destroy: () => void;
  createComputePipeline: (this: Device, descriptor: unknown) => unknown;
}

declare const GPUDevice: { prototype: Device };

/** In the worker: the device is lost in the middle of the next run that reaches it. */
function loseDeviceOnce(): void {
  const original = GPUDevice.prototype.createComputePipeline;
  GPUDevice.prototype.createComputePipeline = function (descriptor) {
    GPUDevice.prototype.createComputePipeline = original;
    this.destroy();
    return original.call(this, descriptor);
  };
}

test("a lost device is told of, and replaced for the next run", async ({ bench }) => {
  await bench.open("vector-add", "wgsl");
  await (await bench.worker()).evaluate(loseDeviceOnce);
  await bench.run(/^Passed/, answer("vector-add", "wgsl"));
  await expect(bench.result).toContainText(/WebGPU device was lost.*simulator's alone/);

  await bench.run(/^Passed/);
  await expect(bench.result).toContainText(/Ran on .* through WebGPU/);
});

test("an endless loop never reaches the GPU", async ({ bench }) => {
  await bench.open("vector-add", "wgsl");
  await bench.run(/^Failed/, vectorAdd("wgsl", "while (n > 0) { c[0] = 1.0; }"));
  await expect(bench.result).toContainText("Ran on the Warpschool simulator");
});

test("the playground runs a shader on WebGPU", async ({ bench, page }) => {
  await bench.visit("/playground?language=wgsl");
  await page.getByLabel("Examples").selectOption("Sum in two passes");
  await page.getByLabel("Device").selectOption("gpu");
  await bench.run(/^Finished/);
  await expect(bench.result).toContainText(/Ran on .* through WebGPU/);
  await expect(page.getByLabel("Values of total")).toHaveText(String((4095 * 4096) / 2));
});

test("an application that has passed runs live, and follows its sliders and the pointer", async ({ bench, page }) => {
  await openGallery(bench, "wgsl");
  await page.getByRole("tab", { name: "Application" }).click();
  await expect(bench.button("WebGPU")).toBeDisabled();
  await bench.run(/^Passed/);
  await expect(bench.button("WebGPU")).toHaveAttribute("aria-pressed", "true");
  await bench.button("Start the application").click();
  await expect(page.getByText(/^Live on .* through WebGPU/)).toBeVisible();

  const sum = new Figure(bench, "Sum");
  const value = async (): Promise<number> => Number((await sum.tip.innerText()).split(": ").at(-1)?.replace("−", "-"));
  await sum.press("Home");
  await expect.poll(value).toBeGreaterThan(40);
  await page.getByRole("slider", { name: "Gain" }).press("Home");
  await page.mouse.click(...(await sum.at(3.5 / 16, 2.5 / 8)));
  await expect(sum.tip).toHaveText(/row 2, column 3\s*°C: −1000$/);
  await sum.press("Home");
  expect(await value()).toBeGreaterThan(40);

  await bench.button("Stop the application").click();
  await bench.button("Shrink").click();
  await bench.type(" ");
  await expect(bench.button("WebGPU")).toBeDisabled();
});
