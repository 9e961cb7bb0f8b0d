import type { Model } from "../system.js";

export function derived<Child extends Model>(_parent: Model, child: Child): Child {
  return child;
}
