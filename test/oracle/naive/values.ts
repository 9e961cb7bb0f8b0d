/** Plain data for the naive explorer. It shares no code with src/values, so that a fault there cannot hide. */

export type Rename = (name: string) => string;

const isObject = (value) => typeof value === "object" && value !== null;

/** Equal for two values exactly when their contents are, and with `inOrder` their insertion order too. */
export function text(value, rename?: Rename, inOrder = false): string {
  if (typeof value === "string") return JSON.stringify(rename ? rename(value) : value);
  if (typeof value === "bigint") return `${value}n`;
  if (!isObject(value)) return Object.is(value, -0) ? "-0" : String(value);
  const inner = (part) => text(part, rename, inOrder);
  if (Array.isArray(value)) return `[${value.map(inner)};${value.length}]`;
  const list = (parts: string[]) => (inOrder ? parts : [...new Set(parts)].sort()).join();
  if (value instanceof Set) return `Set[${list([...value].map(inner))}]`;
  if (value instanceof Map) return `Map[${list([...value].map(inner))}]`;
  return `{${list(Object.keys(value).map((key) => `${inner(key)}:${inner(value[key])}`))}}`;
}

export function equal(one, other): boolean {
  return text(one) === text(other);
}

/** Whether two values are equal, order included. */
export function isSame(one, other): boolean {
  if (Object.is(one, other)) return true;
  if (!isObject(one) || !isObject(other) || one.constructor !== other.constructor) return false;
  if (one instanceof Set || one instanceof Map) return one.size === other.size && isSame([...one], [...other]);
  if (Array.isArray(one)) {
    if (one.length !== other.length) return false;
    for (let at = 0; at < one.length; at++) if (at in one !== at in other || !isSame(one[at], other[at])) return false;
    return true;
  }
  const keys = Object.keys(other);
  let at = 0;
  for (const key in one) if (key !== keys[at++] || !isSame(one[key], other[key])) return false;
  return at === keys.length;
}

/** Own methods that find an object key by its contents. Nothing enumerates them, so built-ins see a plain collection. */
function byContents({ prototype }, ...names: string[]) {
  const method = (name: string) =>
    function (key, value) {
      const isForeign = isObject(key) && !prototype.has.call(this, key);
      const own = isForeign ? [...this.keys()].find((other) => equal(other, key)) : undefined;
      return prototype[name].call(this, own ?? key, value);
    };
  const descriptors = names.map((name) => ({ value: method(name) }));
  return (collection) => {
    for (let at = 0; at < names.length; at++) Object.defineProperty(collection, names[at], descriptors[at]);
    return collection;
  };
}

const asStateSet = byContents(Set, "has", "delete");
const asStateMap = byContents(Map, "has", "delete", "get", "set");

/** A deep copy with no aliasing, in the same order. Of a Set's members with equal contents, the first stays. */
export function copy(value, seal?: (made: object) => object) {
  if (!isObject(value)) return value;
  let made;
  if (Array.isArray(value)) made = value.map((item) => copy(item, seal));
  else if (value instanceof Set) {
    made = new Set();
    for (const member of value) {
      const isRepeat = seal && isObject(member) && [...made].some((other) => equal(other, member));
      if (!isRepeat) made.add(copy(member, seal));
    }
    asStateSet(made);
  } else if (value instanceof Map) {
    made = new Map();
    for (const [key, item] of value) made.set(copy(key, seal), copy(item, seal));
    asStateMap(made);
  } else {
    made = { ...value };
    for (const key in made) if (isObject(made[key])) made[key] = copy(made[key], seal);
  }
  return seal ? seal(made) : made;
}

/** What a value becomes when it is stored, sent or emitted. */
export function frozen(value) {
  return copy(value, Object.freeze);
}

/** `after`, in which each part that is the same in `before`, at the same place, is the very object of `before`. */
export function sharing(after, before) {
  if (isSame(after, before)) return before;
  if (!isObject(after) || !isObject(before) || after instanceof Set) return after;
  if (after instanceof Map) {
    const old = (key) => (before instanceof Map ? before.get(key) : undefined);
    return asStateMap(new Map([...after].map(([key, item]) => [key, sharing(item, old(key))])));
  }
  if (Array.isArray(after)) return after.map((item, at) => sharing(item, before[at]));
  const made = { ...after };
  for (const key in made) made[key] = sharing(made[key], before[key]);
  return made;
}
