/** Reading the arguments of a call to Dagster, and noting those that cannot be known. */
import { getOrCreate } from "../../collections";
import { Arguments, Call } from "../../python/call";
import { Container, PyDict, PySet, Sequence } from "../../python/containers";
import { PyError } from "../../python/errors";
import { heap } from "../../python/heap";
import type { Runtime } from "../../python/runtime";
import { type Span, textOf } from "../../python/syntax/span";
import { Float, Unknown, unwrap, type Value } from "../../python/values";
import type { Argument, Labels, Origin } from "../model";

/** A part of a definition that depends on an unknown. */
export interface Gap {
  /** Completes "... of orders cannot be known": `the group`. */
  readonly what: string;
  readonly why: Unknown;
  readonly span: Span;
  /** A collection that holds all it might. Its items say the same better, if they have gaps of their own. */
  readonly partial?: boolean;
}

const parameterNames = new Map<string, readonly string[]>();
const splitNames = (parameters: string): string[] => (parameters ? parameters.split(" ") : []);

export class Args {
  private readonly bound: Arguments;
  private madeOrigin: Origin | undefined;

  /** `parameters` names the positional parameters, separated by spaces. */
  constructor(
    readonly api: string,
    readonly call: Call,
    private readonly parameters = "",
    readonly gaps: Gap[] = [],
  ) {
    this.bound = new Arguments(call, getOrCreate(parameterNames, parameters, splitNames));
    if (call.doubt) gaps.push({ what: "the arguments", why: call.doubt, span: call.span });
  }

  /** Arguments that no Python call passed, such as those from a YAML file. */
  static of(api: string, runtime: Runtime, values: Iterable<readonly [string, Value]>, span = runtime.span): Args {
    return new Args(api, new Call(runtime, span, [], new Map(values)));
  }

  /** The evaluation that is reading them, which need not be the one that passed them. */
  get runtime(): Runtime {
    return heap.running?.runtime ?? this.call.runtime;
  }

  get origin(): Origin {
    return (this.madeOrigin ??= this.originNamed(undefined));
  }

  originNamed(name: Span | undefined): Origin {
    const { runtime } = this;
    const { span } = this.call;
    const passed = new Map<string, Argument>();
    this.entries().forEach(([key, value]) => passed.set(key, { value, span: this.span(key) }));
    return {
      api: this.api,
      call: span,
      name: name ?? calleeSpan(span),
      // Dagster's own calls, such as to a `@definitions` function, have no place in the project.
      callers: runtime.stack().filter((site) => site.to > site.from),
      arguments: passed,
      doubts: runtime.conditions.map((condition) => condition.unknown),
    };
  }

  /** The same arguments, read on behalf of a definition that has these gaps. */
  reread(gaps: Gap[] = []): Args {
    return new Args(this.api, this.call, this.parameters, gaps);
  }

  entries(): [string, Value][] {
    return this.bound.entries();
  }

  /** Whether it was passed, even as None. */
  has(name: string): boolean {
    return this.bound.get(name) !== undefined;
  }

  /** Undefined if it was not passed or is None. */
  get(name: string): Exclude<Value, null> | undefined {
    return this.bound.given(name);
  }

  span(name: string): Span {
    return this.bound.span(name);
  }

  /** The first of these parameters that was given, for those that Dagster has renamed. */
  oneOf(name: string, ...others: string[]): string {
    return [name, ...others].find((each) => this.get(each) !== undefined) ?? name;
  }

  /** Notes that a value is unknown, or is not what Dagster takes there. */
  gap(what: string, { value, span }: Argument): Unknown {
    const why = unknownFor(value, span);
    this.gaps.push({ what, why, span });
    return why;
  }

  argument(name: string): Argument {
    return { value: this.get(name) ?? null, span: this.span(name) };
  }

  /** A string, which may be unknown. */
  textOrUnknown(name: string): string | Unknown | undefined {
    const value = unwrap(this.get(name));
    return value === undefined || typeof value === "string" ? value : unknownFor(value, this.span(name));
  }

  /** A string. If it is unknown and `what` says what it decides, that is a gap. */
  text(name: string, what?: string): string | undefined {
    const value = this.textOrUnknown(name);
    if (!(value instanceof Unknown)) return value;
    if (what) this.gap(what, { value, span: this.span(name) });
    return undefined;
  }

  numberOrUnknown(name: string): number | Unknown | undefined {
    const value = unwrap(this.get(name));
    if (value instanceof Float) return value.value;
    return value === undefined || typeof value === "number" ? value : unknownFor(value, this.span(name));
  }

  /** The length of a timedelta. */
  seconds(name: string): number | Unknown | undefined {
    const { runtime } = this;
    const value = this.get(name);
    if (value === undefined || value instanceof Unknown) return value;
    const total = runtime.attempt(() => runtime.call(runtime.getAttribute(value, "total_seconds")));
    if (total instanceof Float) return total.value;
    return unknownFor(total instanceof Unknown ? total : value, this.span(name));
  }

  flag(name: string, fallback = false, what = `\`${name}\``): boolean {
    const value = this.get(name);
    const truth = value === undefined ? fallback : this.runtime.truth(value);
    if (!(truth instanceof Unknown)) return truth;
    this.gap(what, { value: truth, span: this.span(name) });
    return fallback;
  }

  /** The items of a collection. An unknown collection is one unknown item. */
  items(name: string, what?: string): Argument[] {
    return this.itemsOf(this.argument(name), what);
  }

  itemsOf({ value, span }: Argument, what?: string): Argument[] {
    if (value === null) return [];
    if (value instanceof Unknown) {
      if (!value.alternatives) return [{ value, span }];
      if (what) this.gap(what, { value, span });
      return value.alternatives.flatMap((each) => this.itemsOf({ value: each, span }, what));
    }
    const { runtime } = this;
    const items =
      value instanceof Sequence || value instanceof PySet ? value.items : runtime.attempt(() => runtime.list(value));
    if (items instanceof PyError) return [{ value, span }];
    if (what && value instanceof Container && value.doubt)
      this.gaps.push({ what, why: value.doubt, span, partial: true });
    const spans = value instanceof Sequence ? value.spans : undefined;
    return items.map((item, index) => ({ value: item, span: spans?.[index] ?? span }));
  }

  /** The strings in a collection. */
  texts(name: string, what?: string): string[] {
    return this.textsOf(this.items(name, what), what);
  }

  textsOf(items: readonly Argument[], what?: string): string[] {
    return items.flatMap((item) => {
      const text = unwrap(item.value);
      if (typeof text === "string") return [text];
      if (what) this.gap(what, item);
      return [];
    });
  }

  /** The entries of a dict that have string keys. */
  dict(name: string, what?: string): Map<string, Argument> {
    return this.dictOf(this.argument(name), what);
  }

  dictOf({ value: given, span }: Argument, what?: string): Map<string, Argument> {
    const entries = new Map<string, Argument>();
    const dict = unwrap(given) ?? undefined;
    if (!(dict instanceof PyDict)) {
      if (what && dict !== undefined) this.gap(what, { value: dict, span });
      return entries;
    }
    if (what && dict.doubt) this.gaps.push({ what, why: dict.doubt, span, partial: true });
    for (const [rawKey, value] of dict.entries()) {
      const key = unwrap(rawKey);
      if (typeof key === "string") entries.set(key, { value, span: dict.spans?.get(key) ?? span });
      else if (what) this.gap(what, { value: rawKey, span });
    }
    return entries;
  }

  /** Tags, with each value as text. */
  tags(name = "tags"): Map<string, string> {
    const tags = new Map<string, string>();
    for (const [key, { value }] of this.dict(name)) {
      const text = this.runtime.str(value);
      tags.set(key, typeof text === "string" ? text : placeholder(text));
    }
    return tags;
  }

  labels(): Labels {
    return { description: this.text("description"), owners: this.texts("owners"), tags: this.tags() };
  }

  /** Reports what Dagster itself would refuse. */
  refuse(message: string, span = this.call.span): void {
    this.runtime.problem(`Dagster refuses this: ${message}.`, span);
  }
}

const VARIABLE_READ = /^(?:os\.)?(?:getenv|environ\.get)\(\s*["'](\w+)["']\s*\)$/;

/** The value if it is unknown; otherwise an unknown that says why Dagster does not take it. */
export function unknownFor(value: Value | undefined, span: Span): Unknown {
  if (value instanceof Unknown) return value;
  if (value !== null) return new Unknown("the value given is not of a type that Dagster takes there", span);
  const variable = variableAt(span);
  return new Unknown(variable ? `the environment variable ${variable} is not set` : "the value given is None", span, {
    variable,
  });
}

/** None carries no history, so the variable that gave it is read from the code: here, or where this name is assigned. */
function variableAt(span: Span): string | undefined {
  const text = textOf(span);
  const assignment = /^\w+$/.test(text)
    ? new RegExp(`^${text}\\b[^=\\n]*= *(.*)`, "m").exec(span.unit.file.text)
    : null;
  return VARIABLE_READ.exec(assignment?.[1]?.trim() ?? text)?.[1];
}

/** What stands for an unknown string in a name: `raw_{…}`. */
export function placeholder(unknown: Unknown): string {
  return unknown.parts ? unknown.display : `{${unknown.variable ?? "…"}}`;
}

/** Dagster allows no braces in the name of a job, trigger or check. */
export function isPlaceholder(name: string): boolean {
  return name.includes("{");
}

function calleeSpan(call: Span): Span {
  const length = textOf(call).indexOf("(");
  return length > 0 ? { unit: call.unit, from: call.from, to: call.from + length } : call;
}
