import { basename } from "node:path";
import { isOwnFile } from "../../model/source/origin.js";

const INSTALLED = /.*[\\/]node_modules[\\/]/;

/** Every timer asks, so what is known of a file is kept. */
const shortNames = new Map<string, { readonly name: string; readonly isUsers: boolean } | null>();

/** The innermost line of the user's among these frames, as `wallet.ts:27`, or else that of a package. */
export function siteAmong(frames: readonly { file?: string | null; line?: number | null }[]): string | undefined {
  let inPackage: string | undefined;
  for (const { file, line } of frames) {
    const known = file && shortNameOf(file);
    if (!known) continue;
    if (known.isUsers) return `${known.name}:${line}`;
    inPackage ??= `${known.name}:${line}`;
  }
  return inPackage;
}

function shortNameOf(file: string): ReturnType<typeof shortNames.get> {
  if (!shortNames.has(file)) {
    const isUsers = !INSTALLED.test(file);
    const name = isUsers ? basename(file) : file.replace(INSTALLED, "").replaceAll("\\", "/");
    shortNames.set(file, /^node:|^</.test(file) || isOwnFile(file) ? null : { name, isUsers });
  }
  return shortNames.get(file);
}
