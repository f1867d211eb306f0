/** How an automation condition's DAG differs from it. */
import { concatenated } from "../../collections";
import type { Asset } from "../../dagster/model";
import { timePartitionsOf } from "../../dagster/partitions";
import { countPartitions } from "../../time";
import type { Automation, Branch } from "../automation";
import { standInFor } from "../ownConditions";
import type { Row } from "../types";
import { count, duration, listOf, quoted } from "../words";
import { placesOf, type Note, type Scene } from "./note";

export function conditionOf({ subject, facts }: Row): { asset: Asset; automation: Automation } | undefined {
  const { automation } = facts;
  if (!automation) return undefined;
  if (subject.kind === "condition") return { asset: subject.asset, automation };
  if (subject.kind !== "check" && subject.kind !== "job") return undefined;
  return { asset: standInFor(subject.kind === "check" ? subject.check : subject.job), automation };
}

/** Nothing is said of a condition that cannot be translated, but why. */
function perBranch(row: Row, notesOf: (branch: Branch, asset: Asset) => Note[]): Note[] {
  const condition = conditionOf(row);
  if (!condition || !row.dag || row.facts.unfinished) return [];
  return concatenated(condition.automation.branches.map((branch) => notesOf(branch, condition.asset)));
}

export function onCronNotes(row: Row, scene: Scene): Note[] {
  const { choice } = row.facts;
  return perBranch(row, ({ ticks: [tick], waitsFor, enough = [waitsFor] }, asset) => {
    if (!tick || waitsFor.length === 0) return [];
    const deps = listOf(
      enough.map((keys) => listOf(keys)),
      "or",
    );
    const isGuarded = row.dag?.guards.some(({ kind }) => kind === "updated-since-tick") ?? false;
    const keys =
      asset.partitions && waitsFor.some((key) => scene.resolve(key)?.partitions) ? " the keys that the run reads" : "";
    const text = isGuarded
      ? `After each tick a first task waits for ${deps} to update${keys}, and ${choice === "fail" ? "fails" : "skips"} the run if that has not happened by the next tick.`
      : `It no longer waits for the tick ${quoted(tick.cron)} and then for ${deps}.`;
    return [
      {
        rule: "on-cron-inversion",
        class: "JUDG",
        text,
        span: row.span,
        warning:
          `${row.name} waits for the tick ${quoted(tick.cron)} and then for ${deps} to update. ` +
          `In Airflow a plain cron would run on stale input, and AssetOrTimeSchedule on the tick or on an update, so it needs a guard.`,
        related: placesOf(waitsFor, scene, "must update after the tick"),
      },
      ...(isGuarded
        ? [
            {
              class: "MECH",
              text: `Running ${row.name} by hand no longer uses up a tick that is still waiting.`,
            } as const,
          ]
        : []),
    ];
  });
}

export function eagerNotes(row: Row, scene: Scene): Note[] {
  return perBranch(row, ({ follows }) => {
    if (follows.length < 2) return [];
    const any = listOf(follows, "or");
    return [
      {
        rule: "eager-is-any",
        class: "JUDG",
        text: `Any of ${any} starts a run (OR, not AND). Updates close together can make two runs where Dagster makes one.`,
        span: row.span,
        warning:
          `${row.name} runs when any of ${any} updates. ` +
          `A list in Airflow waits for ${follows.length === 2 ? "both" : `all ${follows.length}`}, so join them with | and set max_active_runs=1.`,
        related: placesOf(follows, scene, "starts a run"),
      },
    ];
  });
}

/** Which of the tests that hold back an eager asset are kept. */
export function holdingBackNotes(row: Row): Note[] {
  return perBranch(row, (branch, asset) => {
    const { follows, needsPresent, notWhileDepsRun, notWhileRunning, latestWindow } = branch;
    if (follows.length === 0) return [];
    const notes: Note[] = [];
    const isChecked =
      row.facts.upstreams.some(({ mapper }) => mapper) ||
      row.facts.runIn.some(({ guards }) => guards.some(({ kind }) => kind === "deps-present"));
    const guards = [
      needsPresent.length > 0 && {
        kept: isChecked,
        name: isChecked ? "waiting for missing upstream keys" : "waiting while a dep is missing",
      },
      notWhileDepsRun && { kept: false, name: "waiting while a dep is running" },
      notWhileRunning && { kept: true, name: "one run at a time" },
      latestWindow && timePartitionsOf(asset.partitions?.value) && { kept: true, name: "the latest window only" },
    ].filter((guard) => typeof guard === "object");
    const names = (kept: boolean): string =>
      listOf(
        guards.filter((each) => each.kept === kept).map(({ name }) => name),
        "and",
        4,
      );
    const skipped = row.facts.runIn
      .concat(row.companions)
      .flatMap(({ guards }) => guards.flatMap((guard) => (guard.kind === "not-run-together" ? guard.dagIds : [])));
    if (skipped.length > 0) {
      const text = `A guard skips the events of ${listOf([...new Set(skipped)])}, since Dagster covers those updates with one run of the whole chain.`;
      notes.push({ class: "MECH", text });
    }
    const lists = [names(true) && `Kept: ${names(true)}.`, names(false) && `Lost: ${names(false)}.`].filter(Boolean);
    notes.push({
      class: "JUDG",
      text: [...lists, "An update during its own run starts another run afterwards."].join(" "),
    });
    return notes;
  });
}

export function latestWindowNotes(row: Row): Note[] {
  return perBranch(row, ({ ticks, follows, latestWindow, whenMissing, needsPresent }, asset) => {
    if (!latestWindow || !timePartitionsOf(asset.partitions?.value)) return [];
    const note = { rule: "latest-window-only", class: "JUDG" } as const;
    const { lookbackSeconds } = latestWindow;
    const isGuarded = row.facts.runIn.some(({ guards }) => guards.some(({ kind }) => kind === "latest-window"));
    if (lookbackSeconds && !isGuarded) {
      return [
        {
          ...note,
          span: row.span,
          text: `${row.name} asks for the keys of the last ${duration(lookbackSeconds)}, and its DAG fills only the latest.`,
        },
      ];
    }
    if (ticks.length > 0) return [];
    const followed = follows.length > 0 ? follows : needsPresent;
    if (followed.length === 0 && whenMissing) {
      const text = `${row.name} follows no dep, so its condition is a schedule: one run as each partition appears.`;
      return [
        {
          ...note,
          class: "MECH",
          text,
          span: row.span,
          warning: `${text} An asset schedule in Airflow would have nothing to fire on.`,
        },
      ];
    }
    const kept = lookbackSeconds ? `those of the last ${duration(lookbackSeconds)}` : "the latest";
    return [
      {
        ...note,
        text: isGuarded
          ? `A guard skips every key but ${kept}, so a backfill of ${listOf(followed, "or")} does not rerun old keys here.`
          : "Each run fills the latest key only.",
        span: row.span,
        warning:
          `Of the partitions of ${row.name}, Dagster runs only ${kept}. ` +
          `Without a guard, Airflow would also rerun each old key that ${listOf(followed, "or")} updates.`,
      },
    ];
  });
}

export function tickDuringRunNotes(row: Row): Note[] {
  return perBranch(row, ({ ticks: [tick], dropsTicks }) => {
    if (!tick) return [];
    const text = `A tick of ${quoted(tick.cron)} that falls inside a run of ${row.name} is dropped by Dagster. With max_active_runs=1, Airflow runs it late.`;
    return dropsTicks ? [{ rule: "tick-during-run", class: "MECH", text, span: row.span }] : [];
  });
}

export function allPartitionsNotes(row: Row, { now }: Scene): Note[] {
  const isLegacy = row.facts.automation?.legacy !== undefined;
  return perBranch(row, ({ ticks: [tick], latestWindow }, asset) => {
    const partitions = timePartitionsOf(asset.partitions?.value);
    if (!tick || !partitions || latestWindow || isLegacy) return [];
    const all = `all ${count(countPartitions(partitions, now), "time partition")} of ${row.name}`;
    return [
      {
        rule: "tick-requests-all-partitions",
        class: "JUDG",
        text: `At each tick Dagster requests ${all}, and the DAG fills only the latest.`,
        span: row.span,
        warning: `Each tick of ${quoted(tick.cron)} requests ${all}, where an Airflow tick fills one. Add in_latest_time_window() if the latest is what you meant.`,
      },
    ];
  });
}

/** What no rule is about. */
export function otherConditionNotes(row: Row): Note[] {
  if (conditionOf(row) && !row.dag)
    return [{ class: "MECH", text: "The asset has no function to run, so its condition does nothing." }];

  return perBranch(row, ({ ticks, waitsFor, notWhileDepsRun, needsPresent, follows, whenMissing }, asset) => {
    const notes: Note[] = [];
    if (
      ticks.length > 0 &&
      follows.length === 0 &&
      (notWhileDepsRun || (needsPresent.length > 0 && !asset.partitions))
    ) {
      notes.push({ class: "JUDG", text: "A tick no longer waits while a dep is running or has never been built." });
    }
    const isMapped = row.facts.upstreams.some(({ mapper }) => mapper);
    if (whenMissing && follows.length > 0 && asset.partitions?.value.kind === "dynamic" && !isMapped) {
      notes.push({
        class: "JUDG",
        text: "A key that is added no longer starts a run by itself, and waits for the next update of a dep.",
      });
    }
    const ids = row.facts.runIn.map(({ id }) => id);
    if (ids.length > 1) {
      notes.push({
        class: "JUDG",
        text: `${listOf(ids)} each stand for a part of the condition. Where two parts hold at once, both run it.`,
      });
    }
    if (asset.opaque && waitsFor.length === 0) {
      notes.push({
        class: "JUDG",
        text: "Its real assets and their deps are not known from the source, so nothing waits for those deps.",
      });
    }
    return notes;
  });
}
