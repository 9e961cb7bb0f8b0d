import { type Fields, RecordStandIn } from "../../stand-in.js";

/** A node's state that notes which of its fields are read or written. */
export class TouchedFields extends RecordStandIn {
  constructor(
    state: Fields,
    private readonly touched: Set<string>,
  ) {
    super(state, { isWritable: !Object.isFrozen(state) });
  }

  protected override property(key: string | symbol): unknown {
    return super.property(this.touch(key));
  }

  override set(target: object, key: string | symbol, value: unknown, receiver: object): boolean {
    return super.set(target, this.touch(key), value, receiver);
  }

  override deleteProperty(target: object, key: string | symbol): boolean {
    return super.deleteProperty(target, this.touch(key));
  }

  private touch(key: string | symbol): string | symbol {
    if (typeof key === "string") this.touched.add(key);
    return key;
  }
}
