import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// One file at a time: the servers have deadlines in real time.
export default defineConfig({
  resolve: base.resolve,
  test: { include: ["test/servers/*.servers.ts"], fileParallelism: false, testTimeout: 120_000 },
});
