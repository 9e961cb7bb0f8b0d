/** Code that suits a field of any kind, and hands it to built-ins and helpers. */
import type { Code } from "./code.js";
import { fieldAt, initialOf } from "./fields.js";

function split(path: string): [owner: string, name: string] {
  const dot = path.lastIndexOf(".");
  return [path.slice(0, dot), path.slice(dot + 1)];
}

/** A longer way to the value at a path, or to a copy of it. */
export function detour(path: string, { tape }: Code): string {
  const [owner, name] = split(path);
  return tape.pick([
    `structuredClone(${path})`,
    `structuredClone(${owner}).${name}`,
    `deserialize(serialize(${tape.pick([`${path}))`, `${owner})).${name}`])}`,
    `({ ...${owner} }).${name}`,
    `Object.assign({}, ${owner}).${name}`,
    `Object.getOwnPropertyDescriptor(${owner}, "${name}").value`,
    `new Map(Object.entries(${owner})).get("${name}")`,
    `(({ ${name} }) => ${name})(${owner})`,
    `(({ none, ...rest }) => rest.${name})(${owner})`,
    `fieldNamed("${name}")(${owner})`,
  ]);
}

export function anyInt(path: string, code: Code): string {
  const [owner] = split(path);
  const printed = `${code.tape.pick(["show", "json"])}(${path})`;
  const { holdsIds, order } = fieldAt(path);
  const mayReadText = holdsIds ? code.readsOrder && code.mayTellIdsApart() : code.readsOrder || !order;
  return code.tape.pick([
    mayReadText ? `digest(${printed})` : `${printed}.length % 3`,
    mayReadText ? `digest(${printed})` : `${printed}.length % 3`,
    `String(JSON.stringify(${path}, (_, it) => (typeof it === "bigint" ? 1 : it))).length % 3`,
    `(keysIn(${owner}).length + Object.keys(Object(${path})).length) % 3`,
  ]);
}

export function anyBool(path: string, code: Code): string {
  const { tape } = code;
  const [owner, name] = split(path);
  const other = code.twinOf(path) ?? initialOf(name, code);
  const printer = tape.pick(["show", "json"]);
  const { holdsIds, order } = fieldAt(path);
  // A record with a key for each id has them in one fixed order, which tells them apart.
  const mayCompareText = holdsIds && !order ? code.readsOrder && code.mayTellIdsApart() : code.readsOrder || !order;
  return tape.pick([
    tape.oneIn(2) ? `isDeepStrictEqual(${path}, ${other})` : `isDeepStrictEqual(${other}, ${path})`,
    `isDeepStrictEqual(${owner}, { ...${owner}, ${name}: ${other} })`,
    `equal(${path}, ${other})`,
    mayCompareText ? `${printer}(${path}) === ${printer}(${other})` : `equal(${other}, ${path})`,
    `types.${tape.pick(["isSet", "isMap", "isProxy"])}(${tape.pick([path, owner])}) !== Object.hasOwn(${owner}, "${name}")`,
  ]);
}

/** `write` makes one of the field's own statements, about the path that it is given. */
export function anyWrite(path: string, code: Code, write: (path: string) => string): string {
  const [owner, name] = split(path);
  const source = () => code.twinOf(path) ?? initialOf(name, code);
  const local = code.tape.name("local");
  return code.tape.make(
    () => `${path} = structuredClone(${source()});`,
    () => `Object.assign(${owner}, { ${name}: structuredClone(${source()}) });`,
    () => `{ let ${local} = structuredClone(${path}); ${write(local)} ${path} = ${local}; }`,
    () =>
      `{ const ${local} = structuredClone(${owner}); ${write(`${local}.${name}`)} Object.assign(${owner}, ${local}); }`,
    () => `update(${owner}, "${name}", (${local}) => { ${write(local)} return ${local}; });`,
    () => `((${local}) => { ${write(`${local}.${name}`)} })(${owner});`,
    () => `{ const ${local} = ${path}; delete ${path}; ${path} = ${local}; ${write(path)} }`,
  );
}
