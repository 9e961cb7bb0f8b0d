import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: [".long-run", ".servers", ".test-build", "dist", "reports"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["src/report/html/browser/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["src/**/*.ts", "specs/**/*.ts", "examples/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  { files: ["src/**"], rules: { "no-new-func": "error", "no-eval": "error" } },
  {
    files: ["specs/**", "examples/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: "/src/", message: 'A spec imports only the public API, "everyrun".' }] },
      ],
    },
  },
);
