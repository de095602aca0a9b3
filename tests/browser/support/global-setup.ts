import { startServer } from "./server.ts";

/** Starts one server for all tests, and gives Playwright the way to stop it. */
export default async function setUp(): Promise<() => Promise<void>> {
  const server = await startServer();
  process.env.TEST_SERVER_ADDRESS = server.address;
  return server.stop;
}
