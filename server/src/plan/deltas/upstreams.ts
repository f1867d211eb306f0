/** How the events of a trigger's upstreams reach its DAG. */
import type { Upstream } from "../facts";
import { argumentSpan } from "../definitions";
import type { Span } from "../../python/syntax/span";
import type { Row } from "../types";
import { listOf } from "../words";
import { placesOf, type Note, type Scene } from "./note";

/** An unpartitioned asset is keyed in earnest only if nothing but keyed runs make it. */
function isKeyed({ keyed, unkeyed, asset }: Upstream): boolean {
  return keyed && (asset?.partitions !== undefined || !unkeyed);
}

const keysOf = (upstreams: readonly Upstream[]): string[] => [...new Set(upstreams.map(({ key }) => key))];

function triggerSpan({ subject, span }: Row): Span {
  return subject.kind === "sensor" ? argumentSpan(subject.sensor.origin, "asset_key", "monitored_assets") : span;
}

export function keyedUpstreamNotes(row: Row, scene: Scene): Note[] {
  const { upstreams } = row.facts;
  if (upstreams.length === 0) return [];
  const keyed = upstreams.filter(isKeyed);
  const names = keysOf(keyed);
  const relayed = keysOf(upstreams.filter((each) => each.keyed && each.route === "relay"));
  const rule = "partitioned-upstream";
  const relayNote: Note = {
    rule,
    class: "JUDG",
    text: `The keyed events of ${listOf(relayed)} reach it through a relay, and with max_active_runs=1 a backfill of many keys makes a few runs, not one for each key.`,
  };
  if (names.length === 0) return relayed.length > 0 ? [relayNote] : unkeyedPartitionNotes(row, scene);

  const [stamped] = keyed.every(({ stampedBy }) => stampedBy) ? keyed : [];
  const why = stamped
    ? `${listOf(names)}, whose events get the partition key of the ${stamped.stampedBy} run`
    : `the partitioned ${listOf(names)}`;
  const cure =
    relayed.length > 0
      ? ", and PartitionedAssetTimetable would run once for each key, so it needs a relay"
      : ", so it needs PartitionedAssetTimetable";
  const text = `Only PartitionedAssetTimetable sees the keyed events of ${listOf(names)}. Its DAG cannot be backfilled: backfill the producer.`;
  return [
    {
      ...(relayed.length > 0 ? relayNote : { rule, class: "MECH", text }),
      span: triggerSpan(row),
      warning: `${row.name} is triggered by ${why}. A plain asset schedule in Airflow never fires on keyed events${cure}.`,
      related: placesOf(names, scene, "emits keyed events"),
    },
  ];
}

/** The planned producers of a partitioned upstream emit no keys, and one that is written by hand would. */
function unkeyedPartitionNotes(row: Row, scene: Scene): Note[] {
  const names = keysOf(row.facts.upstreams.filter(({ asset }) => asset?.partitions));
  if (names.length === 0 || scene.settings.airflowVersion < "3.2") return [];
  return [
    {
      rule: "partitioned-upstream",
      class: "JUDG",
      text: `The planned events of ${listOf(names)} carry no key. An event with a partition key would not start it.`,
      span: triggerSpan(row),
      warning: `${row.name} is triggered by the partitioned ${listOf(names)}. A plain asset schedule in Airflow never fires on keyed events, so it works only while the producer's runs have no partition key.`,
      related: placesOf(names, scene, "is partitioned"),
    },
  ];
}

export function mixedUpstreamNotes(row: Row, scene: Scene): Note[] {
  const { upstreams } = row.facts;
  if (!upstreams.some(isKeyed) || upstreams.every(isKeyed)) return [];
  const keyed = keysOf(upstreams.filter(isKeyed));
  const unkeyed = keysOf(upstreams.filter((each) => !isKeyed(each)));
  const route = upstreams.find(({ key }) => key === unkeyed[0])?.route;
  const fate = {
    direct: "starts a run directly",
    relay: "goes through a relay that names the keys to run",
    dropped: "no longer starts a run",
  };
  return [
    {
      rule: "mixed-partition-upstreams",
      class: "JUDG",
      text: `No schedule fires on both keyed and unkeyed events. An update of ${listOf(unkeyed, "or")} ${fate[route ?? "direct"]}.`,
      span: triggerSpan(row),
      warning:
        `${row.name} is triggered by both keyed events (${listOf(keyed)}) and unkeyed ones (${listOf(unkeyed)}). ` +
        `No Airflow schedule sees both kinds, so one kind has to be relayed.`,
      related: [...placesOf(keyed, scene, "emits keyed events"), ...placesOf(unkeyed, scene, "emits unkeyed events")],
    },
  ];
}

export function eventNotes({ facts, dag }: Row): Note[] {
  if (facts.upstreams.length === 0) return [];
  const outside = keysOf(facts.upstreams.filter(({ asset }) => !asset?.computation));
  const keyless = keysOf(
    facts.upstreams.filter(({ asset, unkeyed, mapper }) => asset?.partitions && unkeyed && mapper),
  );
  const texts = [
    outside.length > 0 && `No DAG produces ${listOf(outside)}: whatever does must post its events to Airflow.`,
    keyless.length > 0 && `An update of ${listOf(keyless, "or")} without a partition key starts no run.`,
    dag?.keys.kind === "mapped" &&
      facts.upstreams.some(({ asset }) => asset?.partitions) &&
      "An update of one upstream key reruns every mapped key.",
  ];
  return [
    ...texts.filter((text) => text !== false).map((text) => ({ class: "JUDG", text }) as const),
    { class: "MECH", text: "Updates while the DAG is paused never start it, not even after unpausing." },
  ];
}
