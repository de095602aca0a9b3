import { answer } from "../support/answers.ts";
import { startServer } from "../support/server.ts";
import { expect, test as base } from "../support/test.ts";

const test = base.extend({
  baseURL: async ({ browserName }, use, info) => {
    const empty = info.outputPath(browserName);
    const server = await startServer([], { env: { WARPSCHOOL_TOOLCHAIN: empty, PATH: empty } });
    await use(server.address);
    await server.stop();
  },
});

test("with no compilers and no jail, WGSL passes and the page says what is missing", async ({ bench, page }) => {
  const warning = page.getByText(/cannot run here/);
  await bench.open("vector-add", "cuda");
  await expect(warning).toHaveText(/CUDA cannot run here.*lacks this compiler.*warpschool setup/);
  await bench.run(/^No result.*lacks this compiler/);

  await bench.button("WGSL").click();
  await expect(warning).toBeHidden();
  await bench.run(/^Passed/, answer("vector-add", "wgsl"));

  await bench.visit("/playground?language=opencl");
  await expect(warning).toHaveText(/OpenCL cannot run here/);
});
