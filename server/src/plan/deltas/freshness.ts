import type { Attached, Freshness } from "../../dagster/model";
import { argumentSpan } from "../definitions";
import { isFreshnessSensor, watchedBy } from "../sensors";
import { describeFreshness } from "../spellSource";
import type { Row } from "../types";
import { watchIntervalSeconds } from "../watchdogs";
import { duration, listOf } from "../words";
import type { Note } from "./note";

const RULE = { rule: "freshness-as-task", class: "JUDG" } as const;
const TRAP = "A check task placed after it never runs when it is stale, so it needs a watchdog DAG on its own cron.";

export function freshnessNotes({ subject, facts, location, name, span }: Row): Note[] {
  if (subject.kind === "freshness") {
    const notes = subject.asset.freshness.map((each) => watchdogNote(name, each));
    const others =
      "An Astro timeliness alert can do the same without a DAG. A DeadlineAlert cannot: it sees a slow run, and never an absent one.";
    return [...notes, { ...RULE, text: others }];
  }
  if (subject.kind === "condition" && facts.automation?.legacy === "lazy") {
    const text = "A watchdog DAG can report that an asset is stale, and does not run it.";
    return [{ ...RULE, text, span, warning: `${name} runs only when freshness calls for it. ${TRAP}` }];
  }
  if (subject.kind === "check" && subject.check.freshness) {
    return [
      { ...RULE, text: `The watchdog of ${subject.check.asset} stands for it, on its own cron and outside any job.` },
    ];
  }
  if (subject.kind === "sensor" && isFreshnessSensor(subject.sensor)) {
    const { origin, fn } = subject.sensor;
    const subjects = watchedBy(subject.sensor, location);
    const warning =
      `${name} watches the freshness${subjects.length > 0 ? ` of ${listOf(subjects)}` : ""} whether or not anything has run. ` +
      "In Airflow only a watchdog DAG on its own cron does that.";
    const text = "Each asset that it checks has a watchdog DAG of its own.";
    const reaction = {
      ...RULE,
      class: "REDESIGN",
      text: "Its function is not carried over: make it the watchdogs' on_failure_callback.",
    } as const;
    return [
      { ...RULE, text, warning, subjects, span: argumentSpan(origin, "freshness_checks") },
      ...(fn ? [reaction] : []),
    ];
  }
  const isTakenOver = (subject.kind === "job" || subject.kind === "schedule") && facts.runIn[0]?.role === "watchdog";
  return isTakenOver
    ? [{ ...RULE, text: "It runs only freshness checks, which watchdog DAGs take over on their own crons." }]
    : [];
}

function watchdogNote(name: string, { value, span }: Attached<Freshness>): Note {
  const { rule, warnOnly } = value;
  const looks =
    rule.kind === "window" ? `every ${duration(watchIntervalSeconds(rule)).replace(/^1 /, "")}` : "at each deadline";
  const warns =
    rule.kind === "window" && rule.warnSeconds ? `, after logging a warning at ${duration(rule.warnSeconds)}` : "";
  const text = `A watchdog DAG looks ${looks} and ${warnOnly ? "logs a warning" : "fails"} while ${name} is stale${warns}. It counts from cutover until Airflow has an event.`;
  const demand = rule.kind === "unknown" ? "has a freshness rule" : `must be fresh (${describeFreshness(value)})`;
  return { ...RULE, text, span, warning: `${name} ${demand}. ${TRAP}` };
}
