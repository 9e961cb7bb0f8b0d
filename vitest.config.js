import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { compiledAhead } from "./scripts/compiled-ahead.js";

/** Vitest starts with the largest files. Those of the random comparison are small and take longest, so would end alone. */
class ComparisonsFirst extends BaseSequencer {
  async sort(files) {
    const isComparison = ({ moduleId }) => moduleId.includes("/test/oracle/");
    return (await super.sort(files)).sort((one, other) => isComparison(other) - isComparison(one));
  }
}

export default defineConfig({
  plugins: [compiledAhead()],
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    sequence: { sequencer: ComparisonsFirst },
  },
});
