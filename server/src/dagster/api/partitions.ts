/** Partitions definitions, and the partitioned configs that imply one. */
import { PyList } from "../../python/containers";
import { type ClassSpec, type Members, once } from "../../python/library";
import { type ClassValue, type Native, Unknown, type Value } from "../../python/values";
import type { Argument, Attached, Origin, Partitions } from "../model";
import { fingerprintOf } from "../partitions";
import { type Args, unknownFor } from "./args";
import {
  api,
  as,
  dagsterClass,
  DagsterObject,
  decorator,
  dictOf,
  listOf,
  type Method,
  method,
  optionsClass,
} from "./objects";
import { CADENCES, timePartitions, timeWindowSpec, windowKeys } from "./timePartitions";

export class PartitionsObject extends DagsterObject {
  constructor(
    readonly cls: ClassValue,
    readonly partitions: Partitions,
  ) {
    super();
    valuesByPartitions.set(partitions, this);
  }

  override hashKey(): string {
    return fingerprintOf(this.partitions);
  }
}

const valuesByPartitions = new WeakMap<Partitions, Value>();

/** The Python object that these partitions came from. */
export function partitionsValue(partitions: Partitions | undefined): Value {
  return partitions ? (valuesByPartitions.get(partitions) ?? null) : null;
}

function partitionsOf({ value, span }: Argument, origin: Origin): Partitions {
  const partitions = as(PartitionsObject, value)?.partitions ?? {
    kind: "unknown",
    why: unknownFor(value, span),
    origin,
  };
  valuesByPartitions.set(partitions, value);
  return partitions;
}

export function attachedPartitions(args: Args, name = "partitions_def"): Attached<Partitions> | undefined {
  if (args.get(name) === undefined) return undefined;
  return { value: partitionsOf(args.argument(name), args.origin), span: args.span(name) };
}

/** Unknown if any argument that `read` looked at is. */
function orUnknown(args: Args, read: (args: Args) => Partitions | Unknown): Partitions {
  const partitions = read(args);
  const result = args.gaps[0]?.why ?? partitions;
  return result instanceof Unknown ? { kind: "unknown", why: result, origin: args.origin } : result;
}

function staticPartitions(args: Args): Partitions {
  return { kind: "static", keys: args.texts("partition_keys", "the partition keys"), origin: args.origin };
}

function dynamicPartitions(args: Args): Partitions | Unknown {
  const name = args.textOrUnknown("name") ?? new Unknown("a function computes their keys at run time", args.call.span);
  return name instanceof Unknown ? name : { kind: "dynamic", name, origin: args.origin };
}

function multiPartitions(args: Args): Partitions {
  const { origin } = args;
  const dimensions = [...args.dict("partitions_defs", "the dimensions")]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([name, argument]): [string, Partitions] => [name, partitionsOf(argument, origin)]);
  return { kind: "multi", dimensions: new Map(dimensions), origin };
}

function keysOf(partitions: Partitions, args: Args): readonly string[] | Unknown {
  switch (partitions.kind) {
    case "static":
      return partitions.keys;
    case "time":
      return windowKeys(partitions, args);
    case "dynamic":
      return args.runtime.unknown(
        `the keys of the dynamic partitions "${partitions.name}" are kept in Dagster's database`,
      );
    case "unknown":
      return partitions.why;
    case "multi": {
      const [first = [], second = []] = Array.from(partitions.dimensions.values(), (each) => keysOf(each, args));
      if (first instanceof Unknown) return first;
      if (second instanceof Unknown) return second;
      args.runtime.checkSize(first.length * second.length);
      return first.flatMap((left) => second.map((right) => `${left}|${right}`));
    }
  }
}

function fromKeys(name: string, pick: (keys: readonly string[]) => Value): Method<PartitionsObject> {
  return method(`PartitionsDefinition.${name}`, "current_time", (self: PartitionsObject, args) => {
    const keys = keysOf(self.partitions, args);
    return keys instanceof Unknown ? keys : pick(keys);
  });
}

/** Dagster's digest of a definition, which projects put in the names of jobs. */
function uniqueIdentifier(partitions: Partitions, args: Args): Value {
  const { runtime } = args;
  const method = (target: Value, name: string, ...values: Value[]): Value =>
    runtime.call(runtime.getAttribute(target, name), values);
  const sha1 = (text: Value): Value =>
    method(method(runtime.importModule("hashlib"), "sha1", method(text, "encode")), "hexdigest");
  if (partitions.kind === "multi") {
    return sha1(runtime.repr(dictOf(partitions.dimensions, ([name, each]) => [name, uniqueIdentifier(each, args)])));
  }
  if (partitions.kind !== "time") {
    const keys = keysOf(partitions, args);
    return keys instanceof Unknown ? keys : sha1(method(runtime.importModule("json"), "dumps", new PyList([...keys])));
  }
  const { start, end, timezone, fmt, endOffset, cron, exclusions } = partitions;
  if (exclusions.length > 0) return runtime.unknown("the identifier of partitions with exclusions is not modelled");
  const seconds = (instant: number | undefined): string =>
    instant === undefined ? "None" : (instant / 1000).toFixed(1);
  const fields = `timezone='${timezone}', fmt='${fmt}', end_offset=${endOffset}, cron_schedule='${cron}'`;
  return sha1(`TimeWindowPartitionsDefinition(start=${seconds(start)}, end=${seconds(end)}, ${fields})`);
}

const baseClass = once((): ClassValue =>
  dagsterClass("PartitionsDefinition", PartitionsObject, {
    methods: {
      get_partition_keys: fromKeys("get_partition_keys", (keys) => new PyList([...keys])),
      get_first_partition_key: fromKeys("get_first_partition_key", (keys) => keys[0] ?? null),
      get_last_partition_key: fromKeys("get_last_partition_key", (keys) => keys.at(-1) ?? null),
      get_serializable_unique_identifier: method("PartitionsDefinition", "", (self, args) =>
        uniqueIdentifier(self.partitions, args),
      ),
      has_partition_key: method(
        "PartitionsDefinition.has_partition_key",
        "partition_key current_time",
        (self, args) => {
          const keys = keysOf(self.partitions, args);
          return keys instanceof Unknown ? keys : keys.includes(args.runtime.text(args.get("partition_key") ?? null));
        },
      ),
      get_num_partitions: fromKeys("get_num_partitions", (keys) => keys.length),
    },
  }),
);

type Reader = (args: Args) => Partitions | Unknown;
type Spec = ClassSpec<PartitionsObject>;

function partitionsClass(name: string, parameters: string, read: Reader, spec: Spec = {}): ClassValue {
  const cls: ClassValue = dagsterClass(name, PartitionsObject, {
    bases: [baseClass()],
    construct: api(name, parameters, (args) => new PartitionsObject(cls, orUnknown(args, read))),
    ...spec,
  });
  return cls;
}

const dimensionClass = once(() => optionsClass("PartitionDimensionDefinition", "name partitions_def"));

function multiSpec(): Spec {
  const dimensions = ({ partitions }: PartitionsObject): [string, Partitions][] => {
    if (partitions.kind === "unknown") throw partitions.why;
    return partitions.kind === "multi" ? [...partitions.dimensions] : [];
  };
  return {
    properties: {
      partition_dimension_names: (self) => listOf(dimensions(self), ([name]) => name),
      partitions_defs: (self, { runtime }) =>
        listOf(dimensions(self), ([name, each]) => runtime.call(dimensionClass(), [name, partitionsValue(each)])),
    },
    methods: {
      get_partitions_def_for_dimension: (self, call) =>
        partitionsValue(new Map(dimensions(self)).get(call.text(0, "dimension_name"))),
    },
  };
}

/** What `@daily_partitioned_config` and its kin make. */
class PartitionedConfig extends DagsterObject {
  constructor(
    readonly partitions: Partitions,
    readonly fn: Value,
  ) {
    super();
  }

  get cls(): ClassValue {
    return configClass();
  }
}

const configClass = once((): ClassValue =>
  dagsterClass("PartitionedConfig", PartitionedConfig, {
    construct: api("PartitionedConfig", "partitions_def run_config_for_partition_fn", (args) => {
      const fn = args.get(args.oneOf("run_config_for_partition_key_fn", "run_config_for_partition_fn")) ?? null;
      return new PartitionedConfig(partitionsOf(args.argument("partitions_def"), args.origin), fn);
    }),
    properties: { partitions_def: (self) => partitionsValue(self.partitions), decorated_fn: (self) => self.fn },
    methods: {
      __call__: (self, call) => call.runtime.invoke(self.fn, call),
      get_partition_keys: (self, call) =>
        call.runtime.invoke(call.runtime.getAttribute(partitionsValue(self.partitions), "get_partition_keys"), call),
    },
  }),
);

/** A job's partitions: its `partitions_def`, or those of a partitioned config. */
export function jobPartitions(args: Args): Partitions | undefined {
  return attachedPartitions(args)?.value ?? as(PartitionedConfig, args.get("config"))?.partitions;
}

function configDecorator(name: string, parameters: string, cls: ClassValue, read: Reader): Native {
  return decorator(name, parameters, (args, fn) => {
    return new PartitionedConfig(new PartitionsObject(cls, orUnknown(args, read)).partitions, fn);
  });
}

export function partitionsApi(): Members {
  const timeWindow = partitionsClass(
    "TimeWindowPartitionsDefinition",
    "start fmt end schedule_type timezone end_offset minute_offset hour_offset day_offset cron_schedule exclusions",
    (args) => timePartitions(args, undefined),
    timeWindowSpec(),
  );
  const fixed = partitionsClass("StaticPartitionsDefinition", "partition_keys", staticPartitions);
  const dynamic = partitionsClass("DynamicPartitionsDefinition", "partition_fn name", dynamicPartitions, {
    properties: { name: ({ partitions }) => partitions.origin.arguments.get("name")?.value ?? null },
  });
  const cadences = CADENCES.flatMap(({ name, offsets }) => {
    const read: Reader = (args) => timePartitions(args, name);
    const rest = `${offsets} timezone fmt end_offset`;
    const cls = partitionsClass(`${name}PartitionsDefinition`, `start_date end_date ${rest} exclusions`, read, {
      bases: [timeWindow],
    });
    const config = `${name.toLowerCase()}_partitioned_config`;
    return [
      [cls.name, cls],
      [config, configDecorator(config, `start_date ${rest} tags_for_partition_fn exclusions`, cls, read)],
    ];
  });
  return {
    ...Object.fromEntries(cadences),
    PartitionsDefinition: baseClass(),
    TimeWindowPartitionsDefinition: timeWindow,
    StaticPartitionsDefinition: fixed,
    DynamicPartitionsDefinition: dynamic,
    MultiPartitionsDefinition: partitionsClass(
      "MultiPartitionsDefinition",
      "partitions_defs",
      multiPartitions,
      multiSpec(),
    ),
    PartitionedConfig: configClass(),
    static_partitioned_config: configDecorator("static_partitioned_config", "partition_keys", fixed, staticPartitions),
    dynamic_partitioned_config: configDecorator(
      "dynamic_partitioned_config",
      "partition_fn",
      dynamic,
      dynamicPartitions,
    ),
    partitioned_config: decorator("partitioned_config", "partitions_def", (args, fn) => {
      return new PartitionedConfig(partitionsOf(args.argument("partitions_def"), args.origin), fn);
    }),
    DEFAULT_DATE_FORMAT: "%Y-%m-%d",
    DEFAULT_HOURLY_FORMAT_WITHOUT_TIMEZONE: "%Y-%m-%d-%H:%M",
  };
}
