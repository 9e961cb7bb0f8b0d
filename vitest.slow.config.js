import { defineConfig } from "vitest/config";

// Tests that fill memory, wait for the watchdog or install the package. `.ci/run` runs them; `npm test` does not.
export default defineConfig({ test: { include: ["test/slow/*.slow.ts"], testTimeout: 300_000 } });
