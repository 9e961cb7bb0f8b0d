/** Counts and times the calls into the user's code, for a profile. */
import type { StepRecord } from "./step.js";

export interface CodeCost {
  /** An action or handler as `fired` names it, which its guard shares, or else such as `property "agreement"`. */
  readonly name: string;
  /** A property's kind is `property`; that of a bound, assumption, observer, tagger or filter is `other`. */
  readonly kind: "action" | "guard" | "handler" | "property" | "other";
  readonly calls: number;
  readonly seconds: number;
}

type Tally = { -readonly [Field in keyof CodeCost]: CodeCost[Field] };

interface MeteredRule {
  readonly kind: string;
  readonly title: string;
  readonly variant?: string;
  readonly action?: string;
}

/** A function is charged from its call until the next call or the end of the rule, so with the storing of what it did. */
export class Meter {
  private readonly tallies = new Map<string, Tally>();
  private ruleKind = "";
  private name = "";
  private current: Tally | undefined;
  private since = 0;
  /** The rule's own function, which goes on after it has called a tagger or a bound. */
  private ownCode: unknown;
  private isInterrupted = false;

  /** `now` gives milliseconds, and must be allowed while a rule runs. */
  constructor(private readonly now: () => number) {}

  get costs(): CodeCost[] {
    return [...this.tallies.values()].sort((left, right) => right.seconds - left.seconds);
  }

  begin(rule: MeteredRule): void {
    this.ruleKind = rule.kind;
    this.name = rule.action ?? rule.variant ?? rule.title;
    this.current = this.ownCode = undefined;
    this.isInterrupted = false;
  }

  /** Which handler a delivery runs is known only once it has picked its message. */
  identify(step: StepRecord): void {
    this.name = step.action;
  }

  /** The rule goes on as if it had called this function, and a return to it is no call. */
  passOver(code: unknown): void {
    this.ownCode = code;
  }

  enter(code: unknown, culprit: string | undefined, isHandler: boolean): void {
    this.stop();
    const isResumed = culprit === undefined && this.isInterrupted && code === this.ownCode;
    this.isInterrupted = culprit !== undefined;
    if (culprit === undefined) this.ownCode = code;
    if (code === undefined || (culprit === undefined && this.ruleKind === "start")) return;
    const [name, kind] = [culprit ?? this.name, this.kindOf(culprit, isHandler)];
    const key = `${kind} ${name}`;
    this.current = this.tallies.get(key);
    if (!this.current) this.tallies.set(key, (this.current = { name, kind, calls: 0, seconds: 0 }));
    if (!isResumed) this.current.calls++;
    this.since = this.now();
  }

  stop(): void {
    if (this.current) this.current.seconds += (this.now() - this.since) / 1000;
    this.current = undefined;
  }

  private kindOf(culprit: string | undefined, isHandler: boolean): CodeCost["kind"] {
    if (culprit !== undefined) return culprit.startsWith("property ") ? "property" : "other";
    if (this.ruleKind === "judge") return "property";
    if (!isHandler) return "guard";
    return this.ruleKind === "deliver" ? "handler" : "action";
  }
}
