/** Finds where a task would raise because its code was never finished. */
import { PyDict, PyIterator, PySet, Sequence } from "../../python/containers";
import { PyObject } from "../../python/heap";
import type { Program } from "../../python/program";
import type { Call, Node } from "../../python/syntax/ast";
import { scopeOf } from "../../python/syntax/scopes";
import { parseExpression } from "../../python/syntax/sourceFile";
import { walk } from "../../python/syntax/walk";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  Instance,
  NativeObject,
  Unknown,
  type Value,
} from "../../python/values";
import { Memo, noteReads, type Reads, recording } from "../memo";
import type { AirflowDag, AirflowTask } from "../model";
import { functionOf } from "../objects/decorators";
import { helperOf } from "../read/generated";
import { type Code, codeOf, entryPoints, raisedName, reachedFrom, valueIn } from "./code";
import { Derivation, isMarkCall, type Used, usesIn } from "./derived";

const SOURCE_LOCATION = /\.\w+:\d+/;

/**
 * A task's own function counts if it always raises `NotImplementedError`. Anything that the task may use counts if it
 * holds one of the marks that `convert` leaves, which name their place in the Dagster source. Each answer is a
 * sentence. It remembers what it has searched, so make a new one after an edit.
 */
export class UnfinishedSearch {
  /** What was found to be finished, and the files that showed it. */
  private readonly finished = new Map<Used, Reads>();
  private readonly dags = new Memo<AirflowDag, string | undefined>();

  constructor(private readonly program: Program) {}

  inDag(dag: AirflowDag): string | undefined {
    return this.dags.get(dag, () => {
      const callback = this.markAmong(Array.from(dag.origin.arguments.values(), ({ value }) => value));
      return this.inTasks(dag.tasks) ?? (callback && `A callback of ${dag.id} raises: ${callback}`);
    });
  }

  inTasks(tasks: readonly AirflowTask[]): string | undefined {
    for (const task of tasks) {
      const entries = entryPoints(task);
      const mark = this.markAmong([
        ...entries,
        ...task.wrappers,
        ...Array.from(task.arguments.values(), ({ value }) => value),
      ]);
      if (mark) return `${task.id} raises: ${mark}`;
      if (entries.some(isStub)) return `${task.id} raises NotImplementedError.`;
    }
    return undefined;
  }

  private markAmong(roots: readonly Value[]): string | undefined {
    const reached = new Set<Used>(roots.filter((root) => typeof root === "object" && root !== null));
    const reads: Reads = new Map();
    const mark = recording(reads, () => {
      const earlier = new Set<Reads>();
      for (const value of reached) {
        const known = this.finished.get(value);
        const found = known ? undefined : markOf(value);
        if (found) return found;
        if (known) earlier.add(known);
        else for (const next of usedBy(this.program, value)) if (next && typeof next === "object") reached.add(next);
      }
      earlier.forEach(noteReads);
      return undefined;
    });
    noteReads(reads);
    if (!mark) for (const value of reached) if (!this.finished.has(value)) this.finished.set(value, reads);
    return mark;
  }
}

function isStub(fn: FunctionValue): boolean {
  const { nodes, parents } = codeOf(fn);
  return nodes.some((node) => !parents.get(node) && raisedName(node) === "NotImplementedError");
}

function markOf(value: Used): string | undefined {
  if (value instanceof Instance && value.cls.name === "Unfinished") {
    const message = value.call?.args[0];
    return typeof message === "string" ? message : "it uses an object that was left behind";
  }
  const code = value instanceof FunctionValue ? codeOf(value) : value instanceof Derivation ? value : undefined;
  const marks = code?.nodes.filter((node) => isMarkCall(node) || raisedName(node) === "NotImplementedError") ?? [];
  let message: string | undefined;
  walk(marks, (node) => {
    if (node.kind === "Constant" && node.type === "str" && SOURCE_LOCATION.test(node.value)) message ??= node.value;
  });
  return message;
}

function usedBy(program: Program, value: Used): Iterable<Used> {
  if (value instanceof Derivation) return usesIn(program, value);
  if (value instanceof FunctionValue) return usedByStep(program, value) ?? namedIn(program, value);
  if (value instanceof Sequence || value instanceof PySet) return value.items;
  if (value instanceof PyDict) return value.values();
  if (value instanceof ClassValue) {
    if (!value.definition) return [];
    const { node, scope } = value.definition;
    const fields = node.body.filter(({ kind }) => kind !== "FunctionDef");
    return [...value.attributes.values(), ...value.bases, new Derivation(fields, scope)];
  }
  if (value instanceof Instance) return [...value.attributes.values(), value.cls, value.native, functionOf(value)];
  if (value instanceof Unknown)
    return [...(value.origin?.call.args ?? []), ...(value.origin?.call.kwargs.values() ?? [])];
  // A property, a cache, a partial or a bound method holds the function that it stands for.
  const held: unknown[] =
    value instanceof NativeObject || value instanceof BoundMethod ? Object.values(value).flat() : [];
  return [functionOf(value), ...held.filter(isObject)];
}

function isObject(value: unknown): value is PyObject {
  return value instanceof PyObject;
}

/** The wrapper of a generated step is given all of its code location's resources, and opens those that it names. */
function usedByStep(program: Program, wrapper: FunctionValue): Used[] | undefined {
  const made = helperOf(wrapper);
  const body = made && /^steps\.(step|using)$/.test(made.helper) ? functionOf(made.argument("body")) : undefined;
  if (!made || !body) return undefined;
  const products = namedIn(program, body).flatMap(
    (value) => (value instanceof Instance && functionOf(value.attributes.get("__wrapped__"))) || [],
  );
  const code = reachedFrom([body, ...products]);
  const items = (name: string): Value[] => {
    const list = made.argument(name);
    return list instanceof Sequence ? list.items : [];
  };
  const managers = items("outs").map(
    (out) => (out instanceof Instance && out.attributes.get("io_manager")) || "io_manager",
  );
  const required = [...managers, ...items("requires")];
  const isOpened = (key: Value): boolean =>
    required.includes(key) || code.some(({ keys }) => typeof key === "string" && keys.has(key));
  const given = made.argument("resources");
  const providers = given instanceof Instance ? (given.call?.args ?? []) : [];
  const resources = providers.flatMap((provider) => {
    const provided = resultOf(provider);
    return provided instanceof PyDict
      ? provided
          .entries()
          .filter(([key]) => isOpened(key))
          .map(([, value]) => value)
      : [provider];
  });
  const written = providers.flatMap((provider) => entriesIn(program, provider)).filter(([key]) => isOpened(key));
  return [body, made.argument("fused"), ...resources, ...written.map(([, derivation]) => derivation)];
}

const entries = new WeakMap<Code, [string, Derivation][]>();

/** The code for each entry of the dicts that a provider holds, or takes from a statement under `try`. */
function entriesIn(program: Program, provider: Value): [string, Derivation][] {
  if (!(provider instanceof FunctionValue)) return [];
  const code = codeOf(provider);
  const known = entries.get(code);
  if (known) return known;
  const own = { nodes: code.nodes, scope: provider.scope };
  const taken = namedIn(program, provider).filter((used) => used instanceof Derivation);
  const found = [own, ...taken].flatMap(({ nodes, scope }) =>
    nodes.flatMap((node) =>
      (node.kind === "Dict" ? node.keys : []).flatMap((key, index): [string, Derivation][] => {
        const value = node.kind === "Dict" ? node.values[index] : undefined;
        const isNamed = key?.kind === "Constant" && key.type === "str";
        return isNamed && value ? [[key.value, new Derivation([value], scope)]] : [];
      }),
    ),
  );
  entries.set(code, found);
  return found;
}

const results = new WeakMap<Code, Value | undefined>();

/** What a function returns when it is given nothing. */
function resultOf(fn: Value): Value | undefined {
  if (!(fn instanceof FunctionValue)) return undefined;
  const code = codeOf(fn);
  if (!results.has(code)) results.set(code, evaluateCall(fn, "fn()"));
  return results.get(code);
}

/** `fn` in the source stands for the function. */
function evaluateCall(fn: FunctionValue, source: string): Value | undefined {
  const call = parseExpression(source);
  return call ? fn.scope.with(new Map([["fn", fn]])).evaluate(call) : undefined;
}

const usedByCode = new WeakMap<Code, Used[]>();

function namedIn(program: Program, fn: FunctionValue): Used[] {
  const code = codeOf(fn);
  const { nodes, parents, calls } = code;
  const known = usedByCode.get(code);
  if (known) return known;
  const products = new Map<Node | null | undefined, Value>();
  for (const [call, callee] of calls) {
    const product = callee.name === "made_by" ? productOf(fn, call, callee) : undefined;
    if (product) products.set(call, product);
  }
  const { locals } = scopeOf(fn.node);
  const defaults = fn.node.params.flatMap((parameter) => parameter.default ?? []);
  const used = [
    ...products.values(),
    ...usesIn(
      program,
      { nodes, parents, scope: fn.scope },
      (name) => locals.has(name.id) || products.has(parents.get(name)),
    ),
    ...fn.defaults.values(),
    new Derivation(defaults, fn.scope),
  ];
  // A product changes with its factory, and an import with its module, which are other code.
  const imports = nodes.some(({ kind }) => kind === "Import" || kind === "ImportFrom");
  if (products.size === 0 && !imports) usedByCode.set(code, used);
  return used;
}

const factoryProducts = new WeakMap<Code, Map<Value | undefined, Value>>();

/**
 * The function that `made_by(factory, name)` gives. A factory may pass unfinished objects around without harm, so only
 * what its product uses counts. Each factory is evaluated once, for all its products.
 */
function productOf(fn: FunctionValue, call: Call, madeBy: FunctionValue): Value | undefined {
  const [factory, name] = call.args.map((argument) => valueIn(fn, argument));
  const made = madeBy.module.attributes.get("_made");
  if (!(factory instanceof FunctionValue) || !(made instanceof Sequence)) return undefined;
  let products = factoryProducts.get(codeOf(factory));
  if (!products) {
    const before = made.items.length;
    if (evaluateCall(factory, "fn()") instanceof PyIterator) evaluateCall(factory, "list(fn())");
    const fresh = made.items.splice(before).filter((item) => item instanceof Instance);
    products = new Map(fresh.map((item) => [item.attributes.get("name"), item]));
    factoryProducts.set(codeOf(factory), products);
  }
  return products.get(name);
}
