import type { Arrangement } from "../values/arrangement.js";
import { encode, encodeInOrder } from "../values/encode.js";
import { type Rename, snapshot } from "../values/snapshot.js";

/**
 * A named pure function of one slot's value, such as "the head of the queue" or "append this message".
 * Equal keys mean equal functions, which is what lets the tables store one as an array of ids.
 */
export interface Transform<From = never, To = unknown> {
  readonly key: string;
  /** Serves only to enumerate options, in an order that may depend on the names of nodes. */
  readonly enumerates?: boolean;
  /** Runs a node's own code; see cluster/reactions. As a change it gives snapshots. */
  readonly isReaction?: boolean;
  apply(value: From): To;
  renamed(rename: Rename): Transform<From, To>;
}

/** Defines a family of transforms, one for each plain-data argument. One that becomes part of a value has its place. */
export function transform<From, To, Argument = void>(
  name: string,
  apply: (value: From, argument: Argument) => To,
  options: { enumerates?: boolean } = {},
): (argument: Argument, place?: Arrangement) => Transform<From, To> {
  const bind = (argument: Argument, place?: Arrangement): Transform<From, To> => ({
    key: `${name}(${place ? encodeInOrder(argument) : encode(argument)})`,
    enumerates: options.enumerates,
    apply: (value) => apply(value, argument),
    renamed: (rename) => bind(snapshot(argument, rename, place), place),
  });
  return bind;
}

export function chain(first: Transform, second: Transform): Transform {
  return {
    key: first.key + second.key,
    enumerates: second.enumerates,
    apply: (value) => second.apply(first.apply(value) as never),
    renamed: (rename) => chain(first.renamed(rename), second.renamed(rename)),
  };
}
