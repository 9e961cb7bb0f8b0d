/**
 * The only door to the tables. Outside it a state is a few opaque words, a tree is known by its root, and what a step
 * did is its label. The learner, the layout and the formats of records stay inside.
 */
export type { Reduction } from "./compile/walker.js";
export type { SlotMask } from "./layout.js";
export type { Label } from "./learn/labels.js";
export type { Partitioner } from "./partitioner.js";
export { ImportedTables, type Packing } from "./portable.js";
export { type Edges, type ReExpander, Unexplored } from "./re-expander.js";
export type { StateRecords } from "./records.js";
export { NO_LABEL, type Stepper } from "./stepper.js";
export { type ExpansionReport, type LearningGenerator, SuccessorGenerator } from "./successor-generator.js";
export { OrbitTooLarge } from "./symmetry/image.js";
export type { SharedTables } from "./tables.js";
export { TransitionRelation } from "./transition-relation.js";
export type { Cursor, Leaf, Passage, Question, Test, TreeView } from "./tree-view.js";
export { WHOLE_SLOT } from "./tree-view.js";
