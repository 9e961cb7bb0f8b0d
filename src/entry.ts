/** What `import "everyrun"` runs: the public API, which it also hands to the loader of specs. */
import * as everyrun from "./index.js";
import { runningCopy } from "./run/modules/running-copy.js";

runningCopy.exports = everyrun;

export * from "./index.js";
