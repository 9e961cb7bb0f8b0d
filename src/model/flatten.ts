/**
 * Flattens a nested value over slots, one for each field, array element and set member, so that a rule depends only
 * on the parts it touches.
 */
import { encode } from "../values/encode.js";
import type { Place } from "../values/places.js";
import { containerOf, isBare, isObject, isWhole, sameItems, setOwn } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import { FlatSetShape } from "./flat-set.js";
import type { Edit, Shape } from "./shape.js";
import { Reshape, type Slot, type SlotPath, type Slots } from "./slots.js";
import { type Fields, RecordStandIn, UNREAD } from "./stand-in.js";
import { type Reader, viewOfSlot, viewOnce } from "./readers.js";
import type { Transaction } from "./transaction.js";

/** An array or record with more parts than this stays in one slot. */
const MAX_PARTS = 256;

export function flatten(slots: Slots, root: string, initial: unknown, except: readonly SlotPath[] | undefined): Shape {
  // An exception covers its siblings too: they mostly behave alike, and symmetry needs them to have one shape.
  const isPooled = (key: unknown): boolean => typeof key === "number" || slots.orders.pooledKeys.has(key as string);
  const pattern = (path: SlotPath): string => encode(path.map((key) => (isPooled(key) ? 0 : key)));
  const exceptions = new Set(except?.map(pattern));

  const shapeOf = (path: SlotPath, value: unknown, place: Place): Shape => {
    const leaf = (): Shape => leafShape(slots.add(path, value, place));
    if (!except || !isObject(value) || value instanceof Map || isWhole(value) || exceptions.has(pattern(path)))
      return leaf();
    if (value instanceof Set) return place.keepsAny ? leaf() : new FlatSetShape(slots.addSet(path, value, place));
    const parts = Object.entries(value);
    const isArray = Array.isArray(value);
    const isFixed = isArray ? parts.length === value.length : !place.sortsKeys && !place.isKept && !isBare(value);
    if (!isFixed || parts.length === 0 || parts.length > MAX_PARTS) return leaf();
    const children = parts.map(
      ([key, part]) => [key, shapeOf([...path, isArray ? Number(key) : key], part, place.field(key))] as const,
    );
    return new BranchShape(path, isArray, new Map(children));
  };
  const place = slots.orders.root(root);
  return shapeOf([root], snapshot(initial, undefined, place), place);
}

function leafShape(slot: Slot): Shape {
  return {
    assign(transaction, value) {
      transaction.write(slot, value);
      transaction.noteRewritten(slot, value);
    },
    view: (reader) => viewOfSlot(reader, slot),
    edit(transaction) {
      let original: unknown;
      let copy: unknown;
      return {
        value() {
          // Read every time: each item of a quantifier must record its own dependence on the slot.
          original = transaction.before.read(slot);
          return isObject(original) ? (copy ??= transaction.lender.copy(original, slot.place, slot.label)) : original;
        },
        commit: () => void (copy && transaction.replace(slot, original, copy)),
      };
    },
  };
}

/** An array or record that keeps its keys, and their order. */
class BranchShape implements Shape {
  private readonly keys: readonly string[];
  private readonly unread: Fields;

  constructor(
    private readonly path: SlotPath,
    private readonly isArray: boolean,
    private readonly children: ReadonlyMap<string, Shape>,
  ) {
    this.keys = [...children.keys()];
    this.unread = this.filled(() => UNREAD);
  }

  view(reader: Reader): unknown {
    return viewOnce(reader, this.path, (side) => {
      if (!side.lender.usesStandIns) return Object.freeze(this.filled((child) => child.view(side)));
      return new RecordStandIn(this.unread, { read: (key) => this.children.get(key)?.view(side) }).proxy;
    });
  }

  edit(transaction: Transaction): Edit {
    const edits = new Map<string, Edit>();
    const read = (key: string): unknown => {
      let edit = edits.get(key);
      if (!edit) edits.set(key, (edit = (this.children.get(key) as Shape).edit(transaction)));
      return edit.value();
    };
    const { usesStandIns } = transaction.lender;
    const given = usesStandIns ? this.unread : this.filled((_, key) => read(key));
    const fields = (Array.isArray(given) ? [...given] : { ...given }) as Fields;
    const value = usesStandIns ? new RecordStandIn(fields, { read, isWritable: true }).proxy : fields;
    return {
      value: () => value,
      commit: () => {
        this.expectShape(fields);
        for (const [key, child] of this.children) {
          if (Object.is(fields[key], given[key])) edits.get(key)?.commit();
          else child.assign(transaction, fields[key]);
        }
      },
    };
  }

  assign(transaction: Transaction, value: unknown): void {
    this.expectShape(value);
    // Whether a getter is refused must not depend on how the state happens to be laid out.
    if (this.keys.some((key) => Object.getOwnPropertyDescriptor(value, key)?.get)) throw new Reshape(this.path);
    for (const [key, child] of this.children) child.assign(transaction, value[key]);
  }

  private filled(valueOf: (child: Shape, key: string) => unknown): Fields {
    const fields = (this.isArray ? [] : {}) as Fields;
    for (const [key, child] of this.children) setOwn(fields, key, valueOf(child, key));
    return fields;
  }

  private expectShape(value: unknown): asserts value is Fields {
    const fits =
      isObject(value) &&
      containerOf(value, 0) === (this.isArray ? "array" : "record") &&
      (!Array.isArray(value) || value.length === this.keys.length) &&
      sameItems(Object.keys(value), this.keys) &&
      !isBare(value) &&
      Object.getOwnPropertyNames(value).length + Object.getOwnPropertySymbols(value).length ===
        this.keys.length + Number(this.isArray);
    if (!fits) throw new Reshape(this.path);
  }
}
