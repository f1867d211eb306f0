/** What Dagster reads from a decorated function: its name, its parameters and their roles. */
import type { Call } from "../../python/call";
import { PyDict } from "../../python/containers";
import type { Runtime } from "../../python/runtime";
import { Partial } from "../../python/stdlib/functools";
import type * as Ast from "../../python/syntax/ast";
import { docstringOf } from "../../python/syntax/body";
import type { Span } from "../../python/syntax/span";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  GenericAlias,
  Instance,
  libraryName,
  Unknown,
  type Value,
} from "../../python/values";
import type { Computation, Origin, Parameter, Sensor } from "../model";
import type { Args } from "./args";

const CONTEXT_NAMES = new Set(["context", "_context", "context_", "_"]);
const INTEGRATION_RESOURCE = /^dagster.*(Client|IOManager\w*|Workspace|Launcher)$|Resource(V\d)?$/;
const MAX_WRAPPERS = 50;

type Declared = Pick<Ast.Parameter, "name" | "nameSpan" | "category">;

export interface Decorated {
  /** What Dagster calls. */
  readonly fn: FunctionValue | Unknown;
  /** What declares its signature, under any `functools.wraps`. */
  readonly declaration: FunctionValue | undefined;
  readonly name: string | Unknown;
  readonly parameters: readonly Parameter[];
  /** Where each parameter is declared. */
  readonly spans: ReadonlyMap<string, Span>;
  /** Inputs whose annotation is unknown, and so might be a resource class. */
  readonly unsure: readonly string[];
  readonly origin: Origin;
}

export function decorated(args: Args, value: Value): Decorated {
  const { runtime } = args;
  const { declaration, declared: written } = signatureOf(runtime, value);
  const declared = assignedSignature(args, value) ?? written;
  const assigned = declaration?.attributes.get("__annotations__");
  const name = value instanceof Unknown ? value : runtime.findAttribute(value, "__name__");
  const unsure: string[] = [];
  const parameters = declared.map(({ name, category }, index): Parameter => {
    if (index === 0 && CONTEXT_NAMES.has(name)) return { name, role: "context" };
    const annotation = (assigned instanceof PyDict ? assigned.get(name) : undefined) ?? declaration?.annotation(name);
    if (name === "config")
      return { name, role: "config", configClass: annotation instanceof ClassValue ? annotation : undefined };
    if (isResourceType(annotation)) return { name, role: "resource" };
    if (category !== "positional") return { name, role: "other" };
    if (annotation instanceof Unknown || (annotation instanceof ClassValue && annotation.unknownBases.length > 0))
      unsure.push(name);
    return { name, role: "input" };
  });
  const fn =
    value instanceof FunctionValue || value instanceof Unknown
      ? value
      : runtime.unknown("its body is not a plain function");
  if (!declaration && value !== null) args.gap("the function", { value: fn, span: args.call.span });
  return {
    fn,
    declaration,
    name: typeof name === "string" || name instanceof Unknown ? name : runtime.unknown("its function has no name"),
    parameters,
    spans: new Map(declared.map((parameter) => [parameter.name, parameter.nameSpan])),
    unsure,
    origin: args.originNamed(declaration?.node.kind === "FunctionDef" ? declaration.node.nameSpan : undefined),
  };
}

/** The parameters of a `__signature__` that the project has built with `inspect.Signature` and put on a function. */
function assignedSignature(args: Args, value: Value): Declared[] | undefined {
  const signature = value instanceof FunctionValue ? value.attributes.get("__signature__") : undefined;
  if (signature === undefined) return undefined;
  const { span } = args.call;
  const callOf = (each: Value, type: string): Call | undefined =>
    each instanceof Instance && each.cls.inherits(type) ? each.call : undefined;
  const given = callOf(signature, "inspect.Signature")?.optional(0, "parameters") ?? signature;
  return args.itemsOf({ value: given, span }, "the inputs").flatMap((item): Declared[] => {
    const name = callOf(item.value, "inspect.Parameter")?.optional(0, "name");
    if (typeof name === "string") return [{ name, nameSpan: item.span, category: "positional" }];
    args.gap("the inputs", { value: args.runtime.unknown("its function is given a `__signature__`"), span });
    return [];
  });
}

/** As `inspect.signature` sees it: through wrappers, bound methods and `functools.partial`. */
function signatureOf(runtime: Runtime, value: Value): { declaration?: FunctionValue; declared: readonly Declared[] } {
  let current: Value | undefined = value;
  let bound = 0;
  const keywords = new Set<Value>();
  for (let depth = 0; depth < MAX_WRAPPERS && current !== undefined && !(current instanceof Unknown); depth++) {
    const wrapped: Value | undefined = runtime.findAttribute(current, "__wrapped__");
    if (current instanceof BoundMethod) {
      bound++;
      current = current.callee;
    } else if (wrapped !== undefined && !(wrapped instanceof Unknown)) {
      current = wrapped;
    } else if (current instanceof FunctionValue) {
      return {
        declaration: current,
        declared: current.node.params.slice(bound).filter(({ name }) => !keywords.has(name)),
      };
    } else {
      const inner: Value | undefined = runtime.findAttribute(current, "func");
      if (inner !== undefined) {
        bound += runtime.list(runtime.getAttribute(current, "args")).length;
        runtime.list(runtime.getAttribute(current, "keywords")).forEach((name) => keywords.add(name));
      }
      current = inner ?? runtime.findAttribute(current, "__call__");
    }
  }
  return { declared: [] };
}

function isResourceType(annotation: Value | undefined): boolean {
  const name = libraryName(annotation);
  if (name === "dagster.ResourceParam") return true;
  if (annotation instanceof GenericAlias) return annotation.args[1] === "resource_param";
  if (!(annotation instanceof ClassValue))
    return annotation instanceof Unknown && INTEGRATION_RESOURCE.test(name ?? "");
  const bases = ["ConfigurableResourceFactory", "ResourceDefinition", "TreatAsResourceParam"];
  return bases.some((base) => annotation.inherits(`dagster.${base}`)) || annotation.unknownBases.some(isResourceType);
}

/** No parameter of a schedule or sensor is an input: the first that is no resource is its context, whatever its name. */
export function triggerParameters(source: Decorated | undefined): Parameter[] {
  const parameters = source?.parameters ?? [];
  const context = parameters.find(({ role }) => role !== "resource");
  return parameters.map((each) =>
    each.role === "resource" ? each : { name: each.name, role: each === context ? "context" : "other" },
  );
}

export function docstringIn(body: Computation["body"] | undefined): string | undefined {
  const fn = body?.kind === "op" ? functionIn(body.fn) : undefined;
  return fn?.node.kind === "FunctionDef" ? (docstringOf(fn.node) ?? undefined) : undefined;
}

/** A function of the workspace, if the argument is one. */
export function functionIn(value: Value | undefined): FunctionValue | undefined {
  return value instanceof FunctionValue ? value : undefined;
}

/** A function of the workspace under `functools.partial`, with the values of the parameters that it binds. */
export function partialIn(value: Value | undefined): Sensor["partial"] {
  if (!(value instanceof Partial && value.callee instanceof FunctionValue)) return undefined;
  const { args, kwargs } = value.bound;
  const bound = value.callee.node.params.flatMap(({ name }, position) => {
    const given = kwargs.has(name) ? kwargs.get(name) : args[position];
    return given === undefined ? [] : [[name, given] as const];
  });
  return { fn: value.callee, bound: new Map(bound) };
}

/** Whether a type means that no value is passed. */
export function isNothing(type: Value | undefined): boolean {
  return type === null || /^dagster(\..+)?\.(Nothing|ObserveResult)$/.test(libraryName(type) ?? "");
}

/** What a function's return annotation says of one of its `count` outputs, among which its checks count. */
export function returnedType({ declaration }: Decorated, index: number, count: number): Value | undefined {
  const annotation = declaration?.annotation("return");
  if (annotation === undefined || count === 1) return annotation;
  const isTuple = annotation instanceof GenericAlias && /^(tuple|typing\.Tuple)$/.test(libraryName(annotation) ?? "");
  const types = isTuple ? annotation.args : [annotation];
  if (types.every(isResultClass)) return null;
  return isTuple ? types[index] : undefined;
}

function isResultClass(type: Value): boolean {
  const name = type instanceof GenericAlias ? undefined : libraryName(type);
  return /^dagster(\..+)?\.(Materialize|Observe|AssetCheck)Result$/.test(name ?? "");
}
