import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import ts from "typescript";
import { expect, test } from "vitest";

function exportedNames(file) {
  const { statements } = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest);
  return statements
    .filter((statement) => statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword))
    .flatMap((statement) => statement.declarationList?.declarations ?? statement)
    .map(({ name }) => name.text);
}

test("no name is exported from two files of src", () => {
  const homes = new Map();
  for (const file of globSync("src/**/*.ts")) {
    for (const name of new Set(exportedNames(file))) homes.set(name, [...(homes.get(name) ?? []), file]);
  }
  expect(homes.get("machine")).toEqual(["src/model/machine.ts"]);
  expect([...homes].filter(([, files]) => files.length > 1)).toEqual([]);
});
