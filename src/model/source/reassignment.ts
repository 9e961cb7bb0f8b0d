import type { Code } from "./syntax.js";

export function expectInPlace(_handler: Code): void {}
