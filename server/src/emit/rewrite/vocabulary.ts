/** What each of Dagster's names becomes. A name that is not here is unfinished wherever it is used. */
import { imported, support } from "../code/symbols";
import { TRIGGER_NAMES } from "../triggers/index";
import type { Replacement } from "../triggers/types";

export interface Word {
  readonly code: string;
  /** The only keyword arguments that matter. The others are dropped, and so is all that they need. */
  readonly keeps?: readonly string[];
  /** A call with any other keyword argument is unfinished. */
  readonly accepts?: readonly string[];
  readonly renames?: Readonly<Record<string, string>>;
  /** Its argument, or the type in its brackets, is enough. */
  readonly unwraps?: boolean;
  /** It means nothing outside annotations. */
  readonly isType?: boolean;
}

export function codeOf({ module, name, suffix = "" }: Replacement): string {
  return imported(module, name) + suffix;
}

/** `"Old:New"`, or just a name that stays. */
function from(module: string, names: string, rest: Omit<Word, "code"> = {}): [string, Word][] {
  return names.split(" ").map((entry) => {
    const [before = "", after = before] = entry.split(":");
    return [before, { code: support(module, after), ...rest }];
  });
}

function each(names: string, word: Word): [string, Word][] {
  return names.split(" ").map((name) => [name, word]);
}

const METADATA_KINDS = "text url path json md float int bool timestamp notebook";

function entries(): [string, Word][] {
  const any = imported("typing", "Any");
  const contexts =
    "OpExecutionContext AssetExecutionContext AssetCheckExecutionContext HookContext SensorEvaluationContext " +
    "ScheduleEvaluationContext MultiAssetSensorEvaluationContext RunStatusSensorContext RunFailureSensorContext";
  return [
    ...Array.from(TRIGGER_NAMES, ([name, replacement]): [string, Word] => [name, { code: codeOf(replacement) }]),
    ...each(contexts, { code: imported("airflow.sdk", "Context"), isType: true }),
    ...from("results", "Output MaterializeResult:Result ObserveResult:Result DynamicOutput:MappedResult"),
    ...from("results", "AssetCheckResult:CheckResult AssetCheckSeverity:Severity ExpectationResult:Expectation"),
    ...from("results", "AssetMaterialization:Event AssetObservation:Observation Failure DataVersion"),
    ...each(METADATA_KINDS.replace(/\w+/g, "MetadataValue.$&"), { code: "", unwraps: true }),
    ...each("Text Url Path Json Markdown Float Int Bool Timestamp".replace(/\w+/g, "$&MetadataValue"), {
      code: "",
      unwraps: true,
    }),
    ...each("MetadataValue.table MetadataValue.table_schema", { code: "", unwraps: true }),
    ...from("results", "TableSchema:table TableColumn:table TableRecord:table TableColumnConstraints:table"),
    ...from("keys", "AssetKey"),
    ...from("standins", "AssetSpec SourceAsset:AssetSpec", { keeps: ["key", "description", "metadata", "group_name"] }),
    ...from("standins", "define_asset_job:Job", { keeps: ["name"] }),
    ...from("config", "Config PermissiveConfig EnvVar RunConfig"),
    ...from("schemas", "Array:array Field Noneable Permissive config_from_files"),
    ["Shape", { code: "dict", unwraps: true }],
    ...each("String StringSource", { code: "str" }),
    ...each("Int IntSource", { code: "int" }),
    ...each("Bool BoolSource", { code: "bool" }),
    ["Float", { code: "float" }],
    ["List", { code: "list" }],
    ["Dict", { code: "dict" }],
    ["Any", { code: any }],
    ["Nothing", { code: "None", isType: true }],
    ["ResourceParam", { code: any, unwraps: true, isType: true }],
    ...from(
      "resources",
      "ConfigurableResource:Resource ConfigurableResourceFactory:Resource InitResourceContext:Setup ResourceDependency:Dependency",
    ),
    ...from("resource_functions", "resource io_manager:resource", { keeps: ["config_schema"] }),
    ...from("resource_functions", "make_values_resource:values_resource"),
    ["ResourceDefinition.hardcoded_resource", { code: "", unwraps: true }],
    ["ResourceDefinition.none_resource", { code: "type(None)", keeps: [] }],
    ["IOManagerDefinition.hardcoded_io_manager", { code: "", unwraps: true }],
    ...from("io_managers", "IOManager ConfigurableIOManager ConfigurableIOManagerFactory:IOManagerFactory"),
    ...from("io_managers", "UPathIOManager:PathIOManager InputContext:InputSlot OutputContext:OutputSlot"),
    ...from("io_managers", "FilesystemIOManager:FileStorage fs_io_manager:file_storage"),
    ...from("io_managers", "InMemoryIOManager:FileStorage mem_io_manager:file_storage"),
    ...from("partitions", "PartitionsDefinition:Partitions"),
    ...from("partitions", "StaticPartitionsDefinition:StaticPartitions", { renames: { partition_keys: "keys" } }),
    ...from("partitions", "DynamicPartitionsDefinition:DynamicPartitions"),
    ...from("partitions", "MultiPartitionsDefinition:MultiPartitions", { renames: { partitions_defs: "dimensions" } }),
    ...from(
      "cadences",
      "Hourly Daily Weekly Monthly TimeWindow".replace(/\w+/g, "$&PartitionsDefinition:$&Partitions"),
    ),
    ...from("helpers", "file_relative_path cached_method backoff exponential_delay_generator"),
    ...["check", "_check"].flatMap((module) =>
      from("helpers", "inst:instance_of not_none invariant".replace(/\S+/g, withPrefix(module))),
    ),
    ...from("helpers", "DEFAULT_DATE_FORMAT DEFAULT_HOURLY_FORMAT_WITHOUT_TIMEZONE"),
    ...from("helpers", "MULTIPARTITION_KEY_DELIMITER PARTITION_NAME_TAG"),
    ...from("instance", "EventRecordsFilter:EventFilter", { accepts: ["event_type", "asset_key", "asset_partitions"] }),
    ["DagsterEventType.ASSET_MATERIALIZATION", { code: `${support("instance", "EventType")}.ASSET_MATERIALIZATION` }],
    ...from("schemas", "hourly daily weekly monthly".replace(/\w+/g, "$&_partitioned_config:config_by_window"), {
      keeps: [],
    }),
    ...from(
      "schemas",
      "static_partitioned_config dynamic_partitioned_config partitioned_config".replace(/\w+/g, "$&:config_by_key"),
      { keeps: [] },
    ),
    ["__version__", { code: `${imported("airflow")}.__version__` }],
    ...from("standins", "Component Resolvable IAttachDifferentObjectToOpContext:AttachesObject"),
    ...from("config", "Model:Config"),
    ["get_dagster_logger", { code: imported("logging") + ".getLogger" }],
    ["DagsterLogManager", { code: imported("logging") + ".Logger", isType: true }],
  ];
}

function withPrefix(module: string): (entry: string) => string {
  return (entry) => `${module}.${entry.includes(":") ? entry : `${entry}:${entry}`}`;
}

/** Resources of Dagster's integrations that only build a client, by package. */
const CLIENTS: Readonly<Record<string, [module: string, names: string]>> = {
  dagster_aws: [
    "aws_resources",
    "S3Resource s3_resource S3PickleIOManager ConfigurablePickledObjectS3IOManager:S3PickleIOManager PickledObjectS3IOManager:S3Pickles",
  ],
  dagster_duckdb: ["duckdb_resource", "DuckDBResource"],
  dagster_duckdb_pandas: ["duckdb_tables", "DuckDBPandasIOManager"],
  dagster_gcp: [
    "gcp_resources",
    "BigQueryResource GCSResource GCSPickleIOManager PickledObjectGCSIOManager:GCSPickles",
  ],
  dagster_pyspark: ["spark_resource", "PySparkResource pyspark_resource"],
  dagster_ssh: ["ssh_resource", "SSHResource"],
  dagster_slack: ["slack_resource", "SlackResource"],
  dagster_snowflake: ["snowflake_resource", "SnowflakeResource"],
};

/** The template that holds the port of a client class. */
export function clientModuleOf(path: readonly string[]): string | undefined {
  return lookUp(path)?.attributes === 0 && /^[A-Z]/.test(path.at(-1) ?? "") ? CLIENTS[path[0] ?? ""]?.[0] : undefined;
}

let words: Map<string, Word> | undefined;

function wordNamed(library: string, name: string): Word | undefined {
  if (library === "dagster" || library === "dagster_shared") return (words ??= new Map(entries())).get(name);
  const client = CLIENTS[library];
  return client && new Map(from(...client)).get(name);
}

/** The word for a dotted name, and how many of its last parts are attributes of that word. */
export function lookUp(path: readonly string[]): { readonly word: Word; readonly attributes: number } | undefined {
  const [library = ""] = path;
  for (let end = path.length; end > 1; end--) {
    const owner = path[end - 2] ?? "";
    const word =
      wordNamed(library, `${owner}.${path[end - 1]}`) ??
      (/^[A-Z]/.test(owner) ? undefined : wordNamed(library, path[end - 1] ?? ""));
    if (word) return { word, attributes: path.length - end };
  }
  return undefined;
}

export function reasonFor(path: readonly string[]): string {
  const [library = ""] = path;
  const name = path
    .slice(1)
    .join(".")
    .replace(/^([a-z_]\w*\.)+/, "");
  return library === "dagster"
    ? `Dagster's ${name || "module"} is not translated`
    : `${library}${name && `.${name}`} is not translated`;
}
