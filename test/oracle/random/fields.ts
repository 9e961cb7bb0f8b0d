/** The kinds of field that a random state may have, each with ways to read and change it. All of them are finite. */
import type { Code } from "./code.js";
import { ofMap, ofRecord, ofSet, type Order } from "./order.js";

/** Makes source text about the field at path `f`. */
type Maker = (f: string, code: Code) => string;

export interface Field {
  readonly inits: readonly string[];
  readonly ints?: readonly Maker[];
  readonly bools?: readonly Maker[];
  /** The first is the likeliest to change the field. */
  readonly writes: readonly Maker[];
  readonly holdsIds?: boolean;
  /** For a collection that can be held in more than one order. None of the code here depends on which. */
  readonly order?: Order;
}

const counter: Field = {
  inits: ["0", "1"],
  ints: [(f) => f],
  writes: [
    (f) => `${f} = (${f} + 1) % K;`,
    (f, c) => `${f} = ${c.small()};`,
    (f) => `if (${f} < K) ${f}++;`,
    (f) => `if (${f} > 0) ${f} -= 1;`,
  ],
};

export const FIELDS: Record<string, Field> = {
  n: counter,
  m: counter,
  flag: {
    inits: ["false", "true"],
    bools: [(f) => f],
    writes: [(f) => `${f} = !${f};`, (f) => `${f} = true;`, (f, c) => `${f} = ${c.bool()};`],
  },
  who: {
    holdsIds: true,
    inits: ["null"],
    bools: [(f) => `${f} === null`, (f, c) => c.withId((id) => `${f} === ${id}`, "some")],
    writes: [(f, c) => c.withId((id) => `${f} = ${id};`), (f, c) => c.withId((id) => `${f} = ${f} ? null : ${id};`)],
  },
  ids: {
    holdsIds: true,
    order: ofSet("id"),
    inits: ["new Set()", "new Set(IDS)"],
    ints: [(f) => `${f}.size`, (f, c) => c.count(f, "id")],
    bools: [
      (f, c) => c.withId((id) => `${f}.has(${id})`, "some"),
      (f, c) => c.withId((id) => `Set.prototype.has.call(${f}, ${id})`, "some"),
      (f, c) => c.test(f, "id"),
    ],
    writes: [
      (f, c) => c.withId((id) => `if (!${f}.delete(${id})) ${f}.add(${id});`),
      (f, c) => c.withId((id) => `${f} = new Set([${id}, ...${f}]);`),
      (f, c) => c.choosing((choose) => `if (${f}.size > 0) ${f}.delete(${choose}(${f}));`),
      (f, c) => c.withId((id) => `${f}.add(${id});`),
      (f, c) => c.withId((id) => `${f} = new Set([${id}]);`),
      (f, c) => `${f} = new Set(${c.filter(f, "id")});`,
      (f) => `${f}.clear();`,
    ],
  },
  nums: {
    order: ofSet("int"),
    inits: ["new Set()", "new Set([1])", "new Set([1, 0])", "new Set([2, 0, 1])"],
    ints: [
      (f) => `${f}.size`,
      (f, c) => c.count(f, "int"),
      (f) => `([...${f}].sort()[0] ?? 0)`,
      (f) => `[...${f}].reduce((sum, v) => sum + v, 0)`,
      (f) => `Math.max(0, ...${f})`,
    ],
    bools: [(f, c) => c.test(f, "int"), (f, c) => `${f}.has(${c.int()})`, (f, c) => `contains(${f}, ${c.int()})`],
    writes: [
      (f, c) => `{ const wanted = ${c.small()}; if (!${f}.delete(wanted)) ${f}.add(wanted); }`,
      (f, c) => `${f}.add(${c.small()});`,
      (f, c) => `Set.prototype.add.call(${f}, ${c.small()});`,
      (f) => `${f} = new Set([...${f}].reverse());`,
      (f) => `if (${f}.size < 3) ${f}.add(${f}.size);`,
      (f, c) => `${f}.delete(${c.int()});`,
      (f, c) => `${f} = new Set(${c.filter(f, "int")}.map((v) => (v + 1) % K));`,
      (f, c) => `${f}.clear(); ${f}.add(${c.small()});`,
    ],
  },
  recs: {
    holdsIds: true,
    order: ofSet("record"),
    inits: ["new Set()", "new Set([{ v: 0 }])", "new Set([{ v: 1 }, { v: 0 }])"],
    ints: [(f, c) => c.count(f, "record"), (f) => `${f}.size`],
    bools: [
      (f, c) => c.test(f, "record"),
      (f, c) => `contains(${f}, { v: ${c.int()} })`,
      (f, c) => `${f}.has({ v: ${c.int()} })`,
      (f) => `some(${f}, (one) => ${f}.has(one) && some(${f}, (other) => other !== one))`,
    ],
    writes: [
      (f, c) => `{ const wanted = { v: ${c.small()} }; if (!${f}.delete(wanted)) ${f}.add(wanted); }`,
      (f, c) => `${f}.add({ v: ${c.small()} });`,
      (f, c) => c.withId((id) => `if (${f}.size < 2) ${f}.add({ v: ${c.small()}, by: ${id} });`),
      (f, c) => `for (const gone of ${c.filter(f, "record")}) ${f}.delete(gone);`,
      (f, c) => `for (const kept of ${c.filter(f, "record")}) kept.v = (kept.v + 1) % K;`,
      (f) => `for (const member of ${f}) member.v = 0;`,
      (f, c) => `{ const made = { v: 0 }; ${f}.add(made); made.v = ${c.small()}; }`,
    ],
  },
  list: {
    inits: ["[]", "[0]", "[0, 1]"],
    ints: [(f) => `${f}.length`, (f) => `(${f}.at(-1) ?? 0)`, (f, c) => c.count(f, "int")],
    bools: [(f, c) => `${f}.includes(${c.int()})`, (f, c) => c.test(f, "int")],
    writes: [
      (f, c) => `if (${f}.length < 2) ${f}.push(${c.small()});`,
      (f, c) => `${f}.push(${c.small()}); ${f}.shift();`,
      (f) => `${f}.pop();`,
      (f) => `${f}.length = Math.min(1, ${f}.length);`,
      (f, c) => `${f} = ${c.filter(f, "int")};`,
      (f) => `${f}.reverse();`,
    ],
  },
  sparse: {
    inits: ["new Array(2)", "[0, , 1]"],
    ints: [
      (f) => `Object.keys(${f}).length`,
      (f) => `${f}.filter(() => true).length`,
      (f) => `${f}.indexOf(undefined) + 1`,
    ],
    bools: [(f, c) => `(${c.int()}) % 2 in ${f}`],
    writes: [
      (f, c) => `delete ${f}[${c.int()} % 2];`,
      (f, c) => `${f}[${c.int()} % 2] = ${c.tape.pick(["undefined", "0"])};`,
      (f) => `${f}.reverse();`,
      (f) => `${f} = [...${f}];`,
      (f) => `${f}.length = 1; ${f}.length = 2;`,
    ],
  },
  rows: {
    inits: ["[{ v: 0 }, { v: 0 }]", "[{ v: 1 }, { v: 0 }]"],
    ints: [(f, c) => `${f}[${c.int()} % 2].v`, (f, c) => c.count(f, "record")],
    bools: [(f, c) => c.test(f, "record")],
    writes: [
      (f, c) => `${f}[${c.int()} % 2].v = ${c.small()};`,
      (f) => `[${f}[0], ${f}[1]] = [${f}[1], ${f}[0]];`,
      (f, c) => `${f}[0] = ${f}[1]; ${f}[${c.int()} % 2].v = ${c.small()};`,
      (f, c) => `{ const old = ${f}[0]; ${f}[0] = { v: ${c.small()} }; ${f}[1] = old; }`,
      (f) => `${f}.sort((one, other) => one.v - other.v);`,
      (f) => `${f} = ${f}.map(({ v }) => ({ v: (v + 1) % K }));`,
    ],
  },
  twins: {
    order: ofSet("int", ".left"),
    inits: ["{ left: new Set(), right: new Set([0]) }", "{ right: new Set([0, 1]), left: new Set([1, 0]) }"],
    ints: [(f) => `${f}.left.size`, (f, c) => c.count(`${f}.right`, "int")],
    bools: [
      (f, c) => `${f}.left.has(${c.int()})`,
      (f, c) => c.test(`${f}.right`, "int"),
      (f, c) =>
        c.readsOrder ? `[...${f}.left].join() === [...${f}.right].join()` : `isDeepStrictEqual(${f}.left, ${f}.right)`,
    ],
    writes: [
      (f, c) => `${f}.left.add(${c.int()} % 2);`,
      (f) => `[${f}.left, ${f}.right] = [${f}.right, ${f}.left];`,
      (f, c) => `${f}.right = ${f}.left; ${f}.left.delete(${c.int()});`,
      (f) => `${f} = { ...${f}, left: new Set() };`,
    ],
  },
  per: {
    holdsIds: true,
    inits: ["Object.fromEntries(IDS.map((id) => [id, 0]))"],
    ints: [(f, c) => c.withId((id) => `${f}[${id}]`, "count"), (f, c) => c.count(`Object.values(${f})`, "int")],
    bools: [(f, c) => c.withId((id) => `${f}[${id}] === ${c.int()}`, "some")],
    writes: [
      (f, c) => c.withId((id) => `${f}[${id}] = (${f}[${id}] + 1) % K;`),
      (f, c) => c.withId((id) => `${f}[${id}] = ${c.small()};`),
      (f) => `for (const key of Object.keys(${f})) ${f}[key] = 0;`,
    ],
  },
  links: {
    holdsIds: true,
    inits: ["Object.fromEntries(IDS.map((id) => [id, { to: null }]))"],
    bools: [(f, c) => c.withId((id) => `${f}[${f}[${id}].to ?? ${id}].to === ${id}`, "some")],
    writes: [
      (f, c) => c.withId((id) => c.withId((other) => `${f}[${id}].to ??= ${other};`)),
      (f, c) => c.withId((id) => `${f}[${id}] = { to: null };`),
    ],
  },
  cache: {
    order: ofMap("record"),
    inits: ["new Map()", "new Map([[{ v: 1 }, { hits: 0 }], [{ v: 0 }, { hits: 0 }]])"],
    ints: [
      (f) => `${f}.size`,
      (f, c) => c.count(`[...${f}.keys()]`, "record"),
      (f, c) => `(${f}.get({ v: ${c.int()} })?.hits ?? 2)`,
    ],
    bools: [(f, c) => `${f}.has({ v: ${c.int()} })`],
    writes: [
      // A Map that this step made compares keys by identity, and two equal keys are an error.
      (f, c) =>
        `{ const key = { v: ${c.small()} }; if (${f}.has(key) || !contains(${f}.keys(), key)) ${f}.set(key, { hits: 0 }); }`,
      (f, c) => `${f}.delete({ v: ${c.int()} });`,
      (f, c) => `{ const entry = ${f}.get({ v: ${c.int()} }); if (entry) entry.hits = 1; }`,
    ],
  },
  table: {
    order: ofRecord(
      (f) => `keysIn(${f}).map((key) => Number(key[1]))`,
      "int",
      (it) => `"k" + ${it}`,
    ),
    inits: ["{}", "{ k1: 0, k0: 0 }", "{ k2: 0, k0: 0, k1: 0 }"],
    ints: [(f) => `Object.entries(${f}).length`, (f, c) => `(${f}["k" + ${c.int()}] ?? 2)`],
    bools: [(f, c) => `Object.hasOwn(${f}, "k" + ${c.int()})`],
    writes: [
      (f, c) => `${f}["k" + ${c.small()}] = 0;`,
      (f, c) => `${f} = { ["k" + ${c.small()}]: 0, ...${f} };`,
      (f, c) => `delete ${f}["k" + ${c.int()}];`,
      (f) => `${f} = Object.fromEntries(Object.entries(${f}).reverse());`,
    ],
  },
  map: {
    holdsIds: true,
    order: ofMap("id"),
    inits: ["new Map()"],
    ints: [(f) => `${f}.size`, (f, c) => c.withId((id) => `(${f}.get(${id}) ?? 0)`, "count")],
    bools: [(f, c) => c.test(`[...${f}.keys()]`, "id")],
    writes: [
      (f, c) => c.withId((id) => `${f}.set(${id}, ${c.int()} % 2);`),
      (f, c) => c.withId((id) => `${f}.delete(${id});`),
    ],
  },
  keyed: {
    holdsIds: true,
    order: ofRecord((f) => `Object.keys(${f}).filter((key) => key !== "spare")`, "id"),
    inits: ["{}", "{ spare: 0 }"],
    ints: [(f) => `Object.keys(${f}).length`],
    bools: [(f, c) => c.withId((id) => `${id} in ${f}`, "some"), (f) => `Object.hasOwn(${f}, "spare")`],
    writes: [
      (f, c) => c.withId((id) => `${f}[${id}] = undefined;`),
      (f, c) => c.withId((id) => `delete ${f}[${id}];`),
      (f) => `if ("spare" in ${f}) delete ${f}.spare; else ${f}.spare = undefined;`,
    ],
  },
  line: {
    holdsIds: true,
    inits: ["[]"],
    ints: [(f) => `${f}.length`],
    bools: [(f, c) => c.withId((id) => `${f}[0] === ${id}`, "some")],
    writes: [(f, c) => c.withId((id) => `if (${f}.length < 2) ${f}.push(${id});`), (f) => `${f}.shift();`],
  },
  odd: {
    inits: ["0", "undefined", "{ v: 0 }"],
    ints: [(f) => `ODD.findIndex((odd) => Object.is(odd, ${f})) + 1`],
    bools: [(f) => `typeof ${f} === "object"`, (f) => `Object.is(${f}, 0)`],
    writes: [
      (f) => `${f} = Object.is(${f}, 0) ? -0 : 0;`,
      (f, c) => `${f} = ODD[(${c.int()} + ${c.tape.below(8)}) % ODD.length];`,
      (f, c) => `${f} = ${c.tape.pick(["[]", "{}", "new Set()", "new Map()", "{ v: 1 }", "[undefined]"])};`,
    ],
  },
};

export function fieldAt(path: string): Field {
  return FIELDS[path.slice(path.lastIndexOf(".") + 1)];
}

export function fieldsOf(path: string, fields: readonly string[]): string[] {
  return fields.map((field) => `${path}.${field}`);
}

export function pickFields({ tape, readsOrder }: Code, count: number): string[] {
  const any = () => tape.pick(["n", "n", "flag", ...Object.keys(FIELDS)]);
  const ordered = () => tape.pick(Object.keys(FIELDS).filter((name) => FIELDS[name].order));
  return [...new Set(Array.from({ length: count }, (_, at) => (readsOrder && at === 0 ? ordered() : any())))];
}

export function initialOf(field: string, code: Code): string {
  const initial = code.tape.pick(FIELDS[field].inits);
  // To code that reads its order, a Set of every id tells them apart.
  return initial === "new Set(IDS)" && code.readsOrder && !code.mayTellIdsApart() ? "new Set()" : initial;
}

export function initialValue(code: Code, fields: readonly string[], more = ""): string {
  return `{ ${more}${fields.map((field) => `${field}: ${initialOf(field, code)}`).join(", ")} }`;
}
