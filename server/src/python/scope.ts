/** Where names live: a module, a call of a function, a class body or a comprehension. */
import { PyObject } from "./heap";
import type { Expression } from "./syntax/ast";
import type { FunctionValue, ModuleValue, Namespace, Value } from "./values";

/** Evaluates expressions for a scope after its code has run. */
export interface Inspector {
  evaluate(scope: Scope, expression: Expression): Value;
  annotation(scope: Scope, expression: Expression): Value;
  /** A name that a star import of a library supplies. */
  starImported(module: ModuleValue, name: string): Value | undefined;
}

export class Scope extends PyObject {
  readonly variables: Map<string, Value>;
  /** The function that this is a call of. */
  callee: FunctionValue | undefined;
  /** The names that its function binds, which hide outer ones even while unbound. */
  locals: ReadonlySet<string> | undefined;
  /** Where `global` and `nonlocal` send a name. */
  redirects: Map<string, Scope> | undefined;

  constructor(
    readonly kind: "module" | "function" | "class" | "comprehension",
    readonly module: ModuleValue,
    readonly parent: Scope | undefined,
    private readonly inspector: Inspector,
    /** The module or class whose attributes are its variables. */
    readonly namespace?: Namespace,
  ) {
    super();
    this.variables = namespace?.attributes ?? new Map();
  }

  get isModule(): boolean {
    return this.kind === "module";
  }

  get moduleScope(): Scope {
    return this.parent?.moduleScope ?? this;
  }

  /** What nested code sees: a class body's names are hidden from it. */
  get enclosing(): Scope {
    return this.kind === "class" && this.parent ? this.parent : this;
  }

  child(kind: Scope["kind"], namespace?: Namespace): Scope {
    return new Scope(kind, this.module, this.enclosing, this.inspector, namespace);
  }

  /** A variable of this scope or of one around it. Built-in names are not included. */
  lookup(name: string): Value | undefined {
    const value = this.variables.get(name);
    if (value !== undefined) return value;
    const next = this.outerFor(name);
    if (next) return next.lookup(name);
    return this.parent || this.module.starImports.length === 0
      ? undefined
      : this.inspector.starImported(this.module, name);
  }

  definingScope(name: string): Scope | undefined {
    return this.variables.has(name) ? this : this.outerFor(name)?.definingScope(name);
  }

  assign(name: string, value: Value): void {
    const scope = this.redirects?.get(name) ?? this;
    const holder = scope.namespace ?? scope;
    holder.willChange();
    holder.write(scope.variables, name, value);
  }

  delete(name: string): boolean {
    const scope = this.redirects?.get(name) ?? this;
    (scope.namespace ?? scope).willChange();
    return scope.variables.delete(name);
  }

  /** The value of an expression that has no side effects. An error gives an unknown. */
  evaluate(expression: Expression): Value {
    return this.inspector.evaluate(this, expression);
  }

  /** A scope inside this one, in which these names have these values. */
  with(bindings: ReadonlyMap<string, Value>): Scope {
    const inner = new Scope("function", this.module, this, this.inspector);
    for (const [name, value] of bindings) inner.variables.set(name, value);
    return inner;
  }

  /** As `evaluate`, and strings that name types are evaluated too. */
  annotation(expression: Expression): Value {
    return this.inspector.annotation(this, expression);
  }

  private outerFor(name: string): Scope | undefined {
    return this.redirects?.get(name) ?? (this.locals?.has(name) ? undefined : this.parent);
  }
}
