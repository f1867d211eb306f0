/** Ops, and calling an op or a graph inside a job. */
import { PyDict, PySet } from "../../python/containers";
import { type Members, once } from "../../python/library";
import { type ClassValue, FunctionValue, GenericAlias, libraryName, Unknown, type Value } from "../../python/values";
import type { Attached, Graph, Hook, Op, OpInput, OpOutput, Origin, Retry } from "../model";
import { type Args, placeholder } from "./args";
import { invoke } from "./composition";
import { type Decorated, decorated, isNothing, returnedType } from "./functions";
import { graphClass } from "./graphs";
import {
  api,
  dagsterClass,
  decorator,
  Definition,
  type Draft,
  type Method,
  method,
  optionsClass,
  optionsOf,
} from "./objects";
import { attachedRetry, hooksIn } from "./policies";

export interface NodeDraft extends Draft {
  readonly node: Op | Graph;
  /** In the order in which positional arguments fill them. */
  readonly inputs: readonly string[];
  readonly outputs: readonly Pick<OpOutput, "name" | "dynamic">[];
  /** The rest are for the next call only. */
  readonly alias?: string;
  readonly hooks?: readonly Hook[];
  readonly retry?: Attached<Retry | Unknown>;
}

/** An op or a graph. */
export class NodeDefinition extends Definition<NodeDraft> {
  get cls(): ClassValue {
    return this.draft.node.kind === "op" ? opClass() : graphClass();
  }

  with(changes: Partial<NodeDraft>): NodeDefinition {
    return new NodeDefinition({ ...this.draft, ...changes });
  }
}

export function nameFrom(args: Args, fallback: string | Unknown, parameter = "name"): string {
  const name = args.textOrUnknown(parameter) || fallback;
  if (typeof name === "string") return name;
  args.gap("the name", { value: name, span: args.span(parameter) });
  return placeholder(name);
}

/** The op that runs a function. The call's `retry_policy`, `hooks` and `required_resource_keys` apply to it. */
export function opFor(
  args: Args,
  source: Decorated,
  name: string,
  inputs: readonly OpInput[],
  outputs: readonly OpOutput[],
): Op {
  const { fn, parameters, origin } = source;
  const fromParameters = parameters.filter(({ role }) => role === "resource").map((parameter) => parameter.name);
  const required = [...args.texts("required_resource_keys", "the resources"), ...args.dict("resource_defs").keys()];
  const resourceKeys = [...new Set([...required, ...fromParameters])];
  const [retry, hooks] = [attachedRetry(args, "retry_policy"), hooksIn(args, "hooks")];
  return { kind: "op", name, fn, parameters, inputs, outputs, resourceKeys, retry, hooks, origin };
}

/** Whether an `In`, `Out`, `AssetIn` or `AssetOut` passes a value, given the annotation that types it otherwise. */
export function carriesValue(options: Args | undefined, annotation: Value | undefined): boolean {
  if (!options?.has("dagster_type")) return !isNothing(annotation);
  // As an argument, None is not Nothing: to `@asset` it is the default, and to the others it means any type.
  const type = options.get("dagster_type");
  return type === undefined ? options.api !== "asset" || !isNothing(annotation) : !isNothing(type);
}

export function inputNames({ parameters }: Pick<Decorated, "parameters">): string[] {
  return parameters.filter(({ role }) => role === "input").map(({ name }) => name);
}

function inputsOf(args: Args, source: Decorated): OpInput[] {
  const ins = args.dict("ins", "the inputs");
  return [...new Set([...inputNames(source), ...ins.keys()])].map((name) => {
    const options = optionsOf(ins.get(name)?.value, args, "In");
    return {
      name,
      carriesValue: carriesValue(options, undefined),
      ioManagerKey: options?.text("input_manager_key"),
      default: options?.get("default_value"),
      metadata: options?.get("metadata"),
    };
  });
}

function yieldsDynamicOutputs(type: Value | undefined): boolean {
  if (libraryName(type)?.endsWith(".DynamicOutput")) return true;
  return type instanceof GenericAlias && type.args.some(yieldsDynamicOutputs);
}

function outputsOf(args: Args, source: Decorated): OpOutput[] {
  const parameter = args.oneOf("out", "outs");
  const given = args.get(parameter);
  const isNamed = given instanceof PyDict || given instanceof Unknown;
  const outs = isNamed ? args.dict(parameter, "the outputs") : new Map([["result", args.argument(parameter)]]);
  return Array.from(outs, ([name, { value }], index) => {
    const annotation = returnedType(source, index, outs.size);
    const options = optionsOf(value, args, "Out", "DynamicOut");
    return {
      name,
      carriesValue: carriesValue(options, annotation),
      ioManagerKey: options?.text("io_manager_key", "the IO manager"),
      metadata: options?.get("metadata"),
      required: options?.flag("is_required", true) ?? true,
      dynamic: options ? options.api === "DynamicOut" : yieldsDynamicOutputs(annotation),
    };
  });
}

function defineOp(args: Args, fn: Value): NodeDefinition {
  const source = decorated(args, fn);
  return opDefinition(
    args,
    opFor(args, source, nameFrom(args, source.name), inputsOf(args, source), outputsOf(args, source)),
  );
}

/** An op whose body is a library's. */
export function opaqueOp(name: string, fn: Unknown, origin: Origin): Op {
  const outputs = [{ name: "result", carriesValue: true, required: true, dynamic: false }];
  const inputs = [{ name: "start_after", carriesValue: false }];
  return { kind: "op", name, fn, parameters: [], inputs, outputs, resourceKeys: [], hooks: [], origin };
}

export function opDefinition(args: Args, node: Op): NodeDefinition {
  const { inputs, outputs, origin } = node;
  return new NodeDefinition({ node, inputs: inputs.map(({ name }) => name), outputs, origin, gaps: args.gaps });
}

function configured(
  self: NodeDefinition,
  args: Args,
  config: Value | undefined,
  fallbackName: string | Unknown,
): Value {
  const { node, gaps } = self.draft;
  const name = nameFrom(args, fallbackName);
  const configSpan = args.has("config_or_config_fn") ? args.span("config_or_config_fn") : undefined;
  return self.with({
    node: node.kind === "op" ? { ...node, name, config, configSpan } : { ...node, name, configured: true },
    gaps: [...gaps, ...args.gaps],
  });
}

export const nodeClass = once((): ClassValue => {
  const changing = (
    name: string,
    parameter: string,
    change: (self: NodeDraft, args: Args) => Partial<NodeDraft>,
  ): Method<NodeDefinition> =>
    method(`OpDefinition.${name}`, parameter, (self: NodeDefinition, args) => {
      return self.with({ ...change(self.draft, args), gaps: [...self.draft.gaps, ...args.gaps] });
    });
  return dagsterClass("NodeDefinition", NodeDefinition, {
    properties: {
      name: ({ draft }) => draft.node.name,
      __name__: ({ draft }) => draft.node.name,
      tags: (self) => self.passed(self.draft.origin.api.includes("asset") ? "op_tags" : "tags") ?? new PyDict(),
      required_resource_keys: ({ draft: { node } }) => new PySet(node.kind === "op" ? node.resourceKeys : [], true),
      description: (self) => self.passed("description") ?? null,
    },
    methods: {
      __call__: invoke,
      alias: changing("alias", "name", (_, args) => ({ alias: nameFrom(args, "") })),
      tag: (self) => self,
      with_hooks: changing("with_hooks", "hook_defs", ({ hooks = [] }, args) => ({
        hooks: [...hooks, ...hooksIn(args, "hook_defs")],
      })),
      with_retry_policy: changing("with_retry_policy", "retry_policy", (_, args) => ({
        retry: attachedRetry(args, "retry_policy"),
      })),
      configured: method("OpDefinition.configured", "config_or_config_fn name", (self, args) => {
        const config = args.get("config_or_config_fn");
        const fallback = config instanceof FunctionValue ? config.name : self.draft.node.name;
        return configured(self, args, config, fallback);
      }),
    },
  });
});

const opClass = once((): ClassValue =>
  dagsterClass("OpDefinition", NodeDefinition, {
    bases: [nodeClass()],
    construct: api("OpDefinition", "compute_fn name ins outs", (args) =>
      defineOp(args, args.get("compute_fn") ?? null),
    ),
  }),
);

export function opsApi(): Members {
  const out = "dagster_type description is_required io_manager_key metadata code_version";
  return {
    op: decorator("op", "fn", defineOp),
    OpDefinition: opClass(),
    NodeDefinition: nodeClass(),
    In: optionsClass(
      "In",
      "dagster_type description default_value metadata asset_key asset_partitions input_manager_key",
    ),
    Out: optionsClass("Out", out),
    DynamicOut: optionsClass("DynamicOut", out),
    configured: decorator("configured", "configurable config_schema", (args, fn) => {
      const target = args.get("configurable") ?? null;
      if (target instanceof NodeDefinition) return configured(target, args, fn, decorated(args, fn).name);
      return args.runtime.call(args.runtime.getAttribute(target, "configured"), [fn]);
    }),
  };
}
