/** Graphs of ops, from a composition function or from a dict of dependencies. */
import { PyDict } from "../../python/containers";
import { type Members, once } from "../../python/library";
import type { ClassValue, Value } from "../../python/values";
import type { Argument, Graph, GraphNode, GraphSource } from "../model";
import type { Args } from "./args";
import { compose } from "./composition";
import { type Decorated, decorated } from "./functions";
import { opJob } from "./jobs";
import { allOf, api, dagsterClass, decorator, method, optionsClass, optionsOf } from "./objects";
import { inputNames, nameFrom, nodeClass, NodeDefinition } from "./ops";
import { upstreamOf } from "./opSelection";
import { attachedRetry, hooksIn } from "./policies";

export function graphFor(
  args: Args,
  source: Decorated,
  name: string,
  inputs: readonly string[],
  outputs: readonly string[],
): Graph {
  return { kind: "graph", name, ...compose(args, source.fn, inputs, outputs), origin: source.origin };
}

export function defineGraph(args: Args, fn: Value): NodeDefinition {
  const source = decorated(args, fn);
  const inputs = [...new Set([...inputNames(source), ...args.dict("ins", "the inputs").keys()])];
  const outputs = args.get("out") instanceof PyDict ? [...args.dict("out", "the outputs").keys()] : ["result"];
  return graphDefinition(args, graphFor(args, source, nameFrom(args, source.name), inputs, outputs), inputs);
}

export function graphDefinition(args: Args, node: Graph, inputs: readonly string[]): NodeDefinition {
  const outputs = Array.from(node.outputs.keys(), (name) => ({ name, dynamic: false }));
  return new NodeDefinition({ node, inputs, outputs, origin: node.origin, gaps: args.gaps });
}

const STEPS = "the steps";

function dependencySource(args: Args, argument: Argument): GraphSource {
  const fanIn = optionsOf(argument.value, args, "MultiDependencyDefinition");
  if (fanIn)
    return { kind: "fan-in", sources: fanIn.items("dependencies", STEPS).map((item) => dependencySource(args, item)) };
  const single = optionsOf(argument.value, args, "DependencyDefinition");
  if (!single) return { kind: "value", value: args.gap(STEPS, argument) };
  return {
    kind: "output",
    node: single.text(single.oneOf("node", "solid"), STEPS) ?? "",
    output: single.text("output", STEPS) ?? "result",
  };
}

/** `GraphDefinition(node_defs=..., dependencies=...)`. */
function declaredGraph(args: Args): NodeDefinition {
  const { span } = args.call;
  const definitions = new Map(
    allOf(NodeDefinition, args.items("node_defs", STEPS), args, STEPS).map(({ draft }) => [draft.node.name, draft]),
  );
  const dependencies = args.get("dependencies");
  if (dependencies !== undefined && !(dependencies instanceof PyDict)) args.gap(STEPS, args.argument("dependencies"));
  const nodes = new Map<string, GraphNode>();
  for (const [target, inputs] of dependencies instanceof PyDict ? dependencies.entries() : []) {
    const invocation = optionsOf(target, args, "NodeInvocation");
    const definition = definitions.get(invocation?.text("name") ?? (typeof target === "string" ? target : ""))?.node;
    if (!definition) {
      args.gap(STEPS, { value: target, span });
      continue;
    }
    const name = invocation?.text("alias", STEPS) ?? definition.name;
    const sources = Array.from(
      args.dictOf({ value: inputs, span }, STEPS),
      ([input, each]) => [input, dependencySource(args, each)] as const,
    );
    const [retry, hooks] = invocation
      ? [attachedRetry(invocation, "retry_policy"), hooksIn(invocation, "hook_defs")]
      : [undefined, []];
    nodes.set(name, { name, definition, inputs: new Map(sources), retry, hooks, span });
  }
  const used = new Set(Array.from(nodes.values(), (node) => node.definition));
  for (const [name, { node, gaps }] of definitions) {
    args.gaps.push(...gaps);
    if (!used.has(node)) nodes.set(name, { name, definition: node, inputs: new Map(), hooks: [], span });
  }
  const graph: Graph = {
    kind: "graph",
    name: nameFrom(args, ""),
    nodes: inRunOrder(nodes),
    outputs: new Map(),
    origin: args.origin,
  };
  return graphDefinition(args, graph, []);
}

function inRunOrder(nodes: ReadonlyMap<string, GraphNode>): GraphNode[] {
  const ordered = new Set<GraphNode>();
  const entered = new Set<GraphNode>();
  const stack = [...nodes.values()].reverse();
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (entered.has(node)) {
      ordered.add(node);
      continue;
    }
    entered.add(node);
    const upstream = [...node.inputs.values()].flatMap(upstreamOf).flatMap((name) => nodes.get(name) ?? []);
    stack.push(node, ...upstream.filter((each) => !entered.has(each)));
  }
  return [...ordered];
}

const TO_JOB =
  "name description resource_defs config tags metadata logger_defs executor_def hooks op_retry_policy op_selection partitions_def";

export const graphClass = once((): ClassValue =>
  dagsterClass("GraphDefinition", NodeDefinition, {
    bases: [nodeClass()],
    construct: api("GraphDefinition", "name", declaredGraph),
    methods: {
      to_job: method("to_job", TO_JOB, (self, args) => opJob(args, self, args.origin)),
      coerce_to_job: method("to_job", "", (self, args) => opJob(args, self, args.origin)),
    },
  }),
);

export function graphsApi(): Members {
  return {
    graph: decorator("graph", "fn", defineGraph),
    GraphDefinition: graphClass(),
    GraphIn: optionsClass("GraphIn", "description"),
    GraphOut: optionsClass("GraphOut", "description"),
    DependencyDefinition: optionsClass("DependencyDefinition", "node output description"),
    MultiDependencyDefinition: optionsClass("MultiDependencyDefinition", "dependencies"),
    NodeInvocation: optionsClass("NodeInvocation", "name alias tags hook_defs retry_policy"),
  };
}
