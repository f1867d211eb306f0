/** Gathers a row's deltas, the most important first. */
import { chosenDelta } from "../alternatives";
import type { Drafts } from "../drafts";
import type { Delta, Row } from "../types";
import * as assets from "./assets";
import * as conditions from "./conditions";
import { freshnessNotes } from "./freshness";
import * as leftovers from "./leftovers";
import { dataVersionNotes, doubtNotes, lostNotes } from "./lost";
import { mappingNotes, selfDependencyNotes } from "./mappings";
import type { Note, Scene } from "./note";
import * as partitions from "./partitions";
import * as sensors from "./sensors";
import * as ticks from "./ticks";
import * as upstreams from "./upstreams";

const SOURCES: readonly ((row: Row, scene: Scene) => readonly Note[])[] = [
  assets.otherWorkNotes,
  conditions.onCronNotes,
  freshnessNotes,
  sensors.clockSensorNotes,
  sensors.assetSensorNotes,
  sensors.queueSensorNotes,
  sensors.pollingNotes,
  sensors.evaluatorNotes,
  sensors.requestNotes,
  sensors.instanceNotes,
  sensors.scheduleFunctionNotes,
  upstreams.keyedUpstreamNotes,
  upstreams.mixedUpstreamNotes,
  conditions.allPartitionsNotes,
  conditions.latestWindowNotes,
  conditions.eagerNotes,
  conditions.holdingBackNotes,
  conditions.tickDuringRunNotes,
  leftovers.reviewNotes,
  leftovers.checkConditionNotes,
  leftovers.legacyNotes,
  conditions.otherConditionNotes,
  ticks.keylessNotes,
  ticks.catchupNotes,
  ticks.clockChangeNotes,
  ticks.keyOffsetNotes,
  ticks.dialectNotes,
  ticks.repeatedKeyNotes,
  ticks.versionNotes,
  ticks.unpauseNotes,
  upstreams.eventNotes,
  partitions.runOneKeyNotes,
  assets.externalNotes,
  assets.subsetNotes,
  partitions.multiNotes,
  selfDependencyNotes,
  mappingNotes,
  assets.overlapNotes,
  partitions.staticNotes,
  partitions.dynamicNotes,
  partitions.runtimeKeyNotes,
  partitions.backfillNotes,
  partitions.paddingNotes,
  assets.dbtNotes,
  assets.blockingNotes,
  assets.ioManagerNotes,
  assets.retryNotes,
  sensors.runStatusNotes,
  doubtNotes,
  dataVersionNotes,
  lostNotes,
  partitions.keyFormatNotes,
];

export function deltasOf(row: Row, drafts: Drafts): Delta[] {
  const { unfinished } = row.facts;
  const chosen = chosenDelta(row, drafts);
  const byText = new Map<string, Delta>();
  const add = ({ text, rule, class: translation }: Delta): void =>
    void byText.set(text, { text, rule, class: translation });
  if (unfinished) add({ class: "REDESIGN", text: `Its DAG has no schedule and raises, because ${unfinished}.` });
  if (chosen) add({ class: "JUDG", text: chosen });
  for (const notesOf of SOURCES) notesOf(row, drafts).forEach(add);
  return [...byText.values()];
}
