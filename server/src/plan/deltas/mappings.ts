/** How the partitions of an asset map to those of its deps. */
import type { Asset, Dep, PartitionMapping } from "../../dagster/model";
import { mappingOf, timePartitionsOf } from "../../dagster/partitions";
import { firstWindow, lastWindow, parentWindows } from "../../time";
import { hasSameKeys, SAME_WINDOW } from "../mappers";
import { spellMapper } from "../spellTarget";
import type { Row } from "../types";
import { count, listOf } from "../words";
import { placesOf, type Note, type Scene } from "./note";

type Reading = Pick<Note, "class" | "isGrave"> & { readonly reads: string; readonly fate?: string };

const GENERATED = "No built-in Airflow mapper does that, so a trigger on it needs a generated one";

export function mappingNotes(row: Row, scene: Scene): Note[] {
  if (row.subject.kind !== "asset" || !row.subject.asset.computation) return [];
  const { asset } = row.subject;
  const notes: Note[] = [];
  for (const dep of asset.deps) {
    const isOnlyLineage = (): boolean => !dep.mapping && !asset.partitions && !isLoaded(asset, dep);
    const parent = scene.resolve(dep.key);
    if (!parent?.partitions || dep.key === asset.key || isOnlyLineage()) continue;
    const reading = readingOf(asset, dep, parent, scene.now);
    if (!reading) continue;
    const { reads, fate = fateInPlan(row, dep, scene), isGrave } = reading;
    const related = placesOf([dep.key], scene, "is the upstream");
    const span = dep.mapping?.span ?? dep.span;
    notes.push({ rule: "partition-mapping", class: reading.class, isGrave, text: `${reads}. ${fate}.`, span, related });
  }
  return notes;
}

function isLoaded({ computation }: Asset, { key }: Dep): boolean {
  if (!computation || computation.body.kind === "opaque") return false;
  const { body, inputs } = computation;
  const carriesValue = (name: string): boolean =>
    body.kind !== "op" || body.inputs.some((input) => input.name === name && input.carriesValue);
  return [...inputs].some(([name, input]) => input === key && carriesValue(name));
}

function fateInPlan({ facts }: Row, { key }: Dep, scene: Scene): string {
  const mappers = facts.runIn.flatMap(({ schedule }) =>
    schedule.kind === "keyed-assets" ? (schedule.mappers.get(scene.resolve(key)?.key ?? key) ?? []) : [],
  );
  const [mapper] = mappers;
  return mapper
    ? `Airflow maps no keys by itself, so its DAG uses ${spellMapper(mapper)}`
    : "Airflow maps no keys by itself, so the task works them out";
}

function readingOf(asset: Asset, dep: Dep, parent: Asset, now: number): Reading | undefined {
  const mapping = mappingOf(asset, dep, parent);
  const of = `of ${parent.key}`;
  switch (mapping.kind) {
    case "identity":
    case "unknown":
      return undefined;
    case "time":
      return timeReading(asset, parent, mapping, now);
    case "all":
      return {
        class: isLoaded(asset, dep) ? "NONE" : "JUDG",
        reads: `${asset.key} reads every partition ${of}`,
        fate: "Airflow has no notion of all partitions, so the task has to scan them",
      };
    case "last":
      return {
        class: "JUDG",
        reads: `${asset.key} reads the newest partition ${of}, whatever its own key`,
        fate: "The task looks that key up when it runs",
      };
    case "specific":
      return {
        class: "JUDG",
        isGrave: true,
        reads: `${asset.key} always reads ${listOf(mapping.keys)} ${of}`,
        fate: "AllowedKeyMapper would only filter events, so the task names those keys",
      };
    case "static": {
      const [key] = [...mapping.downstreamByUpstream.values()].flat();
      const parents = [...mapping.downstreamByUpstream]
        .filter(([, keys]) => key !== undefined && keys.includes(key))
        .map(([name]) => name);
      return {
        class: "JUDG",
        isGrave: true,
        reads: `The key ${key} of ${asset.key} reads ${listOf(parents)} ${of}`,
        fate: GENERATED,
      };
    }
    default:
      return {
        class: "REDESIGN",
        reads: `${asset.key} and ${parent.key} are matched by ${(mapping.kind === "dimension" && mapping.dimension) || "dimension"}`,
        fate: "An Airflow key has one dimension, so check which keys each run should read",
      };
  }
}

function timeReading(
  asset: Asset,
  parent: Asset,
  mapping: PartitionMapping & { kind: "time" },
  now: number,
): Reading | undefined {
  const own = timePartitionsOf(asset.partitions?.value);
  const upstream = timePartitionsOf(parent.partitions?.value);
  const isShifted = mapping.startOffset !== SAME_WINDOW.startOffset || mapping.endOffset !== SAME_WINDOW.endOffset;
  if (!own || !upstream || (!isShifted && hasSameKeys(own, upstream))) return undefined;
  const key = (lastWindow(own, now) ?? firstWindow(own))?.key;
  if (key === undefined) return undefined;
  const keys = parentWindows(own, key, upstream, mapping).map((window) => window.key);
  const parents =
    keys.length > 2 ? `${count(keys.length, "key")}, ${keys[0]} to ${keys.at(-1)},` : listOf(keys) || "no key";
  const reads = `The key ${key} of ${asset.key} reads ${parents} of ${parent.key}`;
  return isShifted ? { class: "JUDG", isGrave: true, reads, fate: GENERATED } : { class: "JUDG", reads };
}

export function selfDependencyNotes({ subject }: Row, { now }: Scene): Note[] {
  if (subject.kind !== "asset") return [];
  const { asset } = subject;
  const dep = asset.deps.find(({ key }) => key === asset.key);
  if (!dep || !asset.partitions) return [];
  const mapping = mappingOf(asset, dep, asset);
  const example =
    mapping.kind === "time" ? timeReading(asset, asset, mapping, now)?.reads.replace(/,? of \S+$/, "") : undefined;
  const reads = example ?? `Each key of ${asset.key} reads earlier ones`;
  return [
    {
      rule: "self-dependency",
      class: "JUDG",
      text: `${reads}, so a guard holds each run until that is there.`,
      warning: `${reads}. depends_on_past does nothing in a partitioned run, so it needs a guard on the earlier key.`,
      span: dep.mapping?.span ?? dep.span,
    },
  ];
}
