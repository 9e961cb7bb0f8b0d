/** Names become file names, and the disks of macOS and Windows ignore case. */
import { SpecError } from "../model/spec-error.js";

export function foldCase(name: string): string {
  return name.toLowerCase();
}

/** `kind` is a plural, such as "engines". */
export function expectDistinctNames(kind: string, names: readonly string[]): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const twin = seen.get(foldCase(name));
    if (twin !== undefined) {
      throw new SpecError(
        `The ${kind} "${twin}" and "${name}" differ only in case, so their reports would clash on macOS and Windows. Rename one.`,
      );
    }
    seen.set(foldCase(name), name);
  }
}
