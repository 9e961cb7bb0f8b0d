import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// Tests that fill memory, wait for the watchdog, install the package, run the manual or search at length.
// `.ci/run` runs them; `npm test` does not.
export default defineConfig({
  plugins: base.plugins,
  test: { include: ["test/slow/*.slow.ts"], testTimeout: 300_000, hookTimeout: 300_000 },
});
