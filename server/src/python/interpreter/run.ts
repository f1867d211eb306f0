/** One evaluation in progress: its budgets, its call stack, and the services that natives use. */
import { dirname, isAbsolute, resolve } from "node:path";
import { repr, str } from "../builtins/text";
import { isInstance, typeName, typeOf } from "../builtins/types";
import { Call } from "../call";
import type { PyIterator } from "../containers";
import { LimitExceeded, PyError, pyError } from "../errors";
import type { Problem } from "../evaluation";
import type { DirectoryEntry, FileKind } from "../fileHost";
import type { Globals } from "../globals";
import type { HashKey } from "../hashing";
import { heap, type PyObject, type Running, type Slots } from "../heap";
import { LIMITS } from "../limits";
import type { Loader } from "../loading/loader";
import type { Tracked } from "../loading/tracked";
import type { Condition, Runtime } from "../runtime";
import type { BinaryOperator, CompareOperator } from "../syntax/ast";
import type { Span } from "../syntax/span";
import { type ClassValue, type FunctionValue, type ModuleValue, Unknown, unwrap, type Value } from "../values";
import { findAttribute, getAttribute, setAttribute } from "./attributes";
import { Branches } from "./branches";
import { invoke } from "./calls";
import { compare, equals, truth } from "./comparisons";
import { importByName, importPath, submodules } from "./imports";
import { getItem, setItem } from "./items";
import { drain, iterate } from "./iteration";
import { binary } from "./operators";

export interface ActiveCall {
  readonly callee: FunctionValue;
  readonly site: Span;
  /** The call that made it, which for a generator may no longer be running. */
  readonly caller: ActiveCall | undefined;
  readonly depth: number;
  /** Whether its caller made it under an unknown condition of its own. */
  readonly isUncertain: boolean;
  /** How many unknown conditions were open when it last began to run. */
  branchDepth: number;
}

/** Building this many items or characters costs one step. */
const ITEMS_PER_STEP = 32;
const PROBLEMS_PER_STATEMENT = 20;
const CATCHES_ALL = (): boolean => true;

export class Run implements Runtime, Running {
  readonly branches = new Branches();
  readonly calls: ActiveCall[] = [];
  /** For each open `try`, whether it would catch an error. */
  readonly guards: ((error: PyError) => boolean)[] = [];
  /** The exceptions whose handlers are running. */
  readonly handling: PyError[] = [];
  statement: Span;
  /** How often a top-level statement has changed an object from before it, other than the module. */
  olderChanges = 0;
  private firstSerial = 0;
  private budget: number = LIMITS.steps;
  private stepsLeft: number = LIMITS.steps;
  private stepsTaken = 0;
  private firstProblem = 0;
  private states: Map<() => unknown, unknown> | undefined;

  constructor(
    readonly loader: Loader,
    readonly evaluation: Tracked,
    public span: Span,
  ) {
    this.statement = span;
  }

  get runtime(): Runtime {
    return this;
  }

  get module(): ModuleValue {
    return this.evaluation.module;
  }

  get callerModule(): ModuleValue {
    return this.calls.at(-1)?.callee.module ?? this.module;
  }

  get conditions(): readonly Condition[] {
    return this.branches.conditions;
  }

  stack(): Span[] {
    return this.calls.map((call) => call.site);
  }

  // Budgets and problems

  beginStatement(statement: Span): void {
    this.stepsTaken += this.budget - this.stepsLeft;
    if (this.stepsTaken >= LIMITS.moduleSteps) this.budget = LIMITS.reducedSteps;
    this.stepsLeft = this.budget;
    this.span = this.statement = statement;
    this.firstProblem = this.evaluation.problems.length;
    this.firstSerial = heap.serial;
  }

  get hasFullBudget(): boolean {
    return this.stepsTaken + this.budget - this.stepsLeft < LIMITS.moduleSteps;
  }

  spend(steps: number): void {
    if ((this.stepsLeft -= steps) < 0) throw new LimitExceeded(`it takes more than ${count(this.budget)} steps`);
  }

  checkSize(length: number): void {
    if (length > LIMITS.size) throw new LimitExceeded(`it builds a value of more than ${count(LIMITS.size)} items`);
    if (length > ITEMS_PER_STEP) this.spend(Math.floor(length / ITEMS_PER_STEP));
  }

  report(kind: Problem["kind"], message: string, span: Span, variable?: string): void {
    const { problems } = this.evaluation;
    const earlier = problems.slice(this.firstProblem);
    if (earlier.length >= PROBLEMS_PER_STATEMENT && kind !== "limit") return;
    if (earlier.some((problem) => problem.span === span && problem.message === message)) return;
    problems.push({ kind, message, span, statement: this.statement, ...(variable !== undefined && { variable }) });
  }

  problem(message: string, span = this.span): void {
    this.report("library", message, span);
  }

  /** Reports an exception that nothing catches, and gives the unknown that stands for the lost value. */
  reportError(error: PyError, fallback: Span): Unknown {
    const span = error.span ?? fallback;
    const { assumed } = this.loader.environment;
    const words = error.message.split(/\W+/);
    // Code that checks for a variable itself names it in what it raises.
    const { name } = this.evaluation.variableReads.at(-1) ?? {};
    const variable =
      error.variable ?? (name !== undefined && !assumed.has(name) && words.includes(name) ? name : undefined);
    const message = describeError(error);
    this.report("exception", message, span, variable);
    return new Unknown(message, span, { variable });
  }

  /** What an expression gives when evaluating it threw. Only what depends on the failure is lost. */
  recover(thrown: unknown, span: Span): Unknown {
    if (thrown instanceof Unknown) return thrown.derive();
    if (!(thrown instanceof PyError)) throw thrown;
    thrown.span ??= span;
    // A `raise` under an unknown condition only rules that branch out.
    const endsBranch = thrown.instance !== undefined && this.branches.depth > 0;
    if (endsBranch || this.guards.some((catches) => catches(thrown))) throw thrown;
    return this.reportError(thrown, span);
  }

  attempt<T>(work: () => T): T | PyError {
    this.guards.push(CATCHES_ALL);
    try {
      return work();
    } catch (error) {
      if (error instanceof PyError) return error;
      throw error;
    } finally {
      this.guards.pop();
    }
  }

  unknown(reason: string): Unknown {
    return new Unknown(reason, this.span);
  }

  // The heap

  changes(object: PyObject): void {
    const { owner, serial } = object;
    if (serial < this.firstSerial && object !== this.module) this.olderChanges++;
    if (owner !== this && owner instanceof Run) this.loader.tie(owner.evaluation, this.evaluation);
  }

  lists(globals: Globals): boolean {
    (this.evaluation.listed ??= new Set()).add(globals);
    return this.evaluation.isKept;
  }

  write(holder: PyObject, slots: Slots, key: HashKey, value: Value): void {
    this.branches.write(holder, slots, key, value);
  }

  doubtSince(serial: number): Unknown | undefined {
    return this.branches.doubtSince(serial);
  }

  record(record: object): void {
    this.evaluation.records.push(record);
  }

  state<T>(make: () => T): T {
    // The caller is free to change it.
    this.olderChanges++;
    this.states ??= new Map();
    if (!this.states.has(make)) this.states.set(make, make());
    return this.states.get(make) as T;
  }

  memo(key: string, work: (runtime: Runtime) => Value): Value | undefined {
    return this.loader.memo(this.evaluation, key, work);
  }

  // Operations

  call(callee: Value, args: readonly Value[] = [], kwargs?: ReadonlyMap<string, Value>): Value {
    return invoke(this, callee, new Call(this, this.span, args, kwargs));
  }

  invoke(callee: Value, call: Call): Value {
    return invoke(this, callee, call);
  }

  getAttribute(target: Value, name: string): Value {
    return getAttribute(this, target, name);
  }

  findAttribute(target: Value, name: string): Value | undefined {
    const found = this.attempt(() => findAttribute(this, target, name));
    if (!(found instanceof PyError)) return found;
    if (found.type === "AttributeError") return undefined;
    throw found;
  }

  setAttribute(target: Value, name: string, value: Value): void {
    setAttribute(this, target, name, value);
  }

  getItem(target: Value, key: Value): Value {
    return getItem(this, target, key);
  }

  setItem(target: Value, key: Value, value: Value): void {
    setItem(this, target, key, value);
  }

  binary(operator: BinaryOperator, left: Value, right: Value): Value {
    return binary(this, operator, left, right);
  }

  compare(operator: CompareOperator, left: Value, right: Value): Value {
    return compare(this, operator, left, right);
  }

  truth(value: Value): boolean | Unknown {
    return truth(this, value);
  }

  equals(left: Value, right: Value): boolean | Unknown {
    return equals(this, left, right);
  }

  typeOf(value: Value): ClassValue | Unknown {
    return value instanceof Unknown ? value.derive() : typeOf(value);
  }

  isInstance(value: Value, type: Value): boolean | Unknown {
    return isInstance(this, value, type);
  }

  iterate(value: Value): PyIterator {
    return iterate(this, value);
  }

  list(value: Value): Value[] {
    return drain(this, value).items;
  }

  str(value: Value): string | Unknown {
    return str(this, value);
  }

  repr(value: Value): string | Unknown {
    return repr(this, value);
  }

  text(value: Value): string {
    const inner = unwrap(value);
    if (typeof inner === "string") return inner;
    throw inner instanceof Unknown ? inner : pyError("TypeError", `expected str, not ${typeName(value)}`);
  }

  integer(value: Value): number {
    const inner = unwrap(value);
    if (typeof inner === "number" || typeof inner === "boolean" || typeof inner === "bigint") return Number(inner);
    if (inner instanceof Unknown) throw inner;
    throw pyError("TypeError", `'${typeName(value)}' object cannot be interpreted as an integer`);
  }

  // The world

  importModule(name: string): Value {
    const module = this.attempt(() => importByName(this, name, 0, this.callerModule));
    return module instanceof PyError ? this.unknown(module.message) : module;
  }

  importMember(module: string, name: string): Value {
    return this.getAttribute(this.importModule(module), name);
  }

  importPath(path: string): ModuleValue | undefined {
    return importPath(this, this.absolute(path));
  }

  submodules(directory: string): { name: string; isPackage: boolean }[] {
    return submodules(this, directory);
  }

  get workingDirectory(): string {
    const { loader } = this;
    const folder = this.module.directory ?? dirname(this.module.path);
    return this.evaluation.probe(() => loader.resolver.projectFolder(folder));
  }

  readText(path: string): string | undefined {
    const file = this.absolute(path);
    if (this.fileKind(file) !== "file") return undefined;
    this.evaluation.dataFiles.add(file);
    const text = this.loader.parts.host.read(file);
    if (typeof text !== "object") return text;
    throw new LimitExceeded(`it reads a file of more than ${count(LIMITS.fileBytes)} bytes`);
  }

  listDirectory(path: string): readonly DirectoryEntry[] | undefined {
    const { host } = this.loader.parts;
    const folder = this.absolute(path);
    this.evaluation.probe(() => JSON.stringify(host.list(folder)));
    return host.list(folder);
  }

  fileKind(path: string): FileKind | undefined {
    const { host } = this.loader.parts;
    const file = this.absolute(path);
    return this.evaluation.probe(() => host.kind(file));
  }

  inWorkspace(path: string): boolean {
    return this.loader.parts.host.contains(this.absolute(path));
  }

  variable(name: string): Value | undefined {
    const { assumed, writes, exploration } = this.loader.environment;
    this.evaluation.variableReads.push({ name, span: this.span });
    const written = writes.get(name);
    if (written) {
      this.loader.tie(written.writer, this.evaluation);
      return written.value;
    }
    if (assumed.has(name)) return assumed.get(name);
    this.loader.environment.missedAny = true;
    if (!exploration) return undefined;
    return new Unknown(`the environment variable ${name} is not set`, this.span, { variable: name });
  }

  now(): number {
    return this.loader.parts.now();
  }

  private absolute(path: string): string {
    return isAbsolute(path) ? resolve(path) : resolve(this.workingDirectory, path);
  }
}

/** The evaluator's own natives need more than the public `Runtime`. */
export function runOf({ runtime }: Call): Run {
  if (runtime instanceof Run) return runtime;
  throw new TypeError("This call did not come from the evaluator.");
}

export function describeError({ type, message, variable }: PyError): string {
  if (variable !== undefined) return `the environment variable ${variable} is not set`;
  return message === "" ? `${type} is raised` : `${type}: ${message}`;
}

function count(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}
