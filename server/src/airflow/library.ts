/** What the evaluator knows of Airflow. A name is found by itself, since each release has moved most of them. */
import type { Call } from "../python/call";
import type { Library, Member } from "../python/library";
import { awareDatetime, daysAgo } from "./objects/dates";
import { aliasClass, assetAllClass, assetAnyClass, assetClass, datasetClass } from "./objects/assets";
import { dagClass, groupClass } from "./objects/dags";
import { assetDecorator, dagDecorator, groupDecorator, roleDecorator, taskDecorator } from "./objects/decorators";
import { chain, chainLinear, crossDownstream, label } from "./objects/edges";
import { operatorClass, resultClass } from "./objects/operators";
import { recordedClass } from "./objects/recorded";

const NAMES: Readonly<Record<string, () => Member>> = {
  DAG: dagClass,
  TaskGroup: groupClass,
  XComArg: resultClass,
  Asset: assetClass,
  Model: assetClass,
  Dataset: datasetClass,
  AssetAlias: aliasClass,
  DatasetAlias: aliasClass,
  AssetAny: assetAnyClass,
  DatasetAny: assetAnyClass,
  AssetAll: assetAllClass,
  DatasetAll: assetAllClass,
  Label: () => label,
  chain: () => chain,
  chain_linear: () => chainLinear,
  cross_downstream: () => crossDownstream,
  days_ago: () => daysAgo,
  apply_defaults: () => (call: Call) => call.arg(0),
};

/** These share their names with submodules, such as `airflow.models.dag`, so only some modules have them. */
const DECORATORS: Readonly<Record<string, () => Member>> = {
  dag: () => dagDecorator,
  task: taskDecorator,
  task_group: () => groupDecorator,
  asset: assetDecorator,
  setup: () => roleDecorator("setup"),
  teardown: () => roleDecorator("teardown"),
};

const HAS_DECORATORS = /^airflow\.(sdk|.*decorators(\.task_group)?|.*\.dag|providers\.common\.compat\.sdk)$/;
/** Providers have classes of their own named `Dataset` and `Label`. */
const IS_CORE = /^airflow(?:$|\.(?!providers\.)|\.providers\.common\.compat\.(?:sdk|assets)$)/;
const IS_PROVIDER = /airflow|provider|^(?:astro|astronomer|cosmos)(?:\.|$)/;
const IS_OPERATOR = /^[A-Z]\w*(?:Operator|Sensor|TaskMarker)(?:Async)?$/;

function member(module: string, name: string): Member | undefined {
  if (IS_OPERATOR.test(name)) return IS_PROVIDER.test(module) ? operatorClass(name) : undefined;
  if (!IS_CORE.test(module)) return undefined;
  if (name === "datetime" && module.endsWith(".timezone")) return awareDatetime;
  if (Object.hasOwn(NAMES, name)) return NAMES[name]?.();
  if (Object.hasOwn(DECORATORS, name)) return HAS_DECORATORS.test(module) ? DECORATORS[name]?.() : undefined;
  return recordedClass(name);
}

export const airflowLibraries: readonly Library[] = [{ modules: { airflow: () => ({}) }, fallback: member }];
