import { DAY, HOUR, formatInstant } from "../../../server/src/zones";
import type { Chooser } from "../time/randomSchedules";

/** Everything happens on this grid, which keeps the number of Dagster's evaluations small. */
export const GRID = { cron: "0 */4 * * *", step: 4 * HOUR };

const HEADER = `from datetime import timedelta
import dagster as dg

C = dg.AutomationCondition
P, R = dg.AutoMaterializePolicy, dg.AutoMaterializeRule
daily = dg.DailyPartitionsDefinition(start_date="2027-01-08")
halves = dg.TimeWindowPartitionsDefinition(cron_schedule="0 */12 * * *", start="2027-01-08 00", fmt="%Y-%m-%d %H")
regions = dg.StaticPartitionsDefinition(["eu", "us"])
`;

function randomCondition({ pick }: Chooser, deps: string[]) {
  const cron = pick(['"0 0 * * *"', '"0 */12 * * *"', '"0 8 * * *"', '"0 */8 * * *"', '"0 13 * * *", "Asia/Tokyo"']);
  const latest = "C.in_latest_time_window()";
  const first = `dg.AssetSelection.assets("${deps[0]}")`;
  return pick([
    "C.eager()",
    "C.eager()",
    "C.eager()",
    `C.on_cron(${cron})`,
    `C.on_cron(${cron})`,
    `C.on_cron(${cron}) & ~C.in_progress()`,
    "C.on_missing()",
    "C.any_deps_updated()",
    `C.eager() | C.on_cron(${cron})`,
    `C.eager().without(${latest})`,
    "C.eager().without(~C.any_deps_missing())",
    `C.eager().replace("in_latest_time_window", C.in_latest_time_window(timedelta(days=2)))`,
    `C.cron_tick_passed(${cron}) & ${latest} & ~C.in_progress()`,
    `C.cron_tick_passed(${cron}).since(C.newly_requested()) & ${latest} & ~C.in_progress()`,
    `C.cron_tick_passed(${cron}) & (C.missing() | C.execution_failed())`,
    `C.all_deps_match(C.newly_updated().since(C.cron_tick_passed(${cron}))).newly_true() & ${latest}`,
    "C.any_deps_match(C.newly_updated()).since_last_handled() & ~C.any_deps_in_progress()",
    ...(deps.length > 0 ? [`C.on_cron(${cron}).ignore(${first})`, `C.eager().allow(${first})`] : []),
  ]);
}

function randomPolicy({ pick }: Chooser) {
  const cron = pick(['"0 0 * * *"', '"0 */12 * * *"', '"0 */8 * * *"', '"0 13 * * *", "Asia/Tokyo"']);
  return pick([
    "P.eager()",
    "P.eager()",
    "P.eager()",
    "P.eager().without_rules(R.skip_on_parent_outdated())",
    "P.eager().with_rules(R.skip_on_not_all_parents_updated())",
    "P.eager().with_rules(R.skip_on_run_in_progress())",
    `P.eager().with_rules(R.materialize_on_cron(${cron}))`,
    `P.lazy().with_rules(R.materialize_on_cron(${cron}))`,
    `P(rules={R.materialize_on_cron(${cron})})`,
    `P(rules={R.materialize_on_cron(${cron}), R.skip_on_not_all_parents_updated_since_cron(${cron})})`,
  ]);
}

/** A project of unconnected random graphs, with a history for its external assets, and what goes wrong in it. */
export function randomProject(random: Chooser, graphs: number, span: { from: number; to: number }) {
  const { int, pick, chance } = random;
  const lines = [HEADER];
  const [assets, schedules, history, disturbances] = [[], [], [], []];
  for (let graph = 0; graph < graphs; graph++) {
    const legacy = graph % 3 === 2;
    const palette = legacy
      ? ["None"]
      : pick([["None"], ["daily"], ["daily", "halves"], ["daily", "None"], ["regions", "None"]]);
    const members: { name: string; partitions: string }[] = [];
    for (let index = 0; index < 5; index++) {
      const [name, partitions] = [`g${graph}_${index}`, pick(palette)];
      const parents = index < 1 ? [] : members.filter(() => chance(0.55));
      members.push({ name, partitions });
      assets.push(name);
      if (parents.length === 0 && chance(0.55)) {
        lines.push(`${name} = dg.AssetSpec("${name}", partitions_def=${partitions})`);
        for (let at = span.from + GRID.step - (span.from % GRID.step); at < span.to; at += GRID.step) {
          const day = formatInstant(at - pick([1, 1, 1, 2]) * DAY).slice(0, 10);
          const half = formatInstant(at - (at % (12 * HOUR)) - pick([1, 1, 2]) * 12 * HOUR)
            .slice(0, 13)
            .replace("T", " ");
          const partition = { None: null, daily: day, halves: half, regions: pick(["eu", "us"]) }[partitions];
          if (chance(0.4)) history.push({ at, asset: name, partition });
        }
        continue;
      }
      const deps = parents.map((parent) => {
        const shifts = parent.partitions === "daily" && partitions === "daily" && chance(0.3);
        const mapping = shifts
          ? `, partition_mapping=dg.TimeWindowPartitionMapping(start_offset=-1, end_offset=${int(-1, 0)})`
          : "";
        return `dg.AssetDep("${parent.name}"${mapping})`;
      });
      const condition = randomCondition(
        random,
        parents.map((parent) => parent.name),
      );
      const automation =
        legacy && chance(0.85)
          ? `auto_materialize_policy=${randomPolicy(random)}`
          : `automation_condition=${condition}`;
      lines.push(`@dg.asset(deps=[${deps}], partitions_def=${partitions}, ${automation})`, `def ${name}(): ...`);
      if (partitions === "None" && chance(0.2)) {
        const together = [
          name,
          ...parents.map((parent) => parent.name).filter((parent) => lines.includes(`def ${parent}(): ...`)),
        ];
        const selection = together.filter(
          (each) => members.find((member) => member.name === each).partitions === "None",
        );
        schedules.push(
          `dg.ScheduleDefinition(job=dg.define_asset_job("${name}_job", ${JSON.stringify(selection)}), cron_schedule="0 16 * * *")`,
        );
      }
      if (chance(0.25))
        disturbances.push({ asset: name, kind: pick(["late", "fail", "twice"]), minutes: int(1, 2) * 240 });
    }
  }
  lines.push(`defs = dg.Definitions(assets=[${assets}], schedules=[${schedules}])`);
  return { source: lines.join("\n"), history, disturbances };
}
