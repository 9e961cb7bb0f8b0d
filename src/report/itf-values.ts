/** Values as ITF expressions. ITF has no null, so a place that is ever empty holds Quint's `Some` or `None` throughout. */
import assert from "node:assert";
import type { Json } from "../values/json.js";
import { format } from "../values/format.js";
import { isObject, isWhole } from "../values/plain.js";

const NONE: Json = { tag: "None", value: { "#tup": [] } };

/**
 * Values that a typed reader would give one type: a field in every state, the items of a list, the keys of a map. `add`
 * them all before asking for the first `expression`.
 */
export class TypedPlace {
  private isEverEmpty = false;
  private readonly parts = new Map<string, TypedPlace>();
  /** How many records came here, and how many of them had each field; by their `type`, which tells variants apart. */
  private readonly records = new Map<string, { count: number; fields: Map<string, number> }>();

  /** `roles` gives each node's role. In a map or record by node, the entries of one role share a place. */
  constructor(private readonly roles: ReadonlyMap<string, string>) {}

  add(value: unknown): void {
    if (value === null || value === undefined) this.isEverEmpty = true;
    else if (Array.isArray(value) || value instanceof Set) for (const item of value) this.part("item").add(item);
    else if (value instanceof Map) {
      for (const [key, item] of value) {
        this.part("key").add(key);
        this.entry(key).add(item);
      }
    } else if (isObject(value) && !isWhole(value)) this.addRecord(value);
  }

  expression(value: unknown, isOptional = this.isEverEmpty): Json {
    if (value === null || value === undefined) return NONE;
    return isOptional ? { tag: "Some", value: this.bare(value) } : this.bare(value);
  }

  private addRecord(record: object): void {
    const variant = variantOf(record);
    const seen = this.records.get(variant) ?? { count: 0, fields: new Map<string, number>() };
    this.records.set(variant, seen);
    seen.count++;
    for (const [name, item] of Object.entries(record)) {
      if (!this.roles.has(name)) seen.fields.set(name, (seen.fields.get(name) ?? 0) + 1);
      this.field(variant, name).add(item);
    }
  }

  private bare(value: unknown): Json {
    if (typeof value === "bigint" || Number.isInteger(value)) return { "#bigint": String(BigInt(value as number)) };
    if (typeof value === "number") return { "#unserializable": String(value) };
    if (!isObject(value)) return value as string | boolean;
    if (isWhole(value)) return { "#unserializable": format(value) };
    const item = (one: unknown): Json => this.part("item").expression(one);
    if (Array.isArray(value)) return Array.from(value, item);
    if (value instanceof Set) return { "#set": Array.from(value, item) };
    if (!(value instanceof Map)) return this.record(value);
    return {
      "#map": Array.from(value, ([key, one]) => [this.part("key").expression(key), this.entry(key).expression(one)]),
    };
  }

  /** A record becomes a map if a field's name means something to readers: "tag" marks a variant, and "#" the rest. */
  private record(record: object): Json {
    const variant = variantOf(record);
    const seen = this.records.get(variant);
    assert(seen, "Every value was added");
    const sometimesMissing = new Set([...seen.fields].flatMap(([name, count]) => (count < seen.count ? name : [])));
    const own = new Map(Object.entries(record));
    const entries = [...new Set([...own.keys(), ...sometimesMissing])].map((name): [string, Json] => {
      const place = this.field(variant, name);
      return [name, place.expression(own.get(name), place.isEverEmpty || sometimesMissing.has(name))];
    });
    return entries.some(([name]) => name.startsWith("#") || name === "tag")
      ? { "#map": entries }
      : Object.fromEntries(entries);
  }

  private entry(key: unknown): TypedPlace {
    return this.part(`value ${(typeof key === "string" && this.roles.get(key)) || ""}`);
  }

  private field(variant: string, name: string): TypedPlace {
    return this.part(JSON.stringify([variant, this.roles.has(name) ? [this.roles.get(name)] : name]));
  }

  private part(name: string): TypedPlace {
    const place = this.parts.get(name) ?? new TypedPlace(this.roles);
    this.parts.set(name, place);
    return place;
  }
}

function variantOf(record: object): string {
  return "type" in record && typeof record.type === "string" ? record.type : "";
}
