/**
 * Spreads a nested value over slots, one for each field, array element and set member, so that a rule depends only
 * on the parts it touches. User code sees ordinary objects whose parts are read on demand.
 */
import { contentsOf, draftOf } from "../values/draft.js";
import { encode } from "../values/encode.js";
import { containerOf, isObject, setOwn } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import { type Path, Reshape, type Slot, type Slots } from "./slots.js";
import { type Opened, refuseChange, type Shape } from "./shape.js";
import { setShape } from "./spread-set.js";
import type { Reader, Transaction } from "./transaction.js";

/** An array or record with more parts than this stays in one slot. */
const MAX_PARTS = 256;

export function spread(
  slots: Slots,
  root: Path,
  initial: unknown,
  except: readonly Path[] | undefined,
  symmetric: readonly (readonly string[])[],
): Shape {
  // An exception covers its siblings too: they mostly behave alike, and symmetry needs them to have one shape.
  const ids = new Set<unknown>(symmetric.flat());
  const pattern = (path: Path): string =>
    encode(path.map((key) => (typeof key === "number" || ids.has(key) ? 0 : key)));
  const exceptions = new Set(except?.map(pattern));

  const shapeOf = (path: Path, value: unknown): Shape => {
    if (!except || !isObject(value) || exceptions.has(pattern(path))) return leafShape(slots.add(path, value));
    if (value instanceof Set) return setShape(slots.addSet(path));
    const parts = Object.entries(value);
    if (value instanceof Map || parts.length === 0 || parts.length > MAX_PARTS) {
      return leafShape(slots.add(path, value));
    }
    const isArray = Array.isArray(value);
    const children = parts.map(([key, part]) => [key, shapeOf([...path, isArray ? Number(key) : key], part)] as const);
    return new BranchShape(path, isArray, new Map(children));
  };
  return shapeOf(root, snapshot(initial));
}

function leafShape(slot: Slot): Shape {
  return {
    assign: (transaction, value) => transaction.write(slot, value),
    open(reader, writable) {
      let original: unknown;
      let draft: unknown;
      return {
        value() {
          // Read every time: each item of a quantifier must record its own dependence on the slot.
          original = reader.read(slot);
          return writable && isObject(original) ? (draft ??= draftOf(original)) : original;
        },
        commit(transaction) {
          const contents = draft ? contentsOf(draft) : original;
          if (!Object.is(contents, original)) transaction.write(slot, contents);
        },
      };
    },
  };
}

class BranchShape implements Shape {
  /** An array or record with the right keys, which a proxy's target starts as a copy of. */
  readonly blank: Record<string, unknown> = {};

  constructor(
    private readonly path: Path,
    readonly isArray: boolean,
    readonly children: ReadonlyMap<string, Shape>,
  ) {
    for (const key of children.keys()) setOwn(this.blank, key, undefined);
  }

  open(reader: Reader, writable: boolean): Opened {
    return new OpenedBranch(this, reader, writable);
  }

  assign(transaction: Transaction, value: unknown): void {
    this.expectShape(value);
    for (const [key, child] of this.children) child.assign(transaction, value[key]);
  }

  expectShape(value: unknown): asserts value is Record<string, unknown> {
    const fits = isObject(value) && containerOf(value, 0) === (this.isArray ? "array" : "record");
    const keys = fits ? Object.keys(value) : [];
    const size = Array.isArray(value) ? value.length : keys.length;
    if (size !== this.children.size || keys.length !== size || !keys.every((key) => this.children.has(key))) {
      throw new Reshape(this.path);
    }
  }
}

type Target = Record<string | symbol, unknown>;

/** The target holds only what was assigned; every other part comes from its slots. */
class OpenedBranch implements Opened, ProxyHandler<Target> {
  private readonly target: Target;
  private readonly proxy: Target;
  private readonly opened = new Map<string, Opened>();
  private assigned: Set<string | symbol> | undefined;

  constructor(
    private readonly shape: BranchShape,
    private readonly reader: Reader,
    private readonly writable: boolean,
  ) {
    this.target = (shape.isArray ? Object.values(shape.blank) : { ...shape.blank }) as Target;
    this.proxy = new Proxy(this.target, this);
  }

  value(): unknown {
    return this.proxy;
  }

  commit(transaction: Transaction): void {
    if (this.assigned) this.shape.expectShape(this.target);
    for (const [key, child] of this.shape.children) {
      if (this.assigned?.has(key)) child.assign(transaction, snapshot(this.target[key]));
      else this.opened.get(key)?.commit(transaction);
    }
  }

  get(target: Target, key: string | symbol): unknown {
    const child = this.untouchedChild(key);
    if (!child) return target[key];
    let opened = this.opened.get(key as string);
    if (!opened) this.opened.set(key as string, (opened = child.open(this.reader, this.writable)));
    return opened.value();
  }

  getOwnPropertyDescriptor(target: Target, key: string | symbol): PropertyDescriptor | undefined {
    if (!this.untouchedChild(key)) return Reflect.getOwnPropertyDescriptor(target, key);
    return { get: () => this.get(target, key), enumerable: true, configurable: true };
  }

  set(target: Target, key: string | symbol, value: unknown): boolean {
    this.touch(key);
    if (this.shape.isArray && key === "length") {
      for (let index = value as number; index < this.shape.children.size; index++) this.touch(String(index));
    }
    return Reflect.set(target, key, value);
  }

  defineProperty(target: Target, key: string | symbol, descriptor: PropertyDescriptor): boolean {
    if (!("value" in descriptor)) refuseChange();
    this.touch(key);
    return Reflect.defineProperty(target, key, descriptor);
  }

  deleteProperty(target: Target, key: string | symbol): boolean {
    this.touch(key);
    return Reflect.deleteProperty(target, key);
  }

  private untouchedChild(key: string | symbol): Shape | undefined {
    return this.assigned?.has(key) ? undefined : this.shape.children.get(key as string);
  }

  private touch(key: string | symbol): void {
    if (!this.writable) refuseChange();
    (this.assigned ??= new Set()).add(key);
  }
}
