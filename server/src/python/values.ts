/**
 * Python values. None, bool, int and str are JavaScript's null, boolean, number and string; an int is a bigint only
 * when a number cannot hold it. `undefined` always means "absent", so do not use `??` where None is possible.
 * Lists, tuples, dicts and sets are in containers.ts.
 */
import type { Call } from "./call";
import { Globals } from "./globals";
import { PyObject } from "./heap";
import type { Runtime } from "./runtime";
import type { Scope } from "./scope";
import type { ClassDef, Expression, FunctionDef, Lambda } from "./syntax/ast";
import type { Span } from "./syntax/span";

export type Value = null | boolean | number | bigint | string | PyObject;

export class Float extends PyObject {
  constructor(readonly value: number) {
    super();
  }

  override hashKey(): number {
    return this.value;
  }
}

/** One character a byte. */
export class Bytes extends PyObject {
  constructor(readonly latin1: string) {
    super();
  }

  override hashKey(): string {
    return `bytes ${this.latin1}`;
  }
}

export interface UnknownDetails {
  /** The environment variable behind it. */
  readonly variable?: string;
  /** The dotted library name behind it, however indirectly. */
  readonly library?: string;
  /** Set when it is exactly this name of a library, such as `boto3.client`. */
  readonly symbol?: string;
  /** Set when an import statement gave it, so that it is not None. */
  readonly isImported?: boolean;
  /** Set when it is the result of calling something unknown. */
  readonly origin?: { readonly callee: Unknown; readonly call: Call };
  /** Set when it is an attribute of something unknown. */
  readonly attribute?: { readonly of: Unknown; readonly name: string };
  /** Set when it is a string of which some parts are known. */
  readonly parts?: readonly (string | Unknown)[];
  /** Set when it is one of these, depending on an unknown condition. */
  readonly alternatives?: readonly Value[];
}

/** What cannot be known without running the code. It is never replaced by a guess. */
export class Unknown extends PyObject implements UnknownDetails {
  readonly variable: string | undefined;
  readonly library: string | undefined;
  readonly symbol: string | undefined;
  readonly isImported: boolean;
  readonly origin: UnknownDetails["origin"];
  readonly attribute: UnknownDetails["attribute"];
  readonly parts: UnknownDetails["parts"];
  readonly alternatives: UnknownDetails["alternatives"];

  /** `reason` is a clause for a message, such as "boto3.client is not modelled". */
  constructor(
    readonly reason: string,
    readonly span: Span,
    details: UnknownDetails = {},
  ) {
    super();
    this.variable = details.variable;
    this.library = details.library;
    this.symbol = details.symbol;
    this.isImported = details.isImported ?? false;
    this.origin = details.origin;
    this.attribute = details.attribute;
    this.parts = details.parts;
    this.alternatives = details.alternatives;
  }

  override hashKey(): string | this {
    return this.symbol === undefined ? this : `symbol ${this.symbol}`;
  }

  /** Another unknown, with the same cause. */
  derive(details?: UnknownDetails): Unknown {
    return new Unknown(this.reason, this.span, { variable: this.variable, library: this.library, ...details });
  }

  /** Whether it is a library's name that is written as classes are. */
  get isClassName(): boolean {
    return this.symbol !== undefined && /\.[A-Z]\w*[a-z]\w*$/.test(this.symbol);
  }

  /** For display: `s3://{BUCKET}/raw`, `boto3.client(…)`. */
  get display(): string {
    if (this.parts) return this.parts.map((part) => (typeof part === "string" ? part : `{${part.display}}`)).join("");
    if (this.origin?.callee.symbol) return `${this.origin.callee.symbol}(…)`;
    return this.symbol ?? this.variable ?? "…";
  }
}

/** An object with attributes of its own. Write them with `Runtime.setAttribute`, which merges unknown branches. */
export abstract class Namespace extends PyObject {
  readonly attributes = new Map<string, Value>();
}

/** A module or package of the workspace. A library's module is an `Unknown` with a `symbol`. */
export class ModuleValue extends Namespace {
  override readonly attributes = new Globals();
  /** The libraries that it star-imports, which may supply any name that it lacks. */
  readonly starImports: Unknown[] = [];

  constructor(
    readonly name: string,
    /** Its file or, for a namespace package, its folder. */
    readonly path: string,
    /** The folder of its submodules, if it is a package. */
    readonly directory: string | undefined,
  ) {
    super();
  }
}

/** A function or lambda of the workspace. */
export class FunctionValue extends Namespace {
  /** The decorators that could not be evaluated, innermost first. Each is taken to return the function. */
  readonly unknownDecorators: Unknown[] = [];
  /** The class whose body defined it. */
  definingClass: ClassValue | undefined;

  constructor(
    readonly node: FunctionDef | Lambda,
    /** The scope around it: `scope.lookup(name)` finds closure variables, then globals. */
    readonly scope: Scope,
    /** By parameter name. */
    readonly defaults: ReadonlyMap<string, Value>,
  ) {
    super();
  }

  get module(): ModuleValue {
    return this.scope.module;
  }

  /** Its `__name__`, which user code may have assigned. */
  get name(): string {
    const assigned = this.attributes.get("__name__");
    if (typeof assigned === "string") return assigned;
    return this.node.kind === "Lambda" ? "<lambda>" : this.node.name;
  }

  /** The value of a parameter's annotation, or of "return". It is evaluated on demand, and so are strings in it. */
  annotation(name: string): Value | undefined {
    const { node } = this;
    if (node.kind === "Lambda") return undefined;
    const expression = name === "return" ? node.returns : node.params.find((each) => each.name === name)?.annotation;
    return expression ? this.scope.annotation(expression) : undefined;
  }
}

/** An annotated name in a class body. Its default is the class attribute of that name. */
export interface FieldDeclaration {
  readonly annotation: Expression;
  /** `scope.annotation(annotation)` evaluates it. */
  readonly scope: Scope;
  readonly span: Span;
}

/** How a library's class behaves, beyond its methods. Subclasses inherit each hook. */
export interface ClassHooks {
  /** Makes the value that calling the class returns, in place of an `Instance`. */
  readonly construct?: (call: Call, cls: ClassValue) => Value;
  /** Runs when user code has defined a subclass. */
  readonly subclassed?: (cls: ClassValue, runtime: Runtime) => void;
}

/** A class of the workspace, or of a library (see `nativeClass`). */
export class ClassValue extends Namespace {
  /** Itself first. */
  mro: readonly ClassValue[] = [this];
  /** Bases from unknown libraries, inherited ones included. They may supply any attribute that it lacks. */
  unknownBases: readonly Unknown[] = [];
  readonly unknownDecorators: Unknown[] = [];
  /** Its own annotated names, in order. */
  readonly declarations = new Map<string, FieldDeclaration>();
  /** The keywords after its bases. */
  keywords: ReadonlyMap<string, Value> = new Map();
  metaclass: ClassValue | undefined;
  hooks: ClassHooks = {};
  /** A library's class may have more attributes than it lists. */
  isPartlyModelled = false;
  /** Where the workspace defines it. A library's class has none. */
  definition: { readonly node: ClassDef; readonly scope: Scope } | undefined;

  constructor(
    readonly name: string,
    /** With its module: `dagster.AssetKey`. */
    readonly qualifiedName: string,
    readonly bases: readonly ClassValue[],
  ) {
    super();
  }

  /** An attribute of it or of a base, unbound. */
  lookup(name: string): Value | undefined {
    for (const cls of this.mro) {
      const value = cls.attributes.get(name);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  /** Whether it is, or derives from, this class or the class of this qualified name. */
  inherits(base: ClassValue | string): boolean {
    return typeof base === "string" ? this.mro.some((cls) => cls.qualifiedName === base) : this.mro.includes(base);
  }
}

/** Extend it for a library's objects. Attributes, methods and operators come from `cls`, as in Python. */
export abstract class NativeObject extends PyObject {
  abstract readonly cls: ClassValue;
}

/** An object of a user's class, or of a library's class that has no `construct`. */
export class Instance extends Namespace {
  /** What a base's `construct` made: the string of a `str` subclass, the object of a library's class. */
  native: Value | undefined;

  constructor(
    readonly cls: ClassValue,
    /** The call that made it. */
    readonly call: Call | undefined,
  ) {
    super();
  }
}

/** What is inside an instance of a subclass of `str`, `dict` or a library's class. Anything else is itself. */
export function unwrap<Given extends Value | undefined>(value: Given): Given | Value {
  return value instanceof Instance && value.native !== undefined ? value.native : value;
}

export type Native = (call: Call) => Value;

export class NativeFunction extends PyObject {
  constructor(
    /** Dotted: `dagster.asset`. */
    readonly name: string,
    readonly run: Native,
  ) {
    super();
  }
}

/** A method of a library's class, before it is bound. */
export class NativeMethod extends PyObject {
  constructor(
    readonly name: string,
    readonly run: (self: Value, call: Call) => Value,
    /** A property is run when it is read; a class method is bound to the class. */
    readonly binding: "method" | "property" | "classmethod",
  ) {
    super();
  }
}

export class BoundMethod extends PyObject {
  constructor(
    readonly self: Value,
    readonly callee: Value,
  ) {
    super();
  }
}

/** A subscripted type: `list[int]`, `Output[str]`. `Optional[X]` and `X | None` have the origin `typing.Union`. */
export class GenericAlias extends PyObject {
  constructor(
    readonly origin: Value,
    readonly args: readonly Value[],
  ) {
    super();
  }
}

/** The dotted name of a library's function, class or symbol; of the origin, for a subscripted type. */
export function libraryName(value: Value | undefined): string | undefined {
  if (value instanceof NativeFunction) return value.name;
  if (value instanceof ClassValue) return value.definition ? undefined : value.qualifiedName;
  if (value instanceof GenericAlias) return libraryName(value.origin);
  return value instanceof Unknown ? value.symbol : undefined;
}
