/** The other honest translations of a row, and the look-alike one that is not honest. */
import type { Key } from "../dagster/model";
import { canRollUp } from "./conditionDags";
import type { Drafts, Surroundings } from "./drafts";
import { expressionOf } from "./expressions";
import { formOf, formsOf } from "./sensors";
import type { Alternative, AssetExpression, DagSchedule, Row } from "./types";
import { quoted } from "./words";

const ALTERNATIVES = {
  fail: {
    title: "Fail when a dep is late",
    delta: "A run whose deps have not all updated by the next tick fails, where Dagster stays silent.",
  },
  "asset-or-time": {
    title: "Use AssetOrTimeSchedule",
    delta: "AND became OR: it runs at every tick and at every update of a dep, without waiting for the others.",
  },
  rollup: {
    title: "Roll up with WaitForAll",
    delta:
      "The scheduler counts the upstream keys, and starts a run once all have arrived. An upstream key that is redone " +
      "later does not rerun it, and a window that Dagster began before cutover never completes.",
  },
  catchup: {
    title: "Catch up from the cutover date",
    delta: "catchup=True fills every key missed since cutover, which Dagster never does.",
  },
  keyed: {
    title: "Give each run the latest partition key",
    delta: "Each run fills the latest partition, where Dagster's run has no key.",
  },
  polling: {
    title: "Keep polling with the sensor's own code",
    delta: "The sensor's function runs as a task at each interval, as it does today.",
  },
  watcher: {
    title: "Watch the queue with AssetWatcher",
    delta:
      "The watcher consumes each message and the sensor's function no longer runs: move what it reads from a message into the job.",
  },
} as const;

type Id = keyof typeof ALTERNATIVES;

export function alternativesOf(row: Row, drafts: Drafts): Alternative[] {
  return offered(row, drafts)
    .filter((id) => id !== row.facts.choice)
    .map((id) => ({ id, ...ALTERNATIVES[id] }));
}

/** What the choice in the settings changes, if the row has one. */
export function chosenDelta(row: Row, drafts: Drafts): string | undefined {
  const { choice } = row.facts;
  if (choice === undefined) return undefined;
  const id = offered(row, drafts).find((each) => each === choice);
  return id
    ? ALTERNATIVES[id].delta
    : `The settings choose ${quoted(choice)}, which is not an alternative here and changes nothing.`;
}

function offered({ subject, facts, location, dag }: Row, drafts: Drafts): Id[] {
  if (facts.unfinished) return [];
  if (subject.kind === "schedule") {
    if (facts.keyless) return ["keyed"];
    return facts.timings[0]?.partitions && dag?.role !== "launcher" ? ["catchup"] : [];
  }
  if (subject.kind === "sensor") {
    const usual = formOf(subject.sensor, location, undefined);
    return formsOf(subject.sensor, location).flatMap((form) =>
      form !== usual && (form === "polling" || form === "watcher") ? [form] : [],
    );
  }
  if (subject.kind !== "condition") return [];
  const waiting = facts.automation?.branches.find(({ waitsFor }) => waitsFor.length > 0);
  if (waiting)
    return canRollUp(drafts, waiting, subject.asset.partitions?.value)
      ? ["fail", "rollup", "asset-or-time"]
      : ["fail", "asset-or-time"];
  const readsSeveralKeys = facts.upstreams.some(
    ({ mapper }) => mapper?.kind === "generated" || mapper?.kind === "rollup",
  );
  return readsSeveralKeys && drafts.around.version >= "3.3" ? ["rollup"] : [];
}

export function naiveOf({ subject, facts }: Row, { airflowAsset }: Surroundings): Row["naive"] {
  const on = (mode: "any" | "all", keys: readonly Key[]): AssetExpression => expressionOf(mode, keys.map(airflowAsset));
  const [timing] = facts.timings;
  const ticks = timing && ({ kind: "cron-trigger", ...timing.schedule } as const);
  const naive = (schedule: DagSchedule): Row["naive"] => ({ schedule });

  if (subject.kind === "freshness") return naive({ kind: "assets", assets: on("any", [subject.asset.key]) });
  const source = facts.sensor?.source;
  if (source?.kind === "assets") return naive({ kind: "assets", assets: on(source.mode, source.assets) });
  const [branch] = facts.automation?.branches ?? [];
  const [tick] = branch?.ticks ?? [];
  if (branch && tick && branch.waitsFor.length > 0) {
    const timetable = { kind: "cron-trigger", crons: [tick.cron], timezone: tick.timezone } as const;
    return naive({ kind: "time-or-assets", timetable, assets: on("any", branch.waitsFor) });
  }
  if (branch && branch.follows.length > 0) return naive({ kind: "assets", assets: on("all", branch.follows) });
  if (!timing || !ticks) return undefined;

  const [cron] = ticks.crons;
  if (!timing.partitions || !cron) return naive({ kind: "time", timetable: ticks });
  const timetable = {
    kind: "cron-partition",
    cron,
    timezone: ticks.timezone,
    runOffset: 0,
    keyFormat: timing.partitions.fmt,
  } as const;
  return {
    schedule: { kind: "time", timetable },
    catchupFrom: subject.kind === "schedule" ? timing.partitions.start : undefined,
  };
}
