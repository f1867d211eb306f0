/** Follows a function's calls into the project's own helpers and resource methods. */
import type { Call, Expression } from "../../python/syntax/ast";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  GenericAlias,
  Instance,
  ModuleValue,
  Unknown,
} from "../../python/values";
import { libraryName, type Value } from "../../python/values";
import { argumentOf, calleeName, scanOf, type Scan } from "./scan";

/** Past this many helpers, further calls count as reaching outside. */
const MAX_FUNCTIONS = 40;
const MAX_ALIAS_DEPTH = 6;

/** The value of one of the location's resources. */
type Resources = (key: string) => Value | undefined;

export interface Reached {
  readonly fn: FunctionValue;
  readonly scan: Scan;
  /** What its parameters are known to hold. */
  readonly bound: ReadonlyMap<string, Value>;
  /** Those of its parameters that have been evaluated. */
  readonly annotations: Map<string, Value | undefined>;
  /** The call that first led here. */
  readonly caller?: { readonly from: Reached; readonly call: Call };
}

export interface Site {
  readonly within: Reached;
  readonly call: Call;
  /** The last part of what it calls, if that has a name. */
  readonly name: string;
  /** It calls a function that was followed, or makes an object of the project's own. */
  readonly followed: boolean;
  readonly target?: FunctionValue;
  /** The function gets its object before the arguments that are written. */
  readonly isMethod: boolean;
  /** The dotted library name that it calls, or that made the object whose method it calls. */
  readonly library?: string;
}

export interface Reach {
  /** The function itself first. */
  readonly functions: readonly Reached[];
  readonly sites: readonly Site[];
}

/** `given` holds the arguments that `functools.partial` has bound. */
export function reachOf(fn: FunctionValue, resources: Resources, given?: ReadonlyMap<string, Value>): Reach {
  const bound = new Map(given);
  for (const { name } of fn.node.params) {
    const resource = resources(name);
    if (resource instanceof Instance) bound.set(name, resource);
  }
  const functions: Reached[] = [{ fn, scan: scanOf(fn.node), bound, annotations: new Map(), caller: undefined }];
  const seen = new Set([fn]);
  const sites: Site[] = [];
  for (const within of functions) {
    for (const call of within.scan.calls) {
      const callee = valueIn(within, call.func, resources);
      const target = callee instanceof BoundMethod ? callee.callee : callee;
      if (target instanceof FunctionValue && !seen.has(target) && seen.size < MAX_FUNCTIONS) {
        seen.add(target);
        const self = callee instanceof BoundMethod ? callee.self : undefined;
        const passed = bindArguments(target, self, call, (argument) => valueIn(within, argument, resources));
        const caller = { from: within, call };
        functions.push({ fn: target, scan: scanOf(target.node), bound: passed, annotations: new Map(), caller });
      }
      const followed =
        target instanceof FunctionValue ? seen.has(target) : target instanceof ClassValue && !!target.definition;
      sites.push({
        within,
        call,
        name: calleeName(call) ?? "",
        followed,
        target: target instanceof FunctionValue ? target : undefined,
        isMethod: callee instanceof BoundMethod,
        library: followed ? undefined : libraryBehind(within, call.func),
      });
    }
  }
  return { functions, sites };
}

/** What each call of a helper passes for one of its parameters: undefined where it passes nothing. */
export function argumentsFor(
  { sites }: Reach,
  { fn }: Reached,
  name: string,
): ({ from: Reached; argument: Expression } | undefined)[] {
  const position = fn.node.params.findIndex((parameter) => parameter.name === name);
  return sites
    .filter(({ target }) => target === fn)
    .map(({ within, call, isMethod }) => {
      const argument = argumentOf(call, name, position - Number(isMethod));
      return argument && { from: within, argument };
    });
}

/** Whether every body that was read is still as it was. */
export function isCurrent({ functions }: Reach): boolean {
  return functions.every(({ fn, scan }) => scanOf(fn.node) === scan);
}

function bindArguments(
  target: FunctionValue,
  self: Value | undefined,
  call: Call,
  valueOf: (argument: Expression) => Value | undefined,
): Map<string, Value> {
  const positional = [...(self === undefined ? [] : [self]), ...call.args.map(valueOf)];
  const bound = new Map<string, Value>();
  target.node.params.forEach(({ name }, position) => {
    const keyword = call.keywords.find(({ arg }) => arg === name);
    const value = keyword ? valueOf(keyword.value) : positional[position];
    if (value !== undefined) bound.set(name, value);
  });
  return bound;
}

/** The value of a constant, a name or a chain of attributes. A class stands for its instances. */
export function valueIn(within: Reached, expression: Expression, resources?: Resources, depth = 0): Value | undefined {
  if (depth > MAX_ALIAS_DEPTH) return undefined;
  const inner = (each: Expression): Value | undefined => valueIn(within, each, resources, depth + 1);
  switch (expression.kind) {
    case "Constant":
      return expression.type === "str" || expression.type === "int" ? expression.value : undefined;
    case "Name": {
      const assigned = within.scan.assigned.get(expression.id);
      if (assigned) return assigned.length === 1 && assigned[0] ? inner(assigned[0]) : undefined;
      if (!within.fn.node.params.some(({ name }) => name === expression.id)) {
        return within.fn.scope.lookup(expression.id);
      }
      const annotation = within.bound.get(expression.id) ?? annotationOf(within, expression.id);
      return annotation instanceof GenericAlias ? annotation.args[0] : annotation;
    }
    case "Attribute": {
      const { value, attr } = expression;
      if (value.kind === "Attribute" && value.attr === "resources") return resources?.(attr);
      return attributeOf(inner(value), attr);
    }
    case "Call": {
      const callee = inner(expression.func);
      return callee instanceof ClassValue && callee.definition ? callee : undefined;
    }
    default:
      return undefined;
  }
}

function annotationOf({ fn, annotations }: Reached, name: string): Value | undefined {
  if (!annotations.has(name)) annotations.set(name, fn.annotation(name));
  return annotations.get(name);
}

function attributeOf(owner: Value | undefined, name: string): Value | undefined {
  if (owner instanceof ModuleValue) return owner.attributes.get(name);
  if (owner instanceof Instance && owner.attributes.has(name)) return owner.attributes.get(name);
  if (!(owner instanceof Instance || owner instanceof ClassValue)) return undefined;
  const found = (owner instanceof Instance ? owner.cls : owner).lookup(name);
  return found instanceof FunctionValue ? new BoundMethod(owner, found) : found;
}

function libraryBehind(within: Reached, expression: Expression, depth = 0): string | undefined {
  if (depth > MAX_ALIAS_DEPTH * 2) return undefined;
  if (expression.kind === "Call") return libraryBehind(within, expression.func, depth + 1);
  if (expression.kind === "Attribute") {
    const owner = libraryBehind(within, expression.value, depth + 1);
    return owner && `${owner}.${expression.attr}`;
  }
  if (expression.kind !== "Name") return undefined;
  const assigned = within.scan.assigned.get(expression.id)?.[0];
  if (assigned) return libraryBehind(within, assigned, depth + 1);
  const imported = within.scan.imported.get(expression.id);
  if (imported) return imported;
  const value = valueIn(within, expression);
  return libraryName(value) ?? (value instanceof Unknown ? value.library : undefined);
}
