/** How each kind of partitions fares. These are reported once, where the partitions are defined. */
import { getOrCreate, perObject } from "../../collections";
import type { Partitions } from "../../dagster/model";
import { timePartitionsOf } from "../../dagster/partitions";
import { firstWindow, lastWindow, type TimePartitions } from "../../time";
import { formatInZone } from "../../zones";
import { backfillCommands } from "../backfills";
import { currentPaddingOf } from "../bodies";
import { argumentSpan } from "../definitions";
import type { Row } from "../types";
import { count, describePartitions, listOf, oneLine, quoted } from "../words";
import type { Note, Scene } from "./note";

const AIRFLOW_KEY_FORMAT = "%Y-%m-%dT%H:%M:%S";

/** A job of assets only repeats what the rows of its assets say. */
function partitionsOf({ subject }: Row): Partitions | undefined {
  if (subject.kind === "job") return subject.job.graph && subject.job.partitions;
  return subject.kind === "asset" && subject.asset.computation ? subject.asset.partitions?.value : undefined;
}

interface SampleKey {
  readonly key: string;
  /** As Airflow would spell it. */
  readonly usual: string;
  readonly format: string;
}

/** By the present time. Many assets share one partitions definition. */
const sampleKeys = perObject((_: TimePartitions) => new Map<number, SampleKey | null>());

function sampleKeyOf(partitions: TimePartitions, now: number): SampleKey | null {
  const window = lastWindow(partitions, now) ?? firstWindow(partitions);
  if (!window) return null;
  const usual = formatInZone(AIRFLOW_KEY_FORMAT, window.start, partitions.timezone);
  return { key: window.key, usual, format: quoted(partitions.fmt) };
}

export function keyFormatNotes(row: Row, { now, settings }: Scene): Note[] {
  const partitions = timePartitionsOf(partitionsOf(row));
  if (!partitions || partitions.fmt === AIRFLOW_KEY_FORMAT || settings.airflowVersion < "3.2") return [];
  const sample = getOrCreate(sampleKeys(partitions), now, () => sampleKeyOf(partitions, now));
  if (!sample) return [];
  return [
    {
      rule: "partition-key-format",
      class: "MECH",
      text: `Its keys keep Dagster's format, as in ${sample.key}.`,
      span: argumentSpan(partitions.origin, "fmt"),
      warning: `Airflow would spell the key ${sample.key} of ${row.name} as ${sample.usual}, so it needs key_format=${sample.format}.`,
    },
  ];
}

export function staticNotes(row: Row): Note[] {
  const partitions = partitionsOf(row);
  if (partitions?.kind !== "static") return [];
  const kinds = new Set(row.facts.runIn.map(({ keys }) => keys.kind));
  const ways = [
    kinds.has("mapped") && "mapped tasks within one run",
    (kinds.has("requested-key") || kinds.has("run-key")) && "a run for each key that is asked for",
  ].filter((way) => way !== false);
  const keys = partitions.keys.length > 0 ? ` (${listOf(partitions.keys)})` : "";
  const text = `The ${describePartitions(partitions)} of ${row.name}${keys} ${partitions.keys.length === 1 ? "becomes" : "become"} ${listOf(ways) || "one run without a key"}.`;
  return [{ rule: "static-partitions", class: "JUDG", text, span: partitions.origin.name }];
}

export function dynamicNotes(row: Row, { settings }: Scene): Note[] {
  const rule = "dynamic-partitions";
  const { requests } = row.facts;
  if (requests?.addsPartitions) {
    const text = requests.any
      ? `${row.name} adds partition keys. Airflow learns of a key only from a run, so a key that is added without one starts nothing.`
      : `${row.name} adds partition keys without requesting their runs. Airflow learns of a key only from a run, so whatever reacted to new keys needs a new design.`;
    return [{ rule, class: requests.any ? "JUDG" : "REDESIGN", text, span: requests.addsPartitions }];
  }
  const partitions = partitionsOf(row);
  if (partitions?.kind !== "dynamic") return [];
  const how =
    settings.airflowVersion >= "3.3"
      ? "runs that name their key, with PartitionedAtRuntime and add_partitions"
      : "runs with the key in their conf";
  const text = `The ${describePartitions(partitions)} of ${row.name} become ${how}.`;
  return [{ rule, class: "JUDG", text, span: partitions.origin.name }];
}

export function runtimeKeyNotes(row: Row, { settings }: Scene): Note[] {
  const partitions = partitionsOf(row);
  if (partitions?.kind !== "dynamic" || settings.airflowVersion >= "3.3") return [];
  const text = `Keys set at run time need Airflow 3.3. On ${settings.airflowVersion}, the events of ${row.name} carry no partition key.`;
  return [{ rule: "needs-newer-airflow", class: "JUDG", text, span: partitions.origin.name }];
}

export function multiNotes(row: Row): Note[] {
  const partitions = partitionsOf(row);
  if (partitions?.kind !== "multi" || [...partitions.dimensions.values()].some(({ kind }) => kind === "unknown"))
    return [];
  const time = timePartitionsOf(partitions);
  const names = (isTime: boolean): string =>
    listOf([...partitions.dimensions].filter(([, each]) => (each === time) === isTime).map(([name]) => name));
  const isMapped = row.facts.runIn.some(({ keys }) => keys.kind === "mapped");
  const how =
    time && isMapped
      ? `A run is for one key of ${names(true)} and its tasks are mapped over ${names(false)}, so a backfill can no longer pick single pairs`
      : `A run fills the pair that it is given as one key${isMapped ? ", or else every pair through mapped tasks" : ""}`;
  const text = `${row.name} is partitioned by ${listOf([...partitions.dimensions.keys()])}, and an Airflow key has one dimension. ${how}.`;
  return [{ rule: "multi-partitions", class: "REDESIGN", text, span: partitions.origin.name }];
}

export function paddingNotes({ subject, name }: Row): Note[] {
  const paddings = subject.kind === "asset" ? currentPaddingOf(subject.asset) : [];
  const first = paddings[0];
  if (!first) return [];
  const shifts = listOf(paddings.map((each) => oneLine(each, 60)));
  const text = `${name} shifts its partition's window (${shifts}). No timetable knows of that, so it stays in the task's code.`;
  return [{ rule: "window-padding", class: "MECH", text, span: first }];
}

export function backfillNotes(row: Row, { now, settings }: Scene): Note[] {
  const { subject, name } = row;
  const policy = subject.kind === "asset" && subject.asset.partitions ? subject.asset.computation?.backfill : undefined;
  if (subject.kind !== "asset" || !policy || policy.value.partitionsPerRun === 1) return [];
  const { dag } = row;
  const { partitionsPerRun } = policy.value;
  const partitions = timePartitionsOf(subject.asset.partitions?.value);
  const warning = `Dagster backfills ${name} ${partitionsPerRun === "all" ? "in a single run" : `${count(partitionsPerRun, "key")} to a run`}, and Airflow makes a run for each key.`;
  const [command] =
    dag && partitions ? backfillCommands(dag, partitions, { now, version: settings.airflowVersion }) : [];
  const text = command ? `${warning} For example: ${command}` : warning;
  return [
    { rule: "backfill-policy", class: partitionsPerRun === "all" ? "NONE" : "JUDG", text, warning, span: policy.span },
  ];
}

/** A DAG that follows assets cannot be backfilled. */
export function runOneKeyNotes({ subject, dag }: Row, { now }: Scene): Note[] {
  if (subject.kind === "asset" || subject.kind === "check" || subject.kind === "job") return [];
  if (dag?.schedule.kind !== "keyed-assets" || dag.keys.kind === "none") return [];
  const time = timePartitionsOf(dag.keys.partitions);
  const body = JSON.stringify({ logical_date: null, partition_key: (time && lastWindow(time, now)?.key) ?? "KEY" });
  return [
    {
      class: "MECH",
      text: `To run one key by hand, past the guards: POST /api/v2/dags/${dag.id}/dagRuns with ${body}.`,
    },
  ];
}
