// Vitest evaluates every module anew for each test file, and turns each imported name into a getter, which slows the
// search several times over. So the code under test is compiled once for a run, file for file, and Node loads it.
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { globSync } from "tinyglobby";
import { asWritten } from "../rolldown.config.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FOLDER = join(ROOT, ".test-build", String(process.pid));
const ENTRY = join(ROOT, "src/entry.ts");
const SOURCES = globSync(["{src,specs,examples}/**/*.ts", "test/oracle/**/*.ts", "!**/*.test.ts"], { cwd: ROOT });

/** A Vite plugin. Watching needs Vitest to see the sources, so there it only names the package. */
export function compiledAhead() {
  let isWatching = false;
  let compiled;
  const compile = () =>
    build({
      ...asWritten(SOURCES, { dir: FOLDER, sourcemap: true }),
      cwd: ROOT,
      external: /^(?!\.|\/|[A-Z]:|everyrun$)/,
      resolve: { alias: { everyrun: ENTRY } },
    });
  return {
    name: "compiled-ahead",
    enforce: "pre",
    config: () => ({ test: { server: { deps: { external: [/\.test-build/] } } } }),
    configureVitest({ vitest }) {
      isWatching = vitest.config.watch;
      vitest.onClose(() => rmSync(FOLDER, { recursive: true, force: true }));
    },
    async resolveId(specifier, importer) {
      const resolved = specifier === "everyrun" ? { id: ENTRY } : await this.resolve(specifier, importer);
      const source = resolved && relative(ROOT, resolved.id).replaceAll("\\", "/");
      if (isWatching || !SOURCES.includes(source)) return resolved;
      await (compiled ??= compile());
      return join(FOLDER, source.replace(/ts$/, "js"));
    },
  };
}
