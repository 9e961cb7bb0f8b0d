import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// One file at a time: the servers have deadlines in real time.
export default defineConfig({
  plugins: base.plugins,
  test: { include: ["test/servers/*.servers.ts"], fileParallelism: false, testTimeout: 120_000, hookTimeout: 120_000 },
});
