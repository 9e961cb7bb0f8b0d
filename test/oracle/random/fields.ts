/** The kinds of field that a random state may have, each with ways to read and change it. All of them are finite. */
import type { Code } from "./code.js";

/** Makes source text about the field at path `f`. */
type Maker = (f: string, code: Code) => string;

export interface Field {
  readonly inits: readonly string[];
  readonly ints?: readonly Maker[];
  readonly bools?: readonly Maker[];
  readonly writes: readonly Maker[];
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
    inits: ["null"],
    bools: [(f) => `${f} === null`, (f, c) => c.withId((id) => `${f} === ${id}`, "some")],
    writes: [(f, c) => c.withId((id) => `${f} = ${id};`), (f, c) => c.withId((id) => `${f} = ${f} ? null : ${id};`)],
  },
  ids: {
    inits: ["new Set()", "new Set(IDS)"],
    ints: [(f) => `${f}.size`, (f, c) => c.count(f, "id"), (f, c) => c.ordered(`IDS.indexOf([...${f}][0]) + 1`, "0")],
    bools: [(f, c) => c.withId((id) => `${f}.has(${id})`, "some"), (f, c) => c.test(f, "id")],
    writes: [
      (f, c) => c.withId((id) => `${f}.add(${id});`),
      (f, c) => c.withId((id) => `if (!${f}.delete(${id})) ${f}.add(${id});`),
      (f, c) => c.withId((id) => `${f} = new Set([${id}]);`),
      (f, c) => `${f} = new Set(${c.filter(f, "id")});`,
      (f) => `${f}.clear();`,
    ],
  },
  nums: {
    inits: ["new Set()", "new Set([1])"],
    ints: [
      (f) => `${f}.size`,
      (f, c) => c.count(f, "int"),
      (f) => `([...${f}][0] ?? 0)`,
      (f) => `Math.max(0, ...${f})`,
    ],
    bools: [(f, c) => c.test(f, "int"), (f, c) => `${f}.has(${c.int()})`, (f, c) => `contains(${f}, ${c.int()})`],
    writes: [
      (f, c) => `${f}.add(${c.small()});`,
      (f) => `if (${f}.size < 3) ${f}.add(${f}.size);`,
      (f, c) => `${f}.delete(${c.int()});`,
      (f, c) => `${f} = new Set(${c.filter(f, "int")}.map((v) => (v + 1) % K));`,
      (f, c) => `${f}.clear(); ${f}.add(${c.small()});`,
    ],
  },
  recs: {
    inits: ["new Set()", "new Set([{ v: 0 }])"],
    ints: [(f, c) => c.count(f, "record"), (f) => `${f}.size`],
    bools: [
      (f, c) => c.test(f, "record"),
      (f, c) => `contains(${f}, { v: ${c.int()} })`,
      (f) => `some(${f}, (one) => ${f}.has(one) && some(${f}, (other) => other !== one))`,
    ],
    writes: [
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
    inits: ["{ left: new Set(), right: new Set([0]) }"],
    ints: [(f) => `${f}.left.size`, (f, c) => c.count(`${f}.right`, "int")],
    bools: [(f, c) => `${f}.left.has(${c.int()})`, (f, c) => c.test(`${f}.right`, "int")],
    writes: [
      (f, c) => `${f}.left.add(${c.int()} % 2);`,
      (f) => `[${f}.left, ${f}.right] = [${f}.right, ${f}.left];`,
      (f, c) => `${f}.right = ${f}.left; ${f}.left.delete(${c.int()});`,
      (f) => `${f} = { ...${f}, left: new Set() };`,
    ],
  },
  per: {
    inits: ["Object.fromEntries(IDS.map((id) => [id, 0]))"],
    ints: [(f, c) => c.withId((id) => `${f}[${id}]`, "count"), (f, c) => c.count(`Object.values(${f})`, "bag")],
    bools: [(f, c) => c.withId((id) => `${f}[${id}] === ${c.int()}`, "some")],
    writes: [
      (f, c) => c.withId((id) => `${f}[${id}] = (${f}[${id}] + 1) % K;`),
      (f, c) => c.withId((id) => `${f}[${id}] = ${c.small()};`),
      (f) => `for (const key of Object.keys(${f})) ${f}[key] = 0;`,
    ],
  },
  links: {
    inits: ["Object.fromEntries(IDS.map((id) => [id, { to: null }]))"],
    bools: [(f, c) => c.withId((id) => `${f}[${f}[${id}].to ?? ${id}].to === ${id}`, "some")],
    writes: [
      (f, c) => c.withId((id) => c.withId((other) => `${f}[${id}].to ??= ${other};`)),
      (f, c) => c.withId((id) => `${f}[${id}] = { to: null };`),
    ],
  },
  map: {
    inits: ["new Map()"],
    ints: [(f) => `${f}.size`, (f, c) => c.withId((id) => `(${f}.get(${id}) ?? 0)`, "count")],
    bools: [(f, c) => c.test(`[...${f}.keys()]`, "id")],
    writes: [
      (f, c) => c.withId((id) => `${f}.set(${id}, ${c.int()} % 2);`),
      (f, c) => c.withId((id) => `${f}.delete(${id});`),
    ],
  },
  keyed: {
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
      // An immer draft ignores -0 written straight over 0, and the reverse.
      (f, c) => `${f} = null; ${f} = ODD[(${c.int()} + ${c.tape.below(8)}) % ODD.length];`,
      (f, c) => `${f} = ${c.tape.pick(["[]", "{}", "new Set()", "new Map()", "{ v: 1 }", "[undefined]"])};`,
    ],
  },
};
