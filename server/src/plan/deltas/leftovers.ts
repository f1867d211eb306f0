/** The parts of conditions and legacy policies that no schedule or guard stands for. */
import { timePartitionsOf } from "../../dagster/partitions";
import type { Row } from "../types";
import { count, listOf } from "../words";
import { conditionOf } from "./conditions";
import type { Note } from "./note";

/** What each operator without a schedule or guard becomes. Any other needs a new design. */
const LEFTOVERS: readonly (readonly [RegExp, Note["class"], string])[] = [
  [/^code_version_changed/, "JUDG", "no longer starts a run: trigger the DAG from your deployment pipeline"],
  [/^data_version_changed/, "JUDG", "becomes any update of the dep, since Airflow has no data versions"],
  [/^execution_failed/, "JUDG", "no longer starts a run: give the task retries"],
  [/^~execution_failed/, "JUDG", "no longer holds it back after a failure"],
  [/^initial_evaluation/, "JUDG", "becomes one run by hand"],
  [/^(newly_|materialize_on_)?missing/, "JUDG", "becomes a guard that skips what is there already"],
  [/^any_deps_updated/, "JUDG", "is not tested, so every tick runs"],
  [/check/, "JUDG", "is not tested, since a check in another DAG cannot hold this one back"],
];

export function reviewNotes(row: Row): Note[] {
  const condition = conditionOf(row);
  if (!condition || !row.dag || condition.automation.unknown || condition.automation.legacy === "lazy") return [];
  const { asset, automation } = condition;
  const parts = automation.leftovers.map(({ name, role }) => {
    const fallback =
      role === "trigger" ? "no longer starts a run" : "has no counterpart, and no longer limits when it runs";
    const [, translation = "REDESIGN", fate = fallback] = LEFTOVERS.find(([pattern]) => pattern.test(name)) ?? [];
    return { name, translation, fate };
  });
  const isSchedule = timePartitionsOf(asset.partitions?.value) !== undefined;
  const onlyMissing = automation.branches.filter(
    ({ whenMissing, follows, ticks }) => whenMissing && follows.length + ticks.length === 0,
  );
  for (const { latestWindow, needsPresent } of asset.opaque ? [] : onlyMissing) {
    const name = asset.partitions ? "a missing key" : "being missing";
    if (asset.partitions && needsPresent.length > 0) {
      parts.push({
        name,
        translation: "JUDG",
        fate: "becomes one run when its deps have that key",
      });
    } else if (isSchedule && !latestWindow) {
      parts.push({
        name,
        translation: "JUDG",
        fate: "becomes a run as each partition appears, and older gaps need a backfill",
      });
    } else if (asset.partitions?.value.kind === "dynamic") {
      parts.push({
        name,
        translation: "REDESIGN",
        fate: "no longer starts a run, so whatever adds a key must also request its run",
      });
    } else if (!isSchedule && !(automation.legacy && asset.deps.length === 0)) {
      parts.push({ name, translation: "JUDG", fate: "no longer starts a run: start the DAG once by hand" });
    }
  }
  if (parts.length === 0) return [];
  const warning = `In the condition of ${row.name}, ${parts
    .map(({ name, fate }) => `${name} ${fate}`)
    .slice(0, 2)
    .join("; and ")}.`;
  const more = parts.length > 2 ? ` The table has ${count(parts.length - 2, "more operator")} to review.` : "";
  return parts.map(({ name, translation, fate }, index) => ({
    rule: "condition-needs-review",
    class: translation,
    text: `In its condition, ${name} ${fate}.`,
    span: index === 0 ? row.span : undefined,
    warning: warning + more,
  }));
}

export function legacyNotes(row: Row): Note[] {
  const note = { rule: "legacy-automation", class: "JUDG", span: row.span } as const;
  const { subject, facts, name } = row;
  if (subject.kind === "schedule" && /^(hourly|daily|weekly|monthly)_schedule$/.test(subject.schedule.origin.api)) {
    const text = `@${subject.schedule.origin.api} is read as the cron that it stands for. The function of ${name} expects a partition's date, and has to take it from the tick now.`;
    return [{ ...note, text }];
  }
  if (subject.kind !== "condition" || !facts.automation?.legacy) return [];
  if (facts.automation.legacy === "lazy") {
    return [
      {
        ...note,
        class: "REDESIGN",
        text: `The lazy policy runs ${name} only to keep something fresh. Nothing in Airflow does that, so give its DAG a schedule.`,
      },
    ];
  }
  const policy = subject.asset.condition?.value;
  if (policy?.op !== "legacy") return [];
  const hasRule = (rule: string): boolean => policy.rules.some((each) => each.name === rule);
  const followsOldKeys =
    subject.asset.partitions && facts.automation.branches.some(({ follows }) => follows.length > 0);
  const oldKeys = followsOldKeys ? ", except that it follows updates to old partitions too" : "";
  const lost = [
    policy.maxPerMinute !== undefined && `its limit of ${count(policy.maxPerMinute, "run")} a minute`,
    hasRule("skip_on_parent_outdated") && subject.asset.deps.length > 0 && "its skipping while a parent is out of date",
  ].filter((each) => each !== false);
  const loss = lost.length > 0 ? ` It loses ${listOf(lost)}.` : "";
  const text = `The AutoMaterializePolicy of ${name} is read as the condition with the same rules${oldKeys}.${loss}`;
  return [{ ...note, text }];
}

export function checkConditionNotes({ subject, facts, name }: Row): Note[] {
  if (subject.kind !== "check" || !subject.check.condition) return [];
  const { asset, condition } = subject.check;
  if (facts.automation) return [{ class: "JUDG", text: `It also runs in every DAG that builds ${asset}.` }];
  const text = `The condition of ${name} no longer starts a run, since the function of ${asset} evaluates that check.`;
  return [{ rule: "condition-needs-review", class: "JUDG", text, span: condition.span }];
}
