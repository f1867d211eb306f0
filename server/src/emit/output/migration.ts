/** MIGRATION.md: what is left to do, and the steps from Dagster to Airflow. */
import type { Partitions } from "../../dagster/model";
import { markdownCode, markdownText } from "../../escape";
import { displayPath } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { timePartitionsOf } from "../../dagster/partitions";
import type { PlannedDag, Row } from "../../plan/types";
import { lineOf } from "../../python/syntax/span";
import { lastWindow } from "../../time";
import { DAY, HOUR, MINUTE, floorTo, formatInZone } from "../../zones";
import { QUEUES } from "../triggers/queues";
import type { Generated } from "../types";
import { backfillCommands } from "../../plan/backfills";
import { cutoverGroups, quietStretch } from "./cutover";
import { codeBlock, dagCommand } from "../../plan/shell";
import { stateExportScript } from "./stateExport";

export function migrationText(analysis: Analysis, generated: Generated, table: string): string {
  const steps = [setUp(analysis, generated), rehearsal(analysis), cutover(analysis), backfills(analysis)].filter(
    (step) => step !== undefined,
  );
  const blocks = [
    "# Moving from Dagster to Airflow",
    "## Unfinished",
    unfinished(analysis, generated),
    ...steps.flatMap(([title, ...paragraphs], index) => [`## Step ${index + 1}: ${title}`, ...paragraphs]),
    "## What became what",
    table.trimEnd(),
  ];
  return `${blocks.join("\n\n")}\n`;
}

type Step = [title: string, ...blocks: string[]] | undefined;

function unfinished({ root }: Analysis, generated: Generated): string {
  const lines = generated.unfinished.map(({ dag, span, reason }) => {
    const place = `${displayPath(root, span.unit.file.path)}:${lineOf(span)}`;
    return `- [ ] ${markdownCode(dag.id)}, from ${markdownCode(place)}: ${markdownText(reason)}`;
  });
  if (lines.length === 0) return "Nothing: all the code was translated.";
  return `These could not be translated. Finish each before its DAG is unpaused.\n\n${[...new Set(lines)].join("\n")}`;
}

function setUp({ plan, settings }: Analysis, { files }: Generated): Step {
  const hasPlugins = files.some(({ path }) => path.startsWith("plugins/"));
  const queues = new Set(plan.dags.flatMap(({ schedule }) => (schedule.kind === "queue" ? [schedule.queue] : [])));
  const connections = [...queues].map((kind) => markdownCode(QUEUES[kind].connection)).join(", ");
  return [
    "install",
    `From this folder, for every component of Airflow ${settings.airflowVersion}. Each DAG starts paused.`,
    codeBlock("sh", [
      "pip install -r requirements.txt",
      'export PYTHONPATH="$PWD"',
      'export AIRFLOW__CORE__DAGS_FOLDER="$PWD/dags"',
      ...(hasPlugins ? ['export AIRFLOW__CORE__PLUGINS_FOLDER="$PWD/plugins"'] : []),
    ]),
    ...(hasPlugins
      ? ["Restart the scheduler, the API server and the DAG processor, so that they load `plugins/`."]
      : []),
    ...(connections ? [`The queue watchers need a running triggerer, and these connections: ${connections}.`] : []),
  ];
}

/** A key that exists, if one is known from source. */
function sampleKey(partitions: Partitions, at: number): string | undefined {
  if (partitions.kind === "time") return lastWindow(partitions, at)?.key;
  if (partitions.kind === "static") return partitions.keys[0];
  if (partitions.kind !== "multi") return undefined;
  const dimensions = [...partitions.dimensions].sort(([a], [b]) => (a < b ? -1 : 1));
  const parts = dimensions.map(([, dimension]) => sampleKey(dimension, at));
  return parts.includes(undefined) ? undefined : parts.join("|");
}

function rehearsal({ plan, now }: Analysis): Step {
  const commands = plan.dags.filter(doesWork).flatMap(({ id, keys }) => {
    if (keys.kind === "none") return [];
    const key = sampleKey(keys.partitions, now);
    const command = dagCommand("test", id, "--conf", JSON.stringify({ partition_key: key ?? "KEY" }));
    return key === undefined ? [`# Twice, with a key of your own: ${command}`] : [command, command];
  });
  if (commands.length === 0) return undefined;
  return [
    "run each partitioned DAG twice on one key",
    "Retries and backfills repeat keys. After the second run, check that the data is as it was after the first, " +
      "with no row doubled. These commands do real work, and need no unpausing.",
    codeBlock("sh", commands),
  ];
}

function cutover({ plan, now }: Analysis): Step {
  const triggerRows = plan.rows.filter(({ subject }) => ["schedule", "sensor", "condition"].includes(subject.kind));
  const triggers = Map.groupBy(triggerRows, (row) => row.dag);
  const script = stateExportScript(plan);
  const groups = cutoverGroups(plan.dags).flatMap((dags, index) => {
    const rows = dags.flatMap((dag) => triggers.get(dag) ?? []);
    const names = rows.map(({ name, subject }) => `${subject.kind} ${markdownCode(name)}`).join(", ");
    return [
      `### Group ${index + 1}`,
      [safeTime(dags, now), names && `Stop in Dagster: ${names}.`].filter(Boolean).join(" "),
      codeBlock(
        "sh",
        dags.map(
          (dag) =>
            dagCommand("unpause", dag.id) +
            (isStopped(dag, triggers.get(dag) ?? []) ? "  # if it was on in Dagster" : ""),
        ),
      ),
    ];
  });
  return [
    "cut over",
    "The DAGs of a group depend on each other, so move a group at a time: stop its triggers in Dagster, let its runs " +
      "finish, then unpause in the order given. A paused DAG never sees an event, so consumers come first.",
    ...(script
      ? [
          "Between stopping and unpausing, carry Dagster's state across. Without it, a sensor starts again every run that " +
            "it has ever asked for. Run this where `DAGSTER_HOME` is set, with the lists cut down to the group:",
          codeBlock("python", [script]),
          codeBlock("sh", ["airflow variables import variables.json"]),
        ]
      : []),
    ...groups,
  ];
}

/** Whether the trigger behind the DAG's schedule is off by default. A DAG that others start must always be unpaused. */
function isStopped({ schedule, trigger }: PlannedDag, rows: readonly Row[]): boolean {
  if (trigger) return !trigger.running;
  const conditions = rows.filter(({ subject }) => subject.kind === "condition");
  return schedule.kind !== "manual" && conditions.length > 0 && conditions.every((row) => row.stopped);
}

function safeTime(dags: readonly PlannedDag[], now: number): string {
  const quiet = quietStretch(dags, now);
  if (!quiet) return "Any time is safe.";
  const { from, length } = quiet;
  if (length < 15 * MINUTE)
    return "It ticks too often to move between two ticks: expect to miss a few, and backfill them.";
  const clock = (time: number): string => formatInZone("%H:%M", time, "UTC");
  // Late enough for the last tick's runs to have ended, and early enough to finish before the next.
  const safe = floorTo(from + length * 0.7, length >= 4 * HOUR ? HOUR : MINUTE);
  const reason =
    length === DAY
      ? `It ticks only at ${clock(from)}`
      : `Nothing ticks between ${clock(from)} and ${clock(from + length)}`;
  return `Safe time: **${clock(safe)} UTC**. ${reason}.`;
}

function backfills({ plan, now, settings }: Analysis): Step {
  const commands = plan.dags.filter(doesWork).flatMap((dag) => {
    const time = dag.keys.kind === "none" ? undefined : timePartitionsOf(dag.keys.partitions);
    return time ? backfillCommands(dag, time, { now, version: settings.airflowVersion }) : [];
  });
  if (commands.length === 0) return undefined;
  return [
    "backfill",
    "Neither engine fills gaps by itself. A backfill of a paused DAG never runs, so unpause first. Each command is for " +
      "the newest partition: move its start back to cover what is missing. Producers come first, so let each finish.",
    codeBlock("sh", commands),
  ];
}

function doesWork({ tasks }: PlannedDag): boolean {
  return tasks.some(({ work }) => work.kind === "computation" || work.kind === "op-job");
}
