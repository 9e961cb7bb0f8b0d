/** Code whose result depends on the insertion order of a field. `list` is an array of its keys or members. */
import type { Code } from "./code.js";

export interface Order {
  /** What the collection at `f` holds, oldest first. */
  list(f: string): string;
  readonly item: "id" | "int" | "record";
  /** A statement that takes an item out, and one that takes it out and puts it back. */
  remove(f: string, item: string): string;
  renew(f: string, item: string): string;
}

export function ofSet(item: Order["item"], part = ""): Order {
  return {
    list: (f) => `[...${f}${part}]`,
    item,
    remove: (f, it) => `${f}${part}.delete(${it});`,
    renew: (f, it) => `${f}${part}.delete(${it}); ${f}${part}.add(${it});`,
  };
}

export function ofMap(item: Order["item"]): Order {
  return {
    list: (f) => `[...${f}.keys()]`,
    item,
    remove: (f, it) => `${f}.delete(${it});`,
    renew: (f, it) => `{ const held = ${f}.get(${it}); ${f}.delete(${it}); ${f}.set(${it}, held); }`,
  };
}

export function ofRecord(list: Order["list"], item: Order["item"], key = (it: string) => it): Order {
  return {
    list,
    item,
    remove: (f, it) => `delete ${f}[${key(it)}];`,
    renew: (f, it) => `{ const held = ${f}[${key(it)}]; delete ${f}[${key(it)}]; ${f}[${key(it)}] = held; }`,
  };
}

/** One item, chosen by its position; `undefined` if there is none. */
function positioned(list: string, { item }: Order, code: Code): string {
  const found = code.tape.name("found");
  return code.tape.make(
    () => `${list}[0]`,
    () => `${list}.at(-1)`,
    () => `${list}[1]`,
    () => `(${list}.length === 3 ? ${list}[1] : undefined)`,
    () => `${list}.${code.tape.pick(["find", "findLast"])}(${code.predicate(item)})`,
    () => `(() => { for (const ${found} of ${list}) if ((${code.predicate(item)})(${found})) return ${found}; })()`,
  );
}

export function orderBool(f: string, order: Order, code: Code): string {
  const list = order.list(f);
  const twin = code.twinOf(f);
  if (twin && code.tape.oneIn(3)) return `json(${list}) === json(${order.list(twin)})`;
  const name = code.tape.name("one");
  return `((${name}) => ${name} !== undefined && (${code.predicate(order.item, true)})(${name}))(${positioned(list, order, code)})`;
}

/** Moves an item to the end. That depends on order only if the item was chosen by position. */
export function reorder(f: string, order: Order, code: Code): string {
  const name = code.tape.name("moved");
  const chosen = `${order.list(f)}.filter(${code.predicate(order.item, true)})`;
  return `for (const ${name} of ${chosen}) { ${order.renew(f, name)} }`;
}

export function orderWrite(f: string, order: Order, code: Code): string {
  const name = code.tape.name("one");
  const inner = code.holding(order.item, name, 2);
  const use = code.tape.make(
    () => order.remove(f, name),
    () => `if (${order.list(f)}.length > 1) ${order.remove(f, name)}`,
    () => order.renew(f, name),
    () => inner.statement(),
  );
  return `{ const ${name} = ${positioned(order.list(f), order, code)}; if (${name} !== undefined) { ${use} } }`;
}
