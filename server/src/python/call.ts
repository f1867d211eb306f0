/** A call as a native function sees it. */
import { pyError } from "./errors";
import type { Runtime } from "./runtime";
import type { Span } from "./syntax/span";
import { Unknown, type Value } from "./values";

export const NO_KEYWORDS: ReadonlyMap<string, never> = new Map<string, never>();

export class Call {
  /** Set when an unknown `*args` or `**kwargs` may supply more arguments than these. */
  doubt: Unknown | undefined;

  constructor(
    readonly runtime: Runtime,
    /** The call expression, or the decorator, or whatever else is being evaluated. */
    readonly span: Span,
    readonly args: readonly Value[],
    readonly kwargs: ReadonlyMap<string, Value> = NO_KEYWORDS,
    readonly argSpans: readonly (Span | undefined)[] = [],
    readonly kwargSpans: ReadonlyMap<string, Span> = NO_KEYWORDS,
  ) {}

  /** Names the positional parameters, in order. Keyword-only ones need no mention. */
  bind(...names: string[]): Arguments {
    return new Arguments(this, names);
  }

  /** A required argument, by position or keyword. */
  arg(index: number, name = ""): Value {
    const value = this.optional(index, name);
    if (value !== undefined) return value;
    if (this.doubt) return this.doubt;
    throw pyError("TypeError", `missing required argument ${name ? `'${name}'` : index + 1}`);
  }

  optional(index: number, name = ""): Value | undefined {
    return index < this.args.length ? this.args[index] : this.kwargs.get(name);
  }

  /** A required string. If it is unknown, the whole call gives an unknown. */
  text(index: number, name = ""): string {
    return this.runtime.text(this.arg(index, name));
  }

  /** A required int. If it is unknown, the whole call gives an unknown. */
  integer(index: number, name = ""): number {
    return this.runtime.integer(this.arg(index, name));
  }

  /** The first argument that is unknown. */
  get unknown(): Unknown | undefined {
    for (const value of this.args) if (value instanceof Unknown) return value;
    for (const value of this.kwargs.values()) if (value instanceof Unknown) return value;
    return this.doubt;
  }

  /** The same call with one more argument in front. */
  prepend(value: Value): Call {
    return this.withArgs([value, ...this.args], [undefined, ...this.argSpans]);
  }

  /** The same call without its first argument. */
  shift(): Call {
    return this.withArgs(this.args.slice(1), this.argSpans.slice(1));
  }

  private withArgs(args: readonly Value[], spans: readonly (Span | undefined)[]): Call {
    const call = new Call(this.runtime, this.span, args, this.kwargs, spans, this.kwargSpans);
    call.doubt = this.doubt;
    return call;
  }
}

/** A call's arguments by parameter name. */
export class Arguments {
  constructor(
    readonly call: Call,
    private readonly names: readonly string[],
  ) {}

  /** Undefined if it was not passed. */
  get(name: string): Value | undefined {
    const index = this.names.indexOf(name);
    return index < 0 ? this.call.kwargs.get(name) : this.call.optional(index, name);
  }

  /** Undefined if it was not passed or is None. */
  given(name: string): Exclude<Value, null> | undefined {
    return this.get(name) ?? undefined;
  }

  /** Where its value was written, followed through `*args` and `**kwargs`; failing that, the call. */
  span(name: string): Span {
    const { argSpans, kwargSpans, span } = this.call;
    return kwargSpans.get(name) ?? argSpans[this.names.indexOf(name)] ?? span;
  }

  /** Every argument that has a name. */
  entries(): [string, Value][] {
    const { args, kwargs } = this.call;
    const named = this.names.slice(0, args.length).map((name, index): [string, Value] => [name, args[index] ?? null]);
    kwargs.forEach((value, name) => named.push([name, value]));
    return named;
  }
}
