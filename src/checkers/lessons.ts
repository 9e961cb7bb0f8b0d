import { Doubts } from "../model/doubts.js";
import type { SlotPath } from "../model/slots.js";

/** What the restarts of a check have taught it about the model. The model's own `Orders` hold the rest. */
export class Lessons {
  readonly flattenExcept: SlotPath[] = [];
  readonly doubts = new Doubts();
  keepsSymmetry = true;
}
