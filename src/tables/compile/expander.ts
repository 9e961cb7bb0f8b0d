import { PackedCanonicalizer } from "../symmetry/swap-code.js";
import { Compiler, LARGEST_BATCH, type Program } from "./compiler.js";
import type { Layout } from "../layout.js";
import { GENERATION, REVISION, shapesOf } from "../nodes.js";
import type { SharedTables } from "../tables.js";
import { QuietStates } from "./quiet-states.js";
import { type Reduction, Walker } from "./walker.js";

/** Compiled code falls back on the walker for what was learned later, so it is renewed only as the work doubles. */
const RECOMPILE_GROWTH = 2;

/** Compiling a tree with more nodes than this gains less and costs more, so it waits for that many times the work. */
const WIDE_TREE = 32;
const WIDE_TREE_DELAY = 5;

export const NO_SLEEP_SETS = new Int32Array(0);

interface Compiled {
  readonly programs: readonly Program[];
  /** The trees that the programs leave out. */
  readonly walked: readonly number[];
  readonly layout: Layout;
  readonly generation: number;
  readonly revision: number;
  /** How many states these trees have been run on, and at what number to look at them again. */
  uses: number;
  readonly renewAt: number;
}

/** Runs trees over batches of states, by the walker at first and by compiled code once there is enough work. */
export class Expander {
  readonly walker: Walker;
  private canonicalizer: PackedCanonicalizer | undefined;
  private shared: SharedTables;
  private readonly compiler: Compiler;
  private readonly compiled = new Map<string, Compiled>();
  private lastRoots: readonly number[] | undefined;
  private lastCompiled: Compiled | undefined;
  private expanded = 0;
  /** `expanded` when the layout or the generation last changed. */
  private stableSince = 0;
  private generation = 0;
  private quiet: { roots: readonly number[]; states: QuietStates } | undefined;

  constructor(
    shared: SharedTables,
    reduction: Reduction,
    private readonly compileAfter: number,
  ) {
    this.walker = new Walker(shared.layout, reduction);
    this.compiler = new Compiler(this.walker);
    this.shared = shared;
    this.refresh();
  }

  adopt(shared: SharedTables): void {
    if (shared === this.shared) return;
    this.shared = shared;
    this.refresh();
  }

  private refresh(): void {
    const { walker, shared } = this;
    walker.code = shared.code;
    if (shared.layout.version !== walker.layout.version) {
      walker.useLayout(shared.layout);
      this.stableSince = this.expanded;
    }
    if (walker.counts.length < shared.labelLimit) {
      const larger = new Float64Array(shared.labelLimit);
      larger.set(walker.counts);
      walker.counts = larger;
    }
    this.canonicalizer = undefined;
  }

  /** Walks the trees at `roots` for states `from` to `to`. Only the sleep-set reduction reads `sleepSets`. */
  run(roots: readonly number[], states: Int32Array, sleepSets: Int32Array, from: number, to: number): void {
    const compiled = this.compiledFor(roots, to - from);
    this.expanded += to - from;
    for (let first = from; compiled && first < to; first += LARGEST_BATCH) {
      for (const program of compiled.programs) program(states, sleepSets, first, Math.min(to, first + LARGEST_BATCH));
    }
    for (const root of compiled?.walked ?? roots) this.walker.visitAll(root, states, sleepSets, from, to);
  }

  /** Like `run`, for trees that make no step. */
  judge(roots: readonly number[], states: Int32Array, sleepSets: Int32Array, from: number, to: number): void {
    const { walker } = this;
    const quiet = this.quietStatesFor(roots);
    if (!quiet) return this.run(roots, states, sleepSets, from, to);
    for (let index = quiet.skip(states, from, to); index < to; index = quiet.skip(states, index + 1, to)) {
      const misses = walker.misses.end;
      walker.hasNoted = false;
      this.run(roots, states, sleepSets, index, index + 1);
      if (!walker.hasNoted && walker.misses.end === misses) quiet.markQuiet();
    }
  }

  private quietStatesFor(roots: readonly number[]): QuietStates | undefined {
    if (this.expanded < this.compileAfter) return undefined;
    if (this.quiet?.roots !== roots || !this.quiet.states.suits(this.walker)) {
      this.quiet = { roots, states: new QuietStates(this.walker, roots) };
    }
    return this.quiet.states.pays ? this.quiet.states : undefined;
  }

  /** Under symmetry, replaces each successor from `first` on with the representative of its class. */
  canonicalize(first: number): void {
    const { code, layout, symmetry } = this.shared;
    if (!symmetry) return;
    this.canonicalizer ??= new PackedCanonicalizer(code, layout, symmetry);
    this.canonicalizer.apply(this.walker.successors, first, this.walker.misses);
  }

  private compiledFor(roots: readonly number[], states: number): Compiled | undefined {
    const { code, layout } = this.walker;
    if (code[GENERATION] !== this.generation) {
      this.generation = code[GENERATION];
      this.stableSince = this.expanded;
    }
    if (this.expanded - this.stableSince < this.compileAfter) return undefined;
    if (!this.compiler.isCurrent) {
      this.compiled.clear();
      this.lastRoots = undefined;
    }
    if (roots !== this.lastRoots) [this.lastRoots, this.lastCompiled] = [roots, this.compiled.get(roots.join())];
    const last = this.lastCompiled;
    const isValid = last?.layout === layout && last.generation === this.generation;
    const uses = last ? (last.uses += states) : Math.max(states, this.expanded >> 1);
    const paysForWide = this.expanded - this.stableSince >= this.compileAfter * WIDE_TREE_DELAY;
    if (isValid && (last.walked.length > 0 ? !paysForWide : uses < last.renewAt || last.revision === code[REVISION]))
      return last;
    const walked = roots.filter((root) => !paysForWide && this.isWide(root));
    const rest = roots.filter((root) => !walked.includes(root));
    const programs = this.compiler.compile(rest);
    const renewAt = Math.max(uses * RECOMPILE_GROWTH, this.compileAfter);
    this.lastCompiled = {
      programs,
      walked,
      layout,
      generation: this.generation,
      revision: code[REVISION],
      uses,
      renewAt,
    };
    this.compiled.set(roots.join(), this.lastCompiled);
    return this.lastCompiled;
  }

  private isWide(root: number): boolean {
    return shapesOf(this.walker.code, root).reduce((sum, { nodes }) => sum + nodes, 0) > WIDE_TREE;
  }
}
