/** The `dagster_*` libraries. They follow naming conventions, so most are recognised by pattern. */
import type { Call } from "../../python/call";
import { PyList } from "../../python/containers";
import { type Member, nativeClass, once } from "../../python/library";
import { Instance, type Native, type Value } from "../../python/values";
import { Args } from "../api/args";
import { assetWithoutBody } from "../api/assets";
import type { AssetsDefinition } from "../api/assetsDefinition";
import { definitionsOf } from "../api/definitions";
import { freshnessChecks } from "../api/freshness";
import { decorated } from "../api/functions";
import { assetJob } from "../api/jobs";
import { api, decorator, markerClass } from "../api/objects";
import { nameFrom, opaqueOp, opDefinition } from "../api/ops";
import { HookObject } from "../api/policies";
import { failureSensor, librarySensor } from "../api/sensors";
import { Spec, type SpecDraft } from "../api/specs";
import type { Origin } from "../model";
import { dbtApi } from "./dbt";
import { integrationAssets, integrationOf, opaqueSpec } from "./opaque";
import { translate, translatorClass } from "./translators";

const dbt = once(dbtApi);

/** With whatever the call's translator says of all the assets alike. */
function translatedSpec(args: Args, integration: string, name: string, origin: Origin): SpecDraft {
  const { runtime } = args;
  const translator = args.entries().find(([parameter]) => parameter.endsWith("translator"))?.[1];
  const properties = runtime.unknown(`it depends on each of ${integration}'s assets`);
  return translate(runtime, translator, { spec: opaqueSpec(args, integration, name, origin), properties });
}

function group(
  args: Args,
  integration: string,
  name = `${integration}_assets`,
  origin = args.origin,
): AssetsDefinition {
  return integrationAssets(args, integration, name, origin, [translatedSpec(args, integration, name, origin)]);
}

function libraryOp(args: Args, integration: string, name: string): Value {
  const fn = args.runtime.unknown(`its body is ${integration}'s`);
  return opDefinition(args, opaqueOp(name, fn, args.origin));
}

/** An op that a library exports ready-made. It has no place in the project until the project uses it. */
function readyMadeOp(name: string, integration: string): Value {
  const op = (call: Call): Value => libraryOp(new Args(name, call), integration, name);
  const cls = nativeClass(`dagster.${name}`, Instance, {
    methods: {
      __call__: (_, call) => call.runtime.invoke(op(call), call),
      __getattr__: (_, call) => call.runtime.getAttribute(op(call), call.text(0)),
    },
  });
  return new Instance(cls, undefined);
}

/** Dagster+'s hourly import of Snowflake costs. */
function snowflakeInsights(args: Args): Value {
  const { runtime } = args;
  const dagster = (name: string, kwargs: Record<string, Value>): Value =>
    runtime.call(runtime.importMember("dagster", name), [], new Map(Object.entries(kwargs)));
  const lag = args.numberOrUnknown("partition_end_offset_hrs") ?? 1;
  const hourly = dagster("HourlyPartitionsDefinition", {
    start_date: args.get("start_date") ?? null,
    end_offset: typeof lag === "number" ? -Math.abs(lag) : lag,
  });
  const partitioned = Args.of(
    args.api,
    runtime,
    [
      ["partitions_def", hourly],
      ["group_name", args.get("group_name") ?? null],
    ],
    args.call.span,
  );
  const name = args.text("name") ?? "poll_snowflake_query_history_hour";
  const job = assetJob(partitioned, args.text("job_name") ?? "snowflake_insights_import", { op: "keys", keys: [name] });
  const result = new Instance(markerClass("SnowflakeInsightsDefinitions"), args.call);
  result.attributes.set("assets", new PyList([assetWithoutBody(partitioned, "dagster_cloud", name, "integration")]));
  const isBatched = (args.get("schedule_batch_size_hrs") ?? 1) !== 1;
  const schedule = isBatched
    ? runtime.unknown("batched Insights schedules are not modelled")
    : dagster("build_schedule_from_partitioned_job", { job, minute_of_hour: 59 });
  result.attributes.set("schedule", schedule);
  return result;
}

/** Airlift only adds metadata to the assets that it is given, by DAG or by task. */
function mappedAssets(args: Args): Value {
  const mappings = args.dict(args.oneOf("task_mappings", "dag_mappings", "dag_id"), "the assets");
  const assets = [...mappings.values()].flatMap((each) => args.itemsOf(each, "the assets"));
  return new PyList(assets.map(({ value }) => value)).doubting(args.gaps[0]?.why);
}

type Make = (name: string, integration: string) => Member;

/** A function of the library, by what it makes. */
const making =
  (make: (args: Args, integration: string) => Value, parameters = ""): Make =>
  (name, integration): Native =>
    api(name, parameters, (args) => make(args, integration));

/** The first pattern that fits a name decides what it is. */
const CONVENTIONS: readonly (readonly [RegExp, Make])[] = [
  [/^Dagster\w+Translator$/, () => translatorClass()],
  [/^link_code_references_to_git\w*$/, making((args) => args.get("assets_defs") ?? null, "assets_defs")],
  [/^create_snowflake_insights_asset_and_schedule$/, making(snowflakeInsights, "start_date name group_name job_name")],
  [
    /^build_anomaly_detection_freshness_checks$/,
    making((args) => {
      const why = args.runtime.unknown("Dagster+ learns it from the asset's history");
      return freshnessChecks(args, { kind: "unknown", why }, "anomaly_detection_freshness_check");
    }),
  ],
  [/^assets_with_(dag|task)_mappings$/, making(mappedAssets, "dag_id task_mappings")],
  [/^make_\w+_on_run_failure_sensor$/, (name) => failureSensor(name, name.slice("make_".length, -"_sensor".length))],
  [/^build_airflow_polling_sensor$/, (name) => librarySensor(name, "airflow_dag_status_sensor")],
  [
    /^\w+_on_(failure|success)$/,
    making((args, integration) => {
      const on = args.api.endsWith("failure") ? "failure" : "success";
      return new HookObject({ on, fn: args.runtime.unknown(`its body is ${integration}'s`), origin: args.origin });
    }),
  ],
  [
    /^define_\w+_asset$/,
    making((args, integration) => assetWithoutBody(args, integration, nameFrom(args, "")), "name"),
  ],
  [
    /^(create|define)_\w+_op$/,
    making((args, integration) => libraryOp(args, integration, nameFrom(args, args.api)), "name"),
  ],
  [/_op$/, readyMadeOp],
  [
    /^(load|build)_\w+_specs$/,
    making(
      (args, integration) =>
        new PyList([new Spec(translatedSpec(args, integration, `${integration}_assets`, args.origin))]),
    ),
  ],
  [/^load_assets_from_\w+_(instance|project|job)$|^build_\w+_asset_definition$/, making(group)],
  [/^build_\w+_assets(_definitions)?$/, making((args, integration) => new PyList([group(args, integration)]))],
  [/^build_defs_from_\w+$/, making((args, integration) => definitionsOf(args, [group(args, integration)]))],
  [
    /^(dbt_cloud|sling|dlt|fivetran|airbyte|looker|tableau|sigma|census)_assets$/,
    (api, integration) =>
      decorator(api, "", (args, fn) => {
        const { name, origin } = decorated(args, fn);
        return group(args, integration, nameFrom(args, name), origin);
      }),
  ],
];

export function integrationMember(module: string, name: string): Member | undefined {
  const integration = module.startsWith("dagstermill") ? "dagstermill" : integrationOf(module);
  if (integration === "dbt" && Object.hasOwn(dbt(), name)) return dbt()[name];
  return CONVENTIONS.find(([pattern]) => pattern.test(name))?.[1](name, integration);
}
