import { clockOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowFile } from "../../airflow/model";
import { type Reference, referencesIn, topImports } from "../../airflow/references";
import { atLeast, firstReleaseWith, homesOf, isOpen, moduleOf, type Release, removalOf } from "../../airflow/versions";
import type { Analysis } from "../../plan/analysis";
import type { Alias } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import type { Finding, Fix, Rule } from "../types";
import { renameDatasets } from "./fixes/datasets";
import { fix, replacing } from "./fixes/fix";
import { keywordOf, nodesAround } from "./fixes/nodes";
import { missingFeatures } from "./missingFeatures";
import { dagsIn, dagsMadeWith, example } from "./shared";

export const needsNewerAirflow: Rule = {
  name: "needs-newer-airflow",
  side: "airflow",
  severities: ["error"],
  summary: "Code uses a name or an argument that its version of Airflow lacks.",
  explanation: `The file fails to import, and all its DAGs are gone; inside a task, the task fails. The version is the one that the project pins;
Airflow 3 code with no pin is judged for the target version of the settings. A name counts however it is reached: imported, as
\`sdk.Name\`, or through \`import *\`. Code under \`try\` or \`if\` is taken to be written for several versions.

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
    for (const file of analysis.airflow.files.values()) yield* missingNames(analysis, file);
    for (const dag of analysis.airflow.dags) {
      yield* missingFeatures(dag);
      yield* removedArguments(analysis, dag);
    }
  },
};

function* missingNames(analysis: Analysis, file: AirflowFile): Iterable<Finding> {
  const { path, release, pinned } = file;
  const failed = new Set<Alias>();
  for (const reference of referencesIn(analysis.program, path, dagsMadeWith(analysis, path))) {
    const { alias, form, span } = reference;
    // Without a pin, code is taken for Airflow 2 only because its imports do not show 3.
    if (failed.has(alias) || (form !== "import" && !pinned && !atLeast(release, "3.0"))) continue;
    const message = problemOf(reference, release);
    if (!message) continue;
    if (form === "import") failed.add(alias);
    const subjects = dagsIn(analysis, path).map(({ id }) => id);
    yield { severity: "error", span, message, subjects, fixes: fixesFor(analysis, file, reference) };
  }
}

function moduleProblem(module: string, release: Release): string | undefined {
  if (/^airflow\.sdk\b/.test(module) && !atLeast(release, "3.0"))
    return `Airflow ${release} has no ${module}, which came with 3.0.`;
  const removed = removalOf(module);
  return removed && atLeast(release, removed)
    ? `Airflow ${release} has no ${module}, which was removed in ${removed}.`
    : undefined;
}

function problemOf({ module, name = "" }: Reference, release: Release): string | undefined {
  const home = homesOf(name).find(([each]) => each === module);
  // `from airflow import sdk` names a module too.
  if (!home) return moduleProblem(module, release) ?? moduleProblem(`${module}.${name}`, release);
  // Providers are installed apart from Airflow.
  if (isOpen(home, release) || module.startsWith("airflow.providers.")) return undefined;
  const [, since] = home;
  const elsewhere = moduleOf(name, release);
  if (atLeast(release, since)) return moduleProblem(module, release);
  if (elsewhere) return `On Airflow ${release}, ${name} is in ${elsewhere}; ${module} has it from ${since} on.`;
  return `Airflow ${release} has no ${name}, which came with ${firstReleaseWith(name)}.`;
}

function fixesFor(analysis: Analysis, file: AirflowFile, { name = "", span, alias, form }: Reference): Fix[] {
  const isAtTop = topImports(analysis.program, file.path).some((each) => each.span === span);
  if (name.startsWith("Dataset") && atLeast(file.release, "3.0"))
    return isAtTop ? [renameDatasets(analysis, file)] : [];
  if (name === "CronPartitionTimetable") return isAtTop ? intervalFixes(analysis, file, alias) : [];
  const module = moduleOf(name, file.release);
  if (!module) return [];
  const title = `Import ${name} from ${module}`;
  if (form !== "import")
    return [fix(title, (editor) => editor.at(span).replace(span, editor.at(span).from(module, name)))];
  if (isAtTop && !alias.asname) {
    return [
      fix(title, (editor) => {
        editor.at(alias).dropImport(alias);
        editor.at(alias).from(module, name);
      }),
    ];
  }
  const [statement] = nodesAround(alias);
  const isAlone = statement?.kind === "ImportFrom" && statement.names.length === 1;
  return isAlone ? [replacing(title, statement.moduleSpan, module)] : [];
}

function* removedArguments(
  { airflow, program }: Analysis,
  { id, path, release, origin }: AirflowDag,
): Iterable<Finding> {
  if (!atLeast(release, "3.0") || origin.api.startsWith("asset")) return;
  for (const name of ["schedule_interval", "timetable"]) {
    const argument = origin.arguments.get(name);
    if (!argument) continue;
    // A file that imports the SDK only under `try` may well be run by Airflow 2.
    const needsSdk = topImports(program, path).some(({ module }) => module.startsWith("airflow.sdk"));
    if (!needsSdk && !airflow.files.get(path)?.pinned) continue;
    const written = keywordOf(origin.call, name)?.argSpan;
    yield {
      severity: "error",
      span: written ?? argument.span,
      subjects: [id],
      message: `Airflow ${release} has no ${name} argument, which was removed in 3.0.`,
      fixes:
        written && !origin.arguments.has("schedule") ? [replacing("Rename it to schedule", written, "schedule")] : [],
    };
  }
}

/** An offset of -1 is what a data interval gives. */
function intervalFixes(analysis: Analysis, { path, release }: AirflowFile, alias: Alias): Fix[] {
  const clocks = dagsIn(analysis, path).flatMap(({ schedule }) => clockOf(schedule) ?? []);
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
