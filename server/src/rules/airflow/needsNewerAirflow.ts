import { awaitedBy, clockOf, mapperFor, readerOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowFile } from "../../airflow/model";
import { expressionAt } from "../../airflow/origin";
import { codeOf, entryPoints } from "../../airflow/tasks/code";
import {
  atLeast,
  type Feature,
  featureSince,
  firstReleaseWith,
  hasFeature,
  homesOf,
  isOpen,
  moduleOf,
  type Release,
} from "../../airflow/versions";
import type { Analysis } from "../../plan/analysis";
import type { Alias } from "../../python/syntax/ast";
import { type Span, textOf } from "../../python/syntax/span";
import type { Finding, Fix, Rule } from "../types";
import { importsOf, renameDatasets } from "./fixes/datasets";
import { fix } from "./fixes/fix";
import { dagIdsIn, example } from "./shared";

export const needsNewerAirflow: Rule = {
  name: "needs-newer-airflow",
  side: "airflow",
  severities: ["error"],
  summary: "Code uses a name or an argument that its version of Airflow lacks.",
  explanation: `The file fails to import, and all its DAGs are gone. The version is the one that the project pins; Airflow 3 code with no pin
is judged for the target version of the settings.

Where the name only lives in another module there, the fix imports it from that. Below 3.2 there are no partition keys: use
\`CronDataIntervalTimetable\`, and take the window from the data interval.`,
  example: example(
    {
      "requirements.txt": `apache-airflow==3.1.0
`,
      "dags/load.py": `from airflow.sdk import CronTriggerTimetable, dag, task


@dag(schedule=CronTriggerTimetable("0 3 * * *", timezone="UTC"))
def load():
    task(lambda: None, task_id="work")()


load()
`,
    },
    [
      "import CronTriggerTimetable, dag, task",
      `import dag, task
from airflow.timetables.trigger import CronTriggerTimetable`,
    ],
  ),
  *check(analysis) {
    for (const file of analysis.airflow.files.values()) {
      for (const [module, alias] of importsOf(analysis, file.path)) {
        const message = importProblem(module, alias.name, file.release);
        if (!message) continue;
        yield {
          severity: "error",
          span: alias.nameSpan,
          message,
          subjects: dagIdsIn(analysis, file.path),
          fixes: importFixes(analysis, file, alias),
        };
      }
    }
    for (const dag of analysis.airflow.dags) yield* featureFindings(dag);
  },
};

function importProblem(module: string, name: string, release: Release): string | undefined {
  const home = homesOf(name).find(([each]) => each === module);
  if (!home)
    return /^airflow\.sdk\b/.test(module) && !atLeast(release, "3.0")
      ? `Airflow ${release} has no ${module}, which came with 3.0.`
      : undefined;
  // Providers are installed apart from Airflow.
  if (isOpen(home, release) || module.startsWith("airflow.providers.")) return undefined;
  const [, since, removed] = home;
  const elsewhere = moduleOf(name, release);
  if (atLeast(release, since)) return `Airflow ${release} has no ${module}, which was removed in ${removed}.`;
  if (elsewhere) return `On Airflow ${release}, ${name} is in ${elsewhere}; ${module} has it from ${since} on.`;
  return `Airflow ${release} has no ${name}, which came with ${firstReleaseWith(name)}.`;
}

function importFixes(analysis: Analysis, file: AirflowFile, alias: Alias): Fix[] {
  const { name } = alias;
  if (name.startsWith("Dataset") && atLeast(file.release, "3.0")) return [renameDatasets(analysis, file)];
  if (name === "CronPartitionTimetable") return intervalFixes(analysis, file, alias);
  const module = moduleOf(name, file.release);
  if (!module || alias.asname) return [];
  return [
    fix(`Import ${name} from ${module}`, (editor) => {
      editor.at(alias).dropImport(alias);
      editor.at(alias).from(module, name);
    }),
  ];
}

/** An offset of -1 is what a data interval gives. */
function intervalFixes({ airflow }: Analysis, { path, release }: AirflowFile, alias: Alias): Fix[] {
  const clocks = airflow.dags.filter((dag) => dag.path === path).flatMap(({ schedule }) => clockOf(schedule) ?? []);
  const keyed = clocks.flatMap(({ timetable, origin }) =>
    timetable.kind === "cron-partition" && origin ? [{ timetable, origin }] : [],
  );
  if (keyed.length === 0 || keyed.some(({ timetable }) => timetable.runOffset !== -1)) return [];
  return [
    fix("Use CronDataIntervalTimetable", (editor) => {
      const file = editor.at(alias);
      file.dropImport(alias);
      const name = file.from(moduleOf("CronDataIntervalTimetable", release) ?? "", "CronDataIntervalTimetable");
      for (const [call, origin] of new Map(keyed.map((each) => [each.origin.call, each.origin]))) {
        const [cron, timezone] = ["cron", "timezone"].map((argument) =>
          textOf(origin.arguments.get(argument)?.span ?? call),
        );
        editor.at(call).replace(call, `${name}(${cron}, timezone=${timezone})`);
      }
    }),
  ];
}

function* featureFindings({ id, release, schedule, scheduleSpan, tasks }: AirflowDag): Iterable<Finding> {
  const uses: [Feature, what: string, Span | undefined][] = [
    ["run-immediately", "run_immediately", clockOf(schedule)?.origin?.arguments.get("run_immediately")?.span],
    [
      "asset-expressions",
      "| or & between datasets",
      "assets" in schedule && expressionAt(scheduleSpan)?.kind === "BinOp" ? scheduleSpan : undefined,
    ],
  ];
  if (schedule.kind === "keyed-assets") {
    for (const { target } of awaitedBy(schedule)) {
      uses.push([
        "local-keys",
        "timezone on a mapper",
        readerOf(mapperFor(schedule, target))?.origin.arguments.get("timezone")?.span,
      ]);
    }
  }
  const functions = hasFeature(release, "add-partitions") ? [] : tasks.flatMap(entryPoints);
  for (const { words, nodes } of functions.map(codeOf)) {
    if (!words.has("add_partitions") || words.has("hasattr")) continue;
    uses.push([
      "add-partitions",
      "add_partitions",
      nodes.find((node) => node.kind === "Attribute" && node.attr === "add_partitions"),
    ]);
  }
  for (const [feature, what, span] of uses) {
    if (!span || hasFeature(release, feature)) continue;
    yield {
      severity: "error",
      span,
      subjects: [id],
      message: `Airflow ${release} has no ${what}, which came with ${featureSince(feature)}.`,
    };
  }
}
