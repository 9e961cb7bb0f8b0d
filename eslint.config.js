import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

// A folder imports only from those after it.
const layers = [
  "cli",
  "api",
  "confirm",
  "report",
  "run",
  "trace",
  "checkers",
  "store",
  "tables",
  "runtime",
  "spec",
  "model",
  "values",
];

const forbid = (regex, message) => ({ "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] });

export default defineConfig(
  { ignores: [".servers", "dist", "reports"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["src/report/html/browser/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["src/**/*.ts", "specs/**/*.ts", "examples/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  layers.map((layer, position) => ({
    files: [`src/${layer}/**`],
    rules: forbid(
      `^(\\.\\./)+(${[...layers.slice(0, position).map((above) => `${above}/`), "index\\.js", "specs/"].join("|")})`,
      `src/${layer} may import only from the layers below it.`,
    ),
  })),
  { files: ["specs/**", "examples/**"], rules: forbid("/src/", 'A spec imports only the public API, "everyrun".') },
);
