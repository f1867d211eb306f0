/** One step as a task: its decorators, and how each of its function's parameters is filled. */
import type { OpInput, Parameter } from "../../dagster/model";
import { FunctionValue, Instance, libraryName, Unknown } from "../../python/values";
import { current, imported, support } from "../code/symbols";
import type { FunctionSource } from "../project/sources";
import { type Keywords, pyCall, pyList, pyListOrNothing, pyLiteral, pyString } from "../python/literals";
import { lacksOfResources } from "../rewrite/clients";
import type { Issue } from "../rewrite/surroundings";
import { partitionsName } from "../triggers/index";
import { type Given, runConfigArgument, scheduleOf, supplier } from "./bindings";
import type { TaskFunction } from "./functions";
import { bodyMentions, inputCode, requireCode, sourceCode, type StepSetting, unconnectedCode } from "./inputs";
import { isGated, isOptional, outlastsSkips, outputsRead } from "./nodes";
import { outputCodes } from "./outputs";
import { configClassOf } from "./params";
import { taskArguments } from "./taskArguments";
import { inputTypeCode } from "./typeCode";

interface StepPlace {
  /** Absent for a step that is fused into another, and so is no task. */
  readonly task?: Keywords;
  /** A decorator above `@task`. */
  readonly above?: string;
  /** The functions of the steps that run first, in the same task. */
  readonly fused: readonly string[];
  /** Statements that come first. */
  readonly lead: readonly string[];
  readonly params: string | undefined;
}

export function stepFunction(setting: StepSetting, place: StepPlace): TaskFunction {
  const { draft, node, report } = setting;
  const source = draft.find(node.op.fn, node.op, report);
  if (!place.task && node.hooks.length > 0) {
    report.block(node.op.origin.name, "an asset with hooks cannot be fused into another task");
  }
  report.issues.push(...lackingInResources(setting));
  const lead = [...place.lead];
  const values = resourceValues(node.op.parameters);
  for (const { name, role } of node.op.parameters) if (role === "config") values.set(name, configCode(setting, source));
  for (const input of node.op.inputs) {
    const flow = node.inputs.get(input.name);
    const outputs = flow ? outputsRead(flow) : [];
    if (input.carriesValue) values.set(input.name, checkedInputCode(input, source, setting));
    else if (outputs.some(isOptional) || (outputs.length > 0 && outlastsSkips(node)))
      lead.push(requireCode(outputs.map((each) => (each.collects ? (each.node.mappedOver ?? each) : each))));
  }
  const task = place.task && { ...place.task, ...taskArguments(setting) };
  const step = stepDecorator(setting, place, source);
  return draft.define({
    wantedName: node.id,
    source,
    parameters: node.op.parameters,
    values,
    lead,
    report,
    decorators: (name) => {
      if (!task) return [step];
      const call = pyCall(imported("airflow.sdk", "task"), [], {
        task_id: name === node.id ? undefined : pyString(node.id),
        ...task,
      });
      return [...(place.above ? [place.above] : []), call.replace(/\(\)$/, ""), step];
    },
  });
}

function checkedInputCode(input: OpInput, source: FunctionSource | undefined, setting: StepSetting): string {
  const type = inputTypeCode(input.name, setting);
  const flow = setting.node.inputs.get(input.name);
  const value = flow ? inputCode(input, flow, setting, type) : unconnectedCode(input, source, setting, type);
  return type ? pyCall(support("type_checks", "checked"), [value, type]) : value;
}

/** The code is left as it is, since another DAG may bind another resource. */
function lackingInResources({ node, resources }: StepSetting): Issue[] {
  const { fn } = node.op;
  if (fn instanceof Unknown || fn.node.kind === "Lambda" || !bodyMentions(node, /\.resources\./)) return [];
  return lacksOfResources(fn.node, (key) => {
    const value = resources.get(key)?.value;
    const cls = value instanceof Instance ? value.cls : value instanceof Unknown ? value.origin?.callee : undefined;
    return libraryName(cls)?.split(".");
  });
}

function configCode({ draft, node, report }: StepSetting, source: FunctionSource | undefined): string {
  const cls = configClassOf(node);
  if (cls) report.subjects.push({ value: cls, span: node.op.origin.name });
  const named = cls?.definition && draft.definition(cls.definition.node);
  if (named) return pyCall(support("config", "read_config"), [named]);
  // A class that a factory defines can only be had from the function that the factory made.
  return cls && source
    ? pyCall(support("schemas", "config_of"), [draft.expressionFor(source)])
    : `${support("schemas", "config_values")}()`;
}

function stepDecorator(setting: StepSetting, place: StepPlace, source: FunctionSource | undefined): string {
  const { draft, file, dag, node, report, uses } = setting;
  const { op } = node;
  const outputs = outputCodes(setting);
  const checks = Array.from(node.checks.values(), ({ asset, name, blocking }) =>
    pyCall(support("current", "Check"), [file.asset(file.analysis.plan.airflowAsset(asset)), pyString(name)], {
      blocking: blocking ? "True" : undefined,
    }),
  );
  const parameters = op.parameters.filter(({ role }) => role === "resource").map(({ name }) => name);
  const requires = op.resourceKeys.filter(
    (key) => !parameters.includes(key) && !setting.resources.get(key)?.isIoManager && key !== "io_manager",
  );
  for (const key of [...parameters, ...requires]) uses.add(key);
  const isDefault = outputs.join() === `${support("current", "Out")}()` && checks.length === 0;
  const resources = setting.resources.argument(draft, uses, op.origin.name, report);
  return pyCall(support("steps", "step"), isDefault ? [] : outputs, {
    name: node.name === node.id && place.task ? undefined : pyString(node.name),
    definition: op.name === node.name.split(".").at(-1) ? undefined : pyString(op.name),
    job_name: dag.job && dag.job.name !== dag.id ? pyString(dag.job.name) : undefined,
    checks: pyListOrNothing(checks),
    gated: place.task && isGated(node) ? "True" : undefined,
    partitions: partitionsCode(setting),
    mapped_over: node.mappedOver && sourceCode(node.mappedOver),
    fused: place.fused.length > 0 ? `lambda: ${pyList(place.fused)}` : undefined,
    resources,
    requires: requires.length > 0 ? pyLiteral(requires) : undefined,
    run_configs: runConfigArgument(draft, dag, report),
    params: place.params,
    tags: tagsCode(setting),
    ...configArguments(setting, source),
  });
}

/** The tags that Dagster would give the run, if any code may look at them. */
function tagsCode({ draft, dag }: StepSetting): string | undefined {
  const tags = [...(dag.job?.tags ?? []), ...(scheduleOf(dag)?.tags ?? [])];
  const isRead = tags.length > 0 && draft.sources.modules.mentions(/run\.tags|run_tags|get_tag|get_run_by_id/);
  return isRead ? pyLiteral(Object.fromEntries(tags)) : undefined;
}

function partitionsCode({ file, dag, node, assets, report }: StepSetting): string | undefined {
  const ofJob = dag.job?.graph && dag.keys.kind !== "none" ? dag.job.partitions : undefined;
  const partitions = assets.find((asset) => asset.partitions)?.partitions?.value ?? ofJob;
  if (!partitions) return undefined;
  const known = partitionsName(partitions, file);
  if (!known && bodyMentions(node, /time_window|keys_by_dimension|partitions_def/)) {
    report.block(partitions.origin.call, "the partitions cannot be read from source");
  }
  return known ?? `${support("partitions", "Partitions")}()`;
}

function configArguments({ draft, node, report }: StepSetting, source: FunctionSource | undefined): Keywords {
  const { config, configSpan, origin, name } = node.op;
  const schema = origin.arguments.get("config_schema");
  const cls = configClassOf(node)?.definition?.node;
  const code = (given: Given, what: string): string | undefined => {
    const supplied = supplier(draft, { ...given, callers: origin.callers }, `${name}_${what}`, report);
    if (!supplied) report.block(given.span ?? origin.name, `its ${what} cannot be read from source`);
    return supplied;
  };
  if (config instanceof FunctionValue) report.block(origin.name, "config that a function computes is not translated");
  if (node.configuredBy) report.block(node.configuredBy.origin.name, "the config of a graph is not translated");
  const ownClass = cls && bodyMentions(node, /\bop_config\b/) ? draft.definition(cls) : undefined;
  return {
    config_schema: schema && source?.how !== "product" ? code(schema, "schema") : ownClass && `lambda: ${ownClass}`,
    config: config === undefined ? undefined : code({ value: config, span: configSpan }, "config"),
  };
}

export function resourceValues(parameters: readonly Parameter[]): Map<string, string> {
  const names = parameters.filter(({ role }) => role === "resource").map(({ name }) => name);
  return new Map(names.map((name) => [name, pyCall(current("resource"), [pyString(name)])]));
}
