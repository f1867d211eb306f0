import type { Program } from "../python/program";
import type { Scope } from "../python/scope";
import { ClassValue, FunctionValue, ModuleValue } from "../python/values";
import { type Member, type Syntax, syntaxOf } from "./codeShape";
import { type Trace, traceOf } from "./sourceTrace";

/** What one function or class takes from outside itself. */
export class OuterValues {
  readonly traces: Trace[] = [];

  constructor(
    private readonly program: Program,
    private readonly scope: Scope,
  ) {}

  /** The globals and closure variables that the code reads, and the source of what it imports as it runs. */
  readBy({ references, importedUses }: Syntax): unknown[] {
    const imported = importedUses.map((member) => this.shapesOf(this.trace(member)));
    return [references.map((reference) => this.valueOf(reference)), ...imported];
  }

  /** One that comes from the clock is left out: the function's text and what it reads cover it. */
  defaultsOf({ node, defaults }: FunctionValue): unknown[] {
    return node.params.map((parameter) => {
      const syntax = parameter.default && syntaxOf(parameter.default);
      const changes = syntax?.readsClock || syntax?.references.some((each) => this.clockBehind(each));
      return changes ? undefined : defaults.get(parameter.name);
    });
  }

  /** A value that is computed from the time of import differs from day to day, so its source stands for it. */
  private valueOf(reference: readonly string[]): unknown {
    const [name = "", ...attributes] = reference;
    const value = attributes.reduce(
      (found, each) => (found instanceof ModuleValue ? found.attributes.get(each) : found),
      this.scope.lookup(name),
    );
    const isCode = value instanceof FunctionValue || value instanceof ClassValue;
    const clock = isCode ? undefined : this.clockBehind(reference);
    return clock ? this.shapesOf(clock) : value;
  }

  private clockBehind(reference: readonly string[]): Trace | undefined {
    const trace = this.scope.definingScope(reference[0] ?? "")?.isModule ? this.trace(reference) : undefined;
    return trace?.readsClock ? trace : undefined;
  }

  private trace(subject: readonly string[] | Member): Trace {
    return traceOf(this.program, this.scope.module.path, subject);
  }

  private shapesOf(trace: Trace): readonly string[] {
    this.traces.push(trace);
    return trace.shapes;
  }
}
