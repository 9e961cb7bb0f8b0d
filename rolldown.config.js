// Writes the JavaScript in dist/. Node takes longer to load 300 small modules than to check a small spec, so src/ is bundled.
import { defineConfig } from "rolldown";
import { globSync } from "tinyglobby";
import manifest from "./package.json" with { type: "json" };

const { bin, exports, imports } = manifest;
const published = [bin, imports, ...Object.values(exports)]
  .flatMap(Object.values)
  .filter((file) => file.endsWith(".js"))
  .map((file) => file.replace(/^(\.\/)?dist\/|\.js$/g, ""));
/** Tests import these from processes of their own. */
const internal = ["src/checkers/auto/explore", "src/runtime/watchdog/repeatable"];

/** What nearly every command loads, lowest layer first. Each group also takes what it imports. The rest loads on demand. */
const groups = [
  { name: "model", test: /src.(values|model|spec)[\\/]/ },
  { name: "tables", test: /src.(tables|store)[\\/]/ },
  { name: "search", test: /src.checkers.(auto.explore|supervisor)\.ts/ },
  { name: "run", test: /src.(run.(command|options)|report.terminal.index|report.write|api.save)\.ts/ },
];

const common = { platform: "node", external: /^(?!\.|\/|[A-Z]:)/, transform: { target: "es2023" } };
const output = { dir: "dist", minify: false, minifyInternalExports: false };
const inputs = (names) => Object.fromEntries(names.map((name) => [name, `./${name}.ts`]));

/** One module for each source file, with its code as it was written. The checker reads the source of a spec. */
export const asWritten = (files, more) => ({
  ...common,
  input: inputs(files.map((file) => file.replace(/\.ts$/, ""))),
  optimization: { inlineConst: false },
  output: { ...output, preserveModules: true, ...more },
});

export default defineConfig([
  {
    ...common,
    input: inputs([...published, ...internal]),
    // src/model/own-code.ts counts on the depth of the chunks.
    output: { ...output, chunkFileNames: "src/chunks/[name].js", codeSplitting: { groups }, keepNames: true },
  },
  { input: "src/explore/browser/main.ts", platform: "browser", output: { file: imports["#explorer-script"] } },
  asWritten(globSync("{specs,examples}/**/*.ts")),
]);
