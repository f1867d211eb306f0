/** Partition mappings. */
import type { Members } from "../../python/library";
import { Instance, Unknown, unwrap, type Value } from "../../python/values";
import type { Argument, Attached, PartitionMapping } from "../model";
import { type Args, unknownFor } from "./args";
import { markerClass, Options, optionsClass, optionsOf } from "./objects";
import { windowOffset } from "./timePartitions";

const WHAT = "the mapping";

/** Each class: its positional parameters, and the mapping that it is. */
const MAPPINGS: Readonly<Record<string, readonly [string, (args: Args) => PartitionMapping]>> = {
  IdentityPartitionMapping: ["", () => ({ kind: "identity" })],
  AllPartitionMapping: ["", () => ({ kind: "all" })],
  LastPartitionMapping: ["", () => ({ kind: "last" })],
  TimeWindowPartitionMapping: [
    "start_offset end_offset allow_nonexistent_upstream_partitions",
    (args) => ({
      kind: "time",
      startOffset: windowOffset(args, "start_offset", WHAT),
      endOffset: windowOffset(args, "end_offset", WHAT),
      allowMissing: args.flag("allow_nonexistent_upstream_partitions"),
    }),
  ],
  SpecificPartitionsPartitionMapping: [
    "partition_keys",
    (args) => ({ kind: "specific", keys: args.texts("partition_keys", WHAT) }),
  ],
  StaticPartitionMapping: ["downstream_partition_keys_by_upstream_partition_key", staticMapping],
  MultiToSingleDimensionPartitionMapping: [
    "partition_dimension_name",
    (args) => ({ kind: "dimension", dimension: args.text("partition_dimension_name", WHAT) }),
  ],
  MultiPartitionMapping: ["downstream_mappings_by_upstream_dimension", multiMapping],
};

function staticMapping(args: Args): PartitionMapping {
  const downstreamByUpstream = new Map<string, string[]>();
  for (const [upstream, argument] of args.dict("downstream_partition_keys_by_upstream_partition_key", WHAT)) {
    const isOne = typeof unwrap(argument.value) === "string";
    downstreamByUpstream.set(upstream, args.textsOf(isOne ? [argument] : args.itemsOf(argument, WHAT), WHAT));
  }
  return { kind: "static", downstreamByUpstream };
}

function multiMapping(args: Args): PartitionMapping {
  const byUpstream = new Map<string, { to: string; mapping: PartitionMapping }>();
  for (const [upstream, argument] of args.dict("downstream_mappings_by_upstream_dimension", WHAT)) {
    const dimension = optionsOf(argument.value, args, "DimensionPartitionMapping");
    if (!dimension) return { kind: "unknown", why: unknownFor(argument.value, argument.span) };
    const mapping = mappingFrom(dimension.argument("partition_mapping"));
    if (mapping.kind === "unknown") return mapping;
    byUpstream.set(upstream, { to: dimension.text("dimension_name", WHAT) ?? "", mapping });
  }
  return { kind: "multi", byUpstream };
}

const valuesByMapping = new WeakMap<PartitionMapping, Value>();

/** The Python object that a mapping came from. */
export function mappingValue(mapping: PartitionMapping | undefined): Value {
  return mapping ? (valuesByMapping.get(mapping) ?? null) : null;
}

function mappingFrom({ value, span }: Argument): PartitionMapping {
  if (value instanceof Instance) {
    return { kind: "unknown", why: new Unknown(`${value.cls.name} maps partitions with code of its own`, span) };
  }
  if (!(value instanceof Options)) return { kind: "unknown", why: unknownFor(value, span) };
  const args = value.args.reread();
  const mapping = MAPPINGS[value.cls.name]?.[1](args);
  const why = args.gaps[0]?.why;
  return mapping && !why ? mapping : { kind: "unknown", why: why ?? unknownFor(value, span) };
}

export function attachedMapping(argument: Argument | undefined): Attached<PartitionMapping> | undefined {
  if (!argument || argument.value === null) return undefined;
  const value = mappingFrom(argument);
  valuesByMapping.set(value, argument.value);
  return { value, span: argument.span };
}

export function mappingsApi(): Members {
  const base = markerClass("PartitionMapping");
  const classes = Object.entries(MAPPINGS).map(([name, [parameters]]) => [
    name,
    optionsClass(name, parameters, { bases: [base] }),
  ]);
  return {
    ...Object.fromEntries(classes),
    PartitionMapping: base,
    DimensionPartitionMapping: optionsClass("DimensionPartitionMapping", "dimension_name partition_mapping"),
  };
}
