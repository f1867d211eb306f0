/** How a step comes by the value of each input. */
import type { Asset, Key, OpInput } from "../../dagster/model";
import { mappingOf, samePartitions } from "../../dagster/partitions";
import type { PlannedDag } from "../../plan/types";
import { PyDict } from "../../python/containers";
import { bodyTextOf } from "../../python/syntax/body";
import { textOf } from "../../python/syntax/span";
import { Unknown } from "../../python/values";
import { current, namesSymbol, storage, support } from "../code/symbols";
import type { FunctionSource } from "../project/sources";
import { type Keywords, pyCall, pyString } from "../python/literals";
import { mappingExpression, partitionsName } from "../triggers/index";
import type { DagFile } from "../triggers/types";
import { type ResourceScope, supplier } from "./bindings";
import type { Draft, TaskReport } from "./draft";
import { type Flow, isDynamic, type OutputOf, outputsRead, type StepNode } from "./nodes";
import { declarationOf } from "./stepTypes";
import { valueCode } from "./values";

/** All that is at hand while one step is written. */
export interface StepSetting {
  readonly draft: Draft;
  readonly file: DagFile;
  readonly dag: PlannedDag;
  readonly node: StepNode;
  /** Those of the whole computation, which in a graph are not all this step's. */
  readonly assets: readonly Asset[];
  readonly resources: ResourceScope;
  /** The keys of the resources that it turns out to use. */
  readonly uses: Set<string>;
  readonly report: TaskReport;
}

export function bodyMentions({ op }: StepNode, pattern: RegExp): boolean {
  return !(op.fn instanceof Unknown) && op.fn.node.kind === "FunctionDef" && pattern.test(bodyTextOf(op.fn.node));
}

/** Whether the step, or code that it calls, may match. That includes what its factory was handed. */
export function mayUse(
  { draft: { sources }, node: { op } }: Pick<StepSetting, "draft" | "node">,
  pattern: RegExp,
): boolean {
  if (op.fn instanceof Unknown || !sources.modules.mentions(pattern)) return false;
  return [op.fn.node, op.origin.call, ...op.origin.callers].some((span) => sources.reach.mentions(span, pattern));
}

/** The `io_manager` argument for a key, which is left out for the default one. */
export function ioManager(key: string | undefined, { uses }: StepSetting): string | undefined {
  uses.add(key ?? "io_manager");
  return key === undefined || key === "io_manager" ? undefined : pyString(key);
}

/** Whether the project's own code may look at what is stored, and so needs to be told all about it. */
export function isOwnManager(key: string | undefined, { resources }: StepSetting): boolean {
  return resources.get(key ?? "io_manager") !== undefined;
}

export function managerKeyOf({ node, output }: OutputOf): string | undefined {
  return node.assets.get(output)?.ioManagerKey ?? node.op.outputs.find(({ name }) => name === output)?.ioManagerKey;
}

export function metadataOf(asset: Asset, { draft, report }: StepSetting): string | undefined {
  const { metadata, origin, computation } = asset;
  if (metadata === undefined || metadata === null) return undefined;
  const argument = origin.arguments.get("metadata");
  const span = argument?.value === metadata ? argument.span : undefined;
  const name = `${asset.path.at(-1)}_metadata`;
  const op = span && origin.api === "asset" && !draft.sources.expression(span, name) ? computation?.body : undefined;
  const source = op?.kind === "op" ? draft.sources.find(op.fn, op) : undefined;
  if (source && "product" in source) {
    draft.sources.keepMetadataOf(origin);
    return `lambda: ${draft.expressionFor(source)}.metadata`;
  }
  // It fails only if something reads it.
  const message = draft.sources.modules.message(span ?? origin.name, "the metadata cannot be read from source");
  const refusal = `lambda: ${pyCall(support("unfinished", "unfinished"), [pyString(message)])}`;
  return supplier(draft, { value: metadata, span, callers: [origin.call, ...origin.callers] }, name, report) ?? refusal;
}

/** For an IO manager that chooses by the annotation of a parameter, or of "return". */
export function annotationSupplier(name: string, { draft, node }: StepSetting): string | undefined {
  const { fn } = node.op;
  if (fn instanceof Unknown || !draft.sources.modules.mentions(/(?<!types)\.dagster_type\b/)) return undefined;
  const definition = draft.sources.definitionOf(fn, node.op.origin);
  if (definition.kind !== "FunctionDef") return undefined;
  const annotation =
    name === "return" ? definition.returns : definition.params.find((each) => each.name === name)?.annotation;
  const piece = annotation && draft.sources.expression(annotation, `${definition.name}_${name}_type`);
  return piece ? draft.reference(piece) : undefined;
}

function sourceCall(callee: string, { node, output }: OutputOf, reading?: Keywords): string {
  return pyCall(storage(callee), [node.id, ...(output === "result" ? [] : [output])].map(pyString), reading);
}

export function sourceCode(output: OutputOf, reading?: Keywords): string {
  return sourceCall("Source", output, reading);
}

export function requireCode(outputs: readonly OutputOf[]): string {
  return pyCall(
    storage("require"),
    outputs.map((output) => sourceCode(output)),
  );
}

/** `type` is the code of the input's type, by which a value in the run config is read. */
export function inputCode(input: OpInput, flow: Flow, setting: StepSetting, type?: string): string {
  const manager = (output: OutputOf): Keywords => {
    const key = input.ioManagerKey ?? managerKeyOf(output);
    return {
      io_manager: ioManager(key, setting),
      input_name: isOwnManager(key, setting) ? pyString(input.name) : undefined,
    };
  };
  switch (flow.kind) {
    case "asset":
      return assetCode(input, flow.key, setting);
    case "value":
      return valueCode(flow.value, setting.draft) ?? refuse(setting, `the value of the input ${input.name} is unknown`);
    case "given":
      return givenCode(flow, setting, type);
    case "fan-in":
      if (outputsRead(flow).length < flow.flows.length) {
        return `[${flow.flows.map((each) => inputCode(input, each, setting)).join(", ")}]`;
      }
      return pyCall(
        storage("gather"),
        outputsRead(flow).map((output) => sourceCode(output, manager(output))),
      );
    case "output": {
      const { mappedOver } = flow.node;
      if (flow.collects) {
        return pyCall(storage("collect"), [sourceCode(flow, manager(flow))], {
          over: mappedOver && sourceCode(mappedOver),
        });
      }
      if (isDynamic(flow)) return pyCall(storage("fetch_mapped"), [sourceCode(flow, manager(flow))]);
      return sourceCall("fetch", flow, manager(flow));
    }
  }
}

function givenCode({ graph, name }: Flow & { kind: "given" }, setting: StepSetting, type?: string): string {
  const { draft, dag, node, report } = setting;
  const values = graph === "" ? dag.job?.origin.arguments.get("input_values") : undefined;
  const isGiven = values && !(values.value instanceof PyDict && values.value.get(name) === undefined);
  const code = isGiven && supplier(draft, { ...values, callers: dag.job?.origin.callers }, `${dag.id}_inputs`, report);
  if (isGiven && !code)
    return refuse(setting, `the value of the input ${name} of ${node.name} cannot be read from source`);
  return pyCall(
    support("schemas", "input_value"),
    [pyString(name), ...(code ? [`(${code})()[${pyString(name)}]`] : [])],
    { of: pyString(graph), declared: type },
  );
}

/** For an input that no step feeds: its value in the run config, or else its default. */
export function unconnectedCode(
  input: OpInput,
  source: FunctionSource | undefined,
  setting: StepSetting,
  type: string | undefined,
): string {
  const { name, ioManagerKey } = input;
  if (ioManagerKey) return refuse(setting, `the manager that loads the unconnected input ${name} is not translated`);
  const fallback = defaultCode(input, source, setting);
  if (!fallback && type && setting.draft.sources.modules.mentions(/\bdagster_type_loader\b/) && namesSymbol(type))
    return refuse(setting, `the loader that reads the input ${name} from the run config is not translated`);
  return pyCall(support("schemas", "input_value"), [pyString(name), ...(fallback ? [fallback] : [])], {
    declared: type,
  });
}

function defaultCode(input: OpInput, source: FunctionSource | undefined, setting: StepSetting): string | undefined {
  if (input.default !== undefined) return inputCode(input, { kind: "value", value: input.default }, setting);
  const written = declarationOf(setting.node.op)?.node.params.find(({ name }) => name === input.name)?.default;
  if (written?.kind === "Constant") return textOf(written);
  if (!written || !source) return undefined;
  return pyCall(support("schemas", "default_of"), [setting.draft.expressionFor(source), pyString(input.name)]);
}

function refuse({ report, node }: StepSetting, reason: string): string {
  report.block(node.op.origin.name, reason);
  return "None";
}

function assetCode(input: OpInput, key: Key, setting: StepSetting): string {
  const { file, dag, assets } = setting;
  const parent = file.analysis.dagster.resolve(dag.location, key)?.asset;
  // A location reads another's asset in the way that its own stand-in for it says.
  const declared = dag.location.assets.get(key) ?? parent;
  const managerKey = input.ioManagerKey ?? declared?.ioManagerKey;
  const isOwn = isOwnManager(managerKey, setting);
  const upstream = parent?.partitions?.value;
  const isSame = assets.some(({ partitions }) => samePartitions(partitions?.value, upstream));
  const output = [...(parent?.computation?.outputs ?? [])].find(([, each]) => each === key)?.[0];
  const step = parent?.computation?.name;
  return pyCall(
    storage("load"),
    [file.asset(file.analysis.plan.airflowAsset(key)), ...keysCode(key, parent, setting)],
    {
      partitions: upstream && !isSame ? partitionsName(upstream, file) : undefined,
      io_manager: ioManager(managerKey, setting),
      name: input.name === key.split("/").at(-1) ? undefined : pyString(input.name),
      step: isOwn && step && step !== key.replaceAll("/", "__") ? pyString(step) : undefined,
      output: isOwn && output && output !== "result" ? pyString(output) : undefined,
      metadata: input.metadata === undefined ? undefined : valueCode(input.metadata, setting.draft),
      annotation: isOwn ? annotationSupplier(input.name, setting) : undefined,
      asset_metadata: isOwn && declared ? metadataOf(declared, setting) : undefined,
    },
  );
}

/** Which of the parent's partitions a step reads. Nothing if it has none. */
function keysCode(key: Key, parent: Asset | undefined, setting: StepSetting): string[] {
  const upstream = parent?.partitions?.value;
  if (!upstream) return [];
  const { file, assets } = setting;
  const child = assets.find(({ deps }) => deps.some((dep) => dep.key === key));
  const dep = child?.deps.find((each) => each.key === key);
  const downstream = child?.partitions?.value;
  const mapping = child && dep ? mappingOf(child, dep, parent) : ({ kind: "all" } as const);
  const isPlain =
    mapping.kind === "identity" || (mapping.kind === "time" && !mapping.startOffset && !mapping.endOffset);
  if (isPlain && samePartitions(upstream, downstream)) return [`${current("partition_key")}()`];
  const [through, from, to] = [
    mappingExpression(mapping, file.imports),
    partitionsName(upstream, file),
    downstream ? partitionsName(downstream, file) : "None",
  ];
  if (!through || !from || !to)
    return [refuse(setting, `which partitions of ${key} it reads cannot be known from source`)];
  return [pyCall(`${through}.parents`, [downstream ? `${current("partition_key")}()` : "None", from, to])];
}
