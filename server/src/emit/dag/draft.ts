/** A DAG file before it is known which of the user's code will live in it. */
import type { Origin } from "../../dagster/model";
import type { PlannedDag } from "../../plan/types";
import type { ClassDef, FunctionDef } from "../../python/syntax/ast";
import type { Span } from "../../python/syntax/span";
import type { FunctionValue, Unknown } from "../../python/values";
import { pending, support } from "../code/symbols";
import type { Subject } from "../project/issues";
import type { Module } from "../project/module";
import type { Piece } from "../project/pieces";
import type { FunctionSource, Sources } from "../project/sources";
import { pyCall, pyString } from "../python/literals";
import type { Issue } from "../rewrite/surroundings";
import type { FunctionPlan, TaskFunction } from "./functions";

/** What one task runs, and what is known to stop it. */
export class TaskReport {
  readonly subjects: Subject[] = [];
  readonly issues: Issue[] = [];
  /** What it runs to come by its functions. */
  readonly factories: Piece[] = [];
  /** What it raises before it does anything. */
  readonly refusals: string[] = [];

  constructor(
    private readonly sources: Sources,
    readonly dag: PlannedDag,
    readonly taskId: string | undefined,
  ) {}

  /** Gives the message. */
  block(span: Span, reason: string): string {
    const message = this.sources.modules.message(span, reason);
    this.issues.push({ span, reason });
    if (this.refusals.length === 0) this.refusals.push(message);
    return message;
  }
}

/** What a placeholder stands for. */
export type Pending =
  | { readonly kind: "name"; readonly wanted: string; readonly fallback?: string }
  | { readonly kind: "function"; readonly plan: FunctionPlan }
  | { readonly kind: "piece"; readonly piece: Piece }
  | { readonly kind: "global"; readonly module: Module; readonly name: string };

export class Draft {
  readonly pendings: Pending[] = [];
  readonly reports: TaskReport[] = [];
  /** By expression, the placeholder of the name that it is bound to. */
  readonly constants = new Map<string, string>();
  readonly functions: TaskFunction[] = [];
  /** The DAG functions, each with its call. */
  readonly dagFunctions: string[] = [];
  /** The pieces that are referred to other than as the body of a function, and how. */
  private readonly references = new Map<Piece, string>();

  constructor(
    readonly sources: Sources,
    readonly dags: readonly PlannedDag[],
    /** The module that is being rewritten in place. */
    readonly home?: Module,
  ) {}

  report(dag: PlannedDag, taskId?: string): TaskReport {
    const report = new TaskReport(this.sources, dag, taskId);
    this.reports.push(report);
    return report;
  }

  /** A free name. `fallback` is tried before numbers are. */
  name(wanted: string, fallback?: string): string {
    return this.add({ kind: "name", wanted, fallback });
  }

  constant(wanted: string, expression: string): string {
    const name = this.constants.get(expression) ?? this.name(wanted);
    this.constants.set(expression, name);
    return name;
  }

  reference(piece: Piece): string {
    const name = this.references.get(piece) ?? this.add({ kind: "piece", piece });
    this.references.set(piece, name);
    return name;
  }

  isReferenced(piece: Piece): boolean {
    return this.references.has(piece);
  }

  /** Every piece that the file needs for itself. */
  get pieces(): Set<Piece> {
    return new Set([...this.references.keys(), ...this.functions.flatMap(({ source }) => source?.piece ?? [])]);
  }

  /** A class or function of the project, if it is at the top level of its module. */
  definition(node: ClassDef | FunctionDef): string | undefined {
    const module = this.sources.modules.of(node);
    const isTop = module.binders.get(node.name)?.includes(node);
    return isTop ? this.global(module, node.name) : undefined;
  }

  global(module: Module, name: string): string {
    return this.add({ kind: "global", module, name });
  }

  find(
    fn: FunctionValue | Unknown,
    made: { origin: Origin; name: string } | undefined,
    report: TaskReport,
  ): FunctionSource | undefined {
    const source = this.sources.find(fn, made);
    if ("reason" in source) return void report.block(source.span, source.reason);
    report.subjects.push({ value: source.fn, span: made?.origin.name ?? source.fn.node });
    if (source.how === "name") report.subjects.push(source.piece);
    else report.factories.push(source.piece);
    return source;
  }

  expressionFor(source: FunctionSource): string {
    return functionExpression(source, this.reference(source.piece));
  }

  define(plan: FunctionPlan): TaskFunction {
    const defined = { ...plan, name: this.add({ kind: "function", plan }) };
    this.functions.push(defined);
    return defined;
  }

  private add(entry: Pending): string {
    return pending(this.pendings.push(entry) - 1);
  }
}

/** `name` is the name of the source's piece. */
export function functionExpression(source: FunctionSource, name: string): string {
  if (source.how === "product") return pyCall(support("factories", "made_by"), [name, pyString(source.product)]);
  return source.how === "result" ? `${name}()` : name;
}
