/** The environment variables that evaluation assumes. The process's own are never read. */
import type { Unknown, Value } from "../values";
import type { Tracked } from "./tracked";

export interface Alternative {
  readonly variable: string;
  readonly value: string;
}

/** Stands for any value that the code does not name. */
const SOME_OTHER_VALUE = "1";

/** While exploring, an unset variable is unknown, and what the code tests it against is noted. */
export class Exploration {
  private readonly tested = new Set<string>();
  private readonly literals = new Map<string, Set<string>>();
  private readonly defaults = new Map<string, Value>();

  noteDefault(variable: string, value: Value): void {
    this.defaults.set(variable, value);
  }

  /** The code chooses between branches, or between a dict's values, by this unknown. */
  noteChoice({ variable }: Unknown): void {
    if (variable !== undefined) this.tested.add(variable);
  }

  noteComparison({ variable }: Unknown, others: readonly Value[]): void {
    if (variable === undefined) return;
    const literals = this.literals.get(variable) ?? new Set();
    for (const other of others) if (typeof other === "string" || typeof other === "number") literals.add(String(other));
    this.literals.set(variable, literals);
  }

  alternatives(): Alternative[] {
    return [...this.tested].sort().flatMap((variable) => {
      const values = [...(this.literals.get(variable) ?? [])].filter(
        (value) => value !== "" && value !== this.defaults.get(variable),
      );
      return (values.length > 0 ? values : [SOME_OTHER_VALUE]).map((value) => ({ variable, value }));
    });
  }
}

export class Environment {
  /** What evaluated code has assigned to `os.environ`; undefined for a deletion. */
  readonly writes = new Map<string, { readonly value: Value | undefined; readonly writer: Tracked }>();

  /** Whether any code has asked for a variable that is not assumed. */
  missedAny = false;

  constructor(
    readonly assumed: ReadonlyMap<string, string>,
    readonly exploration?: Exploration,
  ) {}

  /** A variable's writers are tied to each other, so they are dropped together. */
  forgetDroppedWrites(): void {
    for (const [name, { writer }] of this.writes) if (!writer.isCurrent) this.writes.delete(name);
  }
}
