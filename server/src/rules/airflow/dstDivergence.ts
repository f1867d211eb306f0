import type { Origin } from "../../airflow/model";
import { pyString } from "../../emit/python/literals";
import { instantText } from "../../plan/compare/wording";
import {
  type CronPartitionTimetable,
  cronScheduleOf,
  type DagTiming,
  type Run,
  shortestGap,
  timetableRuns,
} from "../../time";
import { clockChanges, DAY, HOUR } from "../../zones";
import type { Fix, Rule } from "../types";
import { fix } from "./fixes/fix";
import { differenceFindings, example, followsDagster } from "./shared";

export const dstDivergence: Rule = {
  name: "dst-divergence",
  side: "airflow",
  severities: ["warning"],
  summary: "Around a clock change, a partition timetable loses a key, or gives one key to two runs.",
  explanation: `\`CronPartitionTimetable\` makes a key by stepping back through its ticks and formatting one on the local clock. A tick in the
hour that spring skips loses a day and doubles the next. In autumn two hourly windows share a key.

Move the tick out of that hour, or put \`%z\` in the format. Where keys must stay as Dagster spelt them, use the timetable
that \`dagshift convert\` generates.`,
  example: example(
    {
      "dags/load.py": `from airflow.sdk import CronPartitionTimetable, dag, task


@dag(schedule=CronPartitionTimetable("0 2 * * *", timezone="Europe/Paris", run_offset=-1, key_format="%Y-%m-%d"))
def load():
    task(lambda: None, task_id="work")()


load()
`,
    },
    ['"0 2 *', '"0 4 *'],
  ),
  *check(analysis) {
    const { airflow, now } = analysis;
    yield* differenceFindings(analysis, "dst-divergence");
    for (const dag of airflow.dags) {
      const { schedule, timing } = dag;
      if (schedule.kind !== "time" || schedule.timetable.kind !== "cron-partition" || !schedule.origin) continue;
      const { timetable, origin } = schedule;
      const shared = followsDagster(analysis, dag) ? undefined : sharedKey(timetable, timing, now);
      if (!shared) continue;
      const [first, second] = shared.map(({ at }) => instantText(at, "UTC", now));
      yield {
        severity: "warning",
        span: origin.arguments.get("cron")?.span ?? origin.name,
        subjects: [dag.id],
        message: `When the clocks change in ${timetable.timezone}, the runs of ${first} and ${second} UTC both get the key ${shared[0].key}, and one window has none of its own.`,
        fixes: cures(timetable, origin, (cured) => !sharedKey(cured, timing, now)),
      };
    }
  },
};

/** Two runs with one key, where on ordinary days each has its own. */
function sharedKey(
  timetable: CronPartitionTimetable,
  { airflowVersion }: DagTiming,
  now: number,
): [Run, Run] | undefined {
  const changes = clockChanges(timetable.timezone, now, now + 731 * DAY);
  if (changes.length === 0) return undefined;
  const reach =
    (Math.abs(timetable.runOffset) + 2) *
    Math.max(HOUR, Math.min(shortestGap("airflow", cronScheduleOf(timetable), now), 32 * DAY));
  const pairIn = (from: number, to: number): [Run, Run] | undefined => {
    const seen = new Map<string | null, Run>();
    for (const run of timetableRuns(timetable, { from, to }, { airflowVersion })) {
      const earlier = seen.get(run.key);
      if (earlier) return [earlier, run];
      seen.set(run.key, run);
    }
    return undefined;
  };
  for (const { at } of changes) {
    const pair = pairIn(at - reach, at + reach);
    if (pair) return pairIn(at - 91 * DAY - reach, at - 91 * DAY + reach) ? undefined : pair;
  }
  return undefined;
}

function cures(
  timetable: CronPartitionTimetable,
  { call, arguments: passed }: Origin,
  works: (cured: CronPartitionTimetable) => boolean,
): Fix[] {
  const cron = timetable.cron.replace(/^(\S+\s+)[0-3](?=\s)/, (_, minute: string) => `${minute}4`);
  const keyFormat = `${timetable.keyFormat}%z`;
  const cronSpan = passed.get("cron")?.span ?? call;
  if (cron !== timetable.cron && works({ ...timetable, cron })) {
    return [
      fix(`Tick on "${cron}", clear of the clock change`, (editor) =>
        editor.at(cronSpan).replace(cronSpan, pyString(cron)),
      ),
    ];
  }
  if (!works({ ...timetable, keyFormat })) return [];
  return [
    fix("Put the UTC offset in every key", (editor) =>
      editor.at(call).setKeyword(call, "key_format", pyString(keyFormat)),
    ),
  ];
}
