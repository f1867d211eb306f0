/** Running the body of a `@job` or `@graph`, where calling an op adds a node instead of running it. */
import type { Call } from "../../python/call";
import { PyDict, PyTuple, Sequence } from "../../python/containers";
import { pyError } from "../../python/errors";
import { once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { bodyOf } from "../../python/syntax/body";
import { scopeOf } from "../../python/syntax/scopes";
import { walk } from "../../python/syntax/walk";
import { type ClassValue, FunctionValue, Unknown, type Value } from "../../python/values";
import type { GraphNode, GraphSource } from "../model";
import type { Args, Gap } from "./args";
import { KeyedDefinition } from "./keys";
import { dagsterClass, DagsterObject } from "./objects";
import type { NodeDefinition } from "./ops";

interface Composition {
  readonly nodes: GraphNode[];
  /** How often each definition has been called without an alias. */
  readonly calls: Map<string, number>;
  readonly gaps: Set<Gap>;
  /** How many unknown conditions held when it began. */
  readonly conditions: number;
}

const openCompositions = (): Composition[] => [];

/** What an op's call gives inside a composition. */
class Handle extends DagsterObject {
  constructor(readonly source: GraphSource) {
    super();
  }

  get cls(): ClassValue {
    return handleClass();
  }
}

/** The named tuple that an op with several outputs gives. */
class Handles extends DagsterObject {
  constructor(readonly byName: ReadonlyMap<string, Handle>) {
    super();
  }

  get cls(): ClassValue {
    return handlesClass();
  }

  get tuple(): PyTuple {
    return new PyTuple([...this.byName.values()]);
  }

  override passed(name: string): Value | undefined {
    return this.byName.get(name);
  }
}

function dynamically(value: Value, dynamic: "map" | "collect"): Value {
  return value instanceof Handle && value.source.kind === "output" ? new Handle({ ...value.source, dynamic }) : value;
}

const handleClass = once((): ClassValue =>
  dagsterClass("InvokedNodeOutputHandle", Handle, {
    methods: {
      // Only the step that reads a dynamic output is marked: those after it in the same function follow from it.
      map: (self, call) => call.runtime.call(call.arg(0, "fn"), [dynamically(self, "map")]),
      collect: (self) => dynamically(self, "collect"),
    },
  }),
);

const handlesClass = once((): ClassValue =>
  dagsterClass("InvokedNodeOutputs", Handles, {
    methods: {
      __iter__: (self, call) => call.runtime.iterate(self.tuple),
      __getitem__: (self, call) => call.runtime.getItem(self.tuple, call.arg(0)),
      __len__: (self) => self.byName.size,
      _asdict: (self) => new PyDict(self.byName),
    },
  }),
);

function sourceOf(value: Value, note: (why: Unknown) => void): GraphSource {
  if (value instanceof Handle) return value.source;
  if (value instanceof KeyedDefinition && value.keys[0]) return { kind: "asset", key: value.keys[0].text };
  if (value instanceof Unknown) note(value);
  if (!(value instanceof Sequence)) return { kind: "value", value };
  if (value.doubt) note(value.doubt);
  return { kind: "fan-in", sources: value.items.map((item) => sourceOf(item, note)) };
}

export function invoke({ draft }: NodeDefinition, call: Call): Value {
  const { runtime, span } = call;
  const composition = runtime.state(openCompositions).at(-1);
  if (!composition) return runtime.unknown(`${draft.node.name} is run directly, outside a job`);
  const note = (why: Unknown): void => void composition.gaps.add({ what: "the steps", why, span });
  const doubt = call.doubt ?? runtime.conditions[composition.conditions]?.unknown;
  if (doubt) note(doubt);
  for (const gap of draft.gaps) composition.gaps.add(gap);

  const inputs = new Map<string, GraphSource>();
  call.args.forEach((value, index) => {
    const input = draft.inputs[index];
    if (input === undefined && draft.gaps.length === 0) {
      throw pyError("TypeError", `${draft.node.name} has fewer inputs than the arguments that it is given`);
    }
    inputs.set(input ?? `input_${index}`, sourceOf(value, note));
  });
  for (const [input, value] of call.kwargs) inputs.set(input, sourceOf(value, note));

  const name = draft.alias ?? uniqueName(composition, draft.node.name);
  composition.nodes.push({ name, definition: draft.node, inputs, retry: draft.retry, hooks: draft.hooks ?? [], span });
  const handles = draft.outputs.map(
    ({ name: output }) => [output, new Handle({ kind: "output", node: name, output })] as const,
  );
  return handles.length > 1 ? new Handles(new Map(handles)) : (handles[0]?.[1] ?? null);
}

function uniqueName({ calls }: Composition, name: string): string {
  const count = (calls.get(name) ?? 0) + 1;
  calls.set(name, count);
  return count > 1 ? `${name}_${count}` : name;
}

/** Calls a composition function, and gives the nodes that it made and where each of `outputs` comes from. */
export function compose(
  args: Args,
  fn: Value,
  inputs: readonly string[],
  outputs: readonly string[],
): { nodes: GraphNode[]; outputs: Map<string, GraphSource> } {
  const { runtime } = args;
  const composition: Composition = {
    nodes: [],
    calls: new Map(),
    gaps: new Set(),
    conditions: runtime.conditions.length,
  };
  const handles = new Map(inputs.map((name) => [name, new Handle({ kind: "graph-input", name })]));
  const result = within(runtime, composition, () => runtime.call(fn, [], handles));
  if (result instanceof Unknown) args.gap("the steps", { value: result, span: args.call.span });
  args.gaps.push(...composition.gaps);
  if (composition.gaps.size === 0 && fn instanceof FunctionValue) args.gaps.push(...unknownOps(fn));
  const sources = outputs.flatMap((name, index) => {
    const handle = outputAt(result, name, index);
    return handle instanceof Handle ? [[name, handle.source] as const] : [];
  });
  return { nodes: composition.nodes, outputs: new Map(sources) };
}

const OP_NAME = /(^|[._])op(_|$)/;

/**
 * Calling an unknown leaves no trace unless its result is used, so the body is searched for calls to a name that failed
 * to load, or that a library supplies and calls an op.
 */
function unknownOps({ node, scope }: FunctionValue): Gap[] {
  if (node.kind !== "FunctionDef") return [];
  const { locals } = scopeOf(node);
  const gaps: Gap[] = [];
  walk(bodyOf(node), (call) => {
    if (call.kind !== "Call" || call.func.kind !== "Name" || locals.has(call.func.id)) return;
    const why = scope.lookup(call.func.id);
    const mayBeOp =
      why instanceof Unknown && !why.alternatives && (why.library === undefined || OP_NAME.test(call.func.id));
    if (mayBeOp) gaps.push({ what: "the steps", why, span: call });
  });
  return gaps;
}

function within(runtime: Runtime, composition: Composition, work: () => Value): Value {
  const open = runtime.state(openCompositions);
  open.push(composition);
  try {
    return work();
  } finally {
    open.pop();
  }
}

function outputAt(result: Value, name: string, index: number): Value | undefined {
  if (result instanceof PyDict) return result.get(name);
  if (result instanceof Handles) return result.byName.get(name) ?? result.tuple.items[index];
  if (result instanceof Sequence) return result.items[index];
  return index === 0 ? result : undefined;
}
