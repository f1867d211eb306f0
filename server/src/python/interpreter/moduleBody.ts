/**
 * A module's top-level statements, and what each one did. An edit to functions that nothing has named runs only those
 * again: the module is wound back to where they stand, and what the later statements added is put back after them.
 */
import type { Statement } from "../syntax/ast";
import type { Run } from "./run";

interface Step {
  readonly statement: Statement;
  /** How many of each it added. */
  readonly names: number;
  readonly problems: number;
  readonly reads: number;
  /** Whether it changed what earlier statements had left, which cannot be wound back. */
  readonly changesOlder: boolean;
  /** Whether it added to the evaluation's records, classes, imports or files. */
  readonly leavesTraces: boolean;
}

function total(steps: readonly Step[], what: "names" | "problems" | "reads"): number {
  return steps.reduce((sum, step) => sum + step[what], 0);
}

/** A function is often no valid statement while it is typed. */
function isDefinition({ kind }: Statement): boolean {
  return kind === "FunctionDef" || kind === "Invalid";
}

function isSelfContained({ statement, changesOlder, leavesTraces }: Step): boolean {
  return isDefinition(statement) && !changesOlder && !leavesTraces;
}

export class ModuleBody {
  private steps: readonly Step[] = [];

  constructor(
    private readonly run: Run,
    private readonly execute: (statement: Statement) => void,
  ) {}

  runAll(statements: readonly Statement[]): void {
    this.steps = statements.map((statement) => this.take(statement));
  }

  /** Returns whether the module is now as a fresh run of these statements would leave it. If not, it must be dropped. */
  amend(statements: readonly Statement[]): boolean {
    const { run, steps } = this;
    const { problems, variableReads } = run.evaluation;
    const { attributes } = run.module;
    const shorter = Math.min(steps.length, statements.length);
    let head = 0;
    while (head < shorter && steps[head]?.statement === statements[head]) head++;
    let tail = 0;
    while (head + tail < shorter && steps.at(-1 - tail)?.statement === statements.at(-1 - tail)) tail++;
    const [removed, later] = [steps.slice(head, steps.length - tail), steps.slice(steps.length - tail)];
    const inserted = statements.slice(head, statements.length - tail);
    // The first statement decides the docstring.
    if (head === 0 || attributes.isPinned || !removed.every(isSelfContained) || !inserted.every(isDefinition))
      return false;
    if (later.some((step) => step.changesOlder)) return false;

    const laterNames = attributes.cutAfter(attributes.count - total(later, "names"));
    const oldNames = attributes.cutAfter(attributes.count - total(removed, "names"));
    const [laterProblems, laterReads] = [windBack(problems, "problems"), windBack(variableReads, "reads")];
    const added = inserted.map((statement) => this.take(statement));
    const newNames = attributes.cutAfter(attributes.count - total(added, "names"));
    const { overwrites } = attributes;
    for (const [name, value] of [...newNames, ...laterNames]) attributes.set(name, value);
    for (const problem of laterProblems) problems.push(problem);
    for (const read of laterReads) variableReads.push(read);
    this.steps = [...steps.slice(0, head), ...added, ...later];

    const isUnnamed = [...oldNames, ...newNames].every(([name]) => !attributes.asked.has(name));
    return isUnnamed && attributes.overwrites === overwrites && added.every(isSelfContained) && run.hasFullBudget;

    function windBack<Item>(list: Item[], what: "problems" | "reads"): Item[] {
      const kept = list.splice(list.length - total(later, what));
      list.length -= total(removed, what);
      return kept;
    }
  }

  private take(statement: Statement): Step {
    const { run } = this;
    const { problems, variableReads, sysPath } = run.evaluation;
    const { count } = run.module.attributes;
    const [problemCount, readCount, changes, traces] = [
      problems.length,
      variableReads.length,
      this.changes,
      this.traces,
    ];
    run.beginStatement(statement);
    this.execute(statement);
    return {
      statement,
      names: run.module.attributes.count - count,
      problems: problems.length - problemCount,
      reads: variableReads.length - readCount,
      changesOlder: this.changes !== changes || run.evaluation.sysPath !== sysPath,
      leavesTraces: this.traces !== traces,
    };
  }

  private get changes(): number {
    const { module, olderChanges } = this.run;
    return olderChanges + module.attributes.overwrites + module.starImports.length;
  }

  private get traces(): number {
    const { records, subclasses, loaded, imports, dataFiles } = this.run.evaluation;
    return records.length + subclasses.length + loaded.size + imports.size + dataFiles.size;
  }
}
