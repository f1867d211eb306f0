/** Sensors of every type. */
import { PyList } from "../../python/containers";
import { type Members, once } from "../../python/library";
import { type ClassValue, type Native, type Value } from "../../python/values";
import type { Argument, Attached, Condition, Sensor } from "../model";
import type { Selection } from "../selection/selection";
import type { Args } from "./args";
import { AssetsDefinition } from "./assetsDefinition";
import { attachedCondition } from "./conditions";
import { memberOf, statusValue } from "./enums";
import { decorated, functionIn, partialIn, triggerParameters } from "./functions";
import { keyOf } from "./keys";
import { api, as, dagsterClass, decorator, Definition, type Draft, optionsClass, optionsOf } from "./objects";
import { nameFrom } from "./ops";
import { isRunning } from "./schedules";
import { selectionOf } from "./selections";
import { jobFrom, targetName, type Targets, targetsOf } from "./targets";
import { integerOf } from "./timePartitions";

export interface SensorDraft extends Draft, Targets, Omit<Sensor, "jobs" | "monitoredAssets" | "value"> {
  readonly monitored?: Selection;
  /** What an automation sensor evaluates for those of its assets that have no condition. */
  readonly defaultCondition?: Attached<Condition>;
  /** An asset sensor's key, which need not be in its location. */
  readonly monitoredKeys?: readonly string[];
}

export class SensorDefinition extends Definition<SensorDraft> {
  get cls(): ClassValue {
    return classes().get(this.draft.type) ?? sensorClass();
  }
}

type Details = Partial<SensorDraft> & Pick<SensorDraft, "type">;

/** `fn` is undefined for a sensor whose body is Dagster's or an integration's own. */
function sensor(args: Args, fn: Value | undefined, details: Details, defaultName = ""): SensorDefinition {
  const source = fn === undefined ? undefined : decorated(args, fn);
  const name = nameFrom(args, source?.name ?? defaultName);
  return new SensorDefinition({
    ...args.labels(),
    ...(details.type.startsWith("AUTO") ? { targets: [], targetAssets: [] } : targetsOf(args, name)),
    name,
    fn: functionIn(source?.fn),
    partial: partialIn(fn),
    parameters: triggerParameters(source),
    intervalSeconds: integerOf(args, "minimum_interval_seconds", "the interval") ?? 30,
    running: isRunning(args),
    origin: source?.origin ?? args.origin,
    gaps: args.gaps,
    ...details,
  });
}

function assetDetails(args: Args): Details {
  const key = keyOf(args.argument("asset_key"));
  if (key.unknown) return { type: "ASSET", monitored: { op: "unknown", why: key.unknown } };
  return { type: "ASSET", monitoredKeys: [key.text] };
}

function multiAssetDetails(args: Args): Details {
  const monitored = selectionOf(args, args.argument(args.oneOf("monitored_assets", "asset_keys")));
  return monitored.op === "keys"
    ? { type: "MULTI_ASSET", monitoredKeys: monitored.keys }
    : { type: "MULTI_ASSET", monitored };
}

/** A job, or a `JobSelector`. The name of a whole repository or location cannot be listed as jobs. */
function monitoredJobName(args: Args, item: Argument): string | undefined {
  const job = jobFrom(args, item);
  if (job) return job.draft.name;
  const selector = optionsOf(item.value, args, "JobSelector", "RepositorySelector", "CodeLocationSelector");
  if (!selector) args.gap("the monitored jobs", item);
  return selector?.text("job_name", "the monitored jobs");
}

function runStatusDetails(args: Args, status = memberOf(args, "run_status", "the run status") ?? "UNKNOWN"): Details {
  const names = args
    .items(args.oneOf("monitored_jobs", "job_selection"), "the monitored jobs")
    .map((item) => monitoredJobName(args, item));
  const jobs = names.length > 0 && names.every((name) => name !== undefined) ? names : undefined;
  return { type: "RUN_STATUS", monitoredRuns: { status, jobs } };
}

function automationSensor(name: string): Native {
  return api(name, "name asset_selection", (args) => {
    const type = args.flag("use_user_code_server") ? "AUTOMATION" : "AUTO_MATERIALIZE";
    return sensor(args, undefined, {
      type,
      monitored: selectionOf(args, args.argument(args.oneOf("target", "asset_selection"))),
      defaultCondition: attachedCondition(args, "default_condition"),
    });
  });
}

/** A run failure sensor that a library builds around its own function. */
export function failureSensor(name: string, defaultName: string): Native {
  return api(name, "", (args) => sensor(args, undefined, runStatusDetails(args, "FAILURE"), defaultName));
}

/** A plain sensor that a library builds around its own function. */
export function librarySensor(name: string, defaultName: string): Native {
  return api(name, "", (args) => sensor(args, undefined, { type: "STANDARD" }, defaultName));
}

const sensorClass = once((): ClassValue =>
  dagsterClass("SensorDefinition", SensorDefinition, {
    construct: api("SensorDefinition", "name", (args) => sensor(args, args.get("evaluation_fn"), { type: "STANDARD" })),
    properties: {
      name: ({ draft }) => draft.name,
      __name__: ({ draft }) => draft.name,
      job: ({ draft }) => draft.targets[0] ?? null,
      jobs: ({ draft }) => new PyList([...draft.targets]),
      job_name: ({ draft }) => targetName(draft.targets[0]) ?? null,
      default_status: ({ draft }, { runtime }) => statusValue(runtime, "DefaultSensorStatus", draft.running),
      description: ({ draft }) => draft.description ?? null,
      minimum_interval_seconds: ({ draft }) => draft.intervalSeconds,
    },
  }),
);

/** By sensor type. */
const classes = once((): Map<string, ClassValue> => {
  const subclass = (name: string, construct: Native): ClassValue =>
    dagsterClass(name, SensorDefinition, { bases: [sensorClass()], construct });
  const withFunction = (name: string, parameters: string, details: (args: Args) => Details): ClassValue => {
    const fn = (args: Args): Value | undefined =>
      args.get(args.oneOf("asset_materialization_fn", "run_status_sensor_fn"));
    return subclass(
      name,
      api(name, parameters, (args) => sensor(args, fn(args), details(args))),
    );
  };
  const automation = subclass(
    "AutomationConditionSensorDefinition",
    automationSensor("AutomationConditionSensorDefinition"),
  );
  return new Map([
    ["ASSET", withFunction("AssetSensorDefinition", "name asset_key job_name asset_materialization_fn", assetDetails)],
    [
      "MULTI_ASSET",
      withFunction(
        "MultiAssetSensorDefinition",
        "name monitored_assets job_name asset_materialization_fn",
        multiAssetDetails,
      ),
    ],
    [
      "RUN_STATUS",
      withFunction("RunStatusSensorDefinition", "name run_status run_status_sensor_fn", (args) =>
        runStatusDetails(args),
      ),
    ],
    ["AUTO_MATERIALIZE", automation],
    ["AUTOMATION", automation],
  ]);
});

export function sensorsApi(): Members {
  const sensorDecorator = (name: string, parameters: string, details: (args: Args) => Details): Native =>
    decorator(name, parameters, (args, fn) => sensor(args, fn, details(args)));
  const runParameters = "name minimum_interval_seconds description monitored_jobs";
  return {
    ...Object.fromEntries(Array.from(classes().values(), (cls) => [cls.name, cls])),
    SensorDefinition: sensorClass(),
    AutoMaterializeSensorDefinition: automationSensor("AutoMaterializeSensorDefinition"),
    sensor: sensorDecorator("sensor", "fn job_name", () => ({ type: "STANDARD" })),
    asset_sensor: sensorDecorator("asset_sensor", "asset_key", assetDetails),
    multi_asset_sensor: sensorDecorator("multi_asset_sensor", "monitored_assets", multiAssetDetails),
    run_status_sensor: sensorDecorator("run_status_sensor", `run_status ${runParameters}`, (args) =>
      runStatusDetails(args),
    ),
    run_failure_sensor: sensorDecorator("run_failure_sensor", `fn ${runParameters}`, (args) =>
      runStatusDetails(args, "FAILURE"),
    ),
    freshness_policy_sensor: sensorDecorator("freshness_policy_sensor", "monitored", () => ({
      type: "FRESHNESS_POLICY",
    })),
    make_email_on_run_failure_sensor: failureSensor("make_email_on_run_failure_sensor", "email_on_run_failure"),
    build_sensor_for_freshness_checks: api("build_sensor_for_freshness_checks", "", (args) => {
      const checks = args
        .items("freshness_checks")
        .flatMap(({ value }) => as(AssetsDefinition, value)?.draft.checks ?? []);
      const monitoredKeys = [...new Set(checks.map((check) => check.asset.text))];
      return sensor(args, undefined, { type: "STANDARD", monitoredKeys }, "freshness_checks_sensor");
    }),
    JobSelector: optionsClass("JobSelector", "location_name repository_name job_name"),
    RepositorySelector: optionsClass("RepositorySelector", "location_name repository_name"),
    CodeLocationSelector: optionsClass("CodeLocationSelector", "location_name"),
  };
}
