import { defineConfig } from "vitest/config";
import { compiledAhead } from "./scripts/compiled-ahead.js";

export default defineConfig({
  plugins: [compiledAhead()],
  test: { include: ["test/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000, maxWorkers: "100%" },
});
