/**
 * npx tsx bench/converted.ts [--causes] [--keep OUT] [--env NAME=VALUE] FOLDER...
 * How much of each project converts with nothing unfinished, as a Markdown table. Nothing converted is ever run.
 */
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { nodesOfJob } from "../server/src/emit/dag/nodes";
import { generate } from "../server/src/emit/generate";
import type { Generated } from "../server/src/emit/types";
import type { Plan } from "../server/src/plan/types";
import { analyse } from "../test/support/analyse";
import { engineProgram } from "../test/support/engines";
import { writeProject } from "../test/support/project";
import { printHeading, printRow } from "./measure";

const { values, positionals } = parseArgs({
  options: { causes: { type: "boolean" }, keep: { type: "string" }, env: { type: "string", multiple: true } },
  allowPositionals: true,
});
const env = new Map(values.env?.map((entry) => [entry.replace(/=.*/s, ""), entry.replace(/^.*?=/, "")]));

/** For each Python asset and op of a loaded code location, why it is unfinished in any DAG. */
function reasonsByUnit(plan: Plan, { unfinished }: Generated): Map<object, Set<string>> {
  const byTask = new Map<string, string[]>();
  for (const { dag, taskId, reason } of unfinished) {
    byTask.set(`${dag.id} ${taskId}`, [...(byTask.get(`${dag.id} ${taskId}`) ?? []), reason]);
  }
  const units = new Map<object, Set<string>>();
  for (const dag of plan.dags.filter(({ location }) => location.loaded)) {
    const add = (unit: object, ...taskIds: string[]) => {
      const reasons = taskIds.flatMap((id) => byTask.get(`${dag.id} ${id}`) ?? []);
      units.set(unit, new Set([...(units.get(unit) ?? []), ...reasons]));
    };
    for (const { id, work } of dag.tasks) {
      if (work.kind === "computation") {
        for (const asset of work.assets) if (asset.provider === "python") add(asset, id);
      } else if (work.kind === "op-job" && work.job.graph) {
        for (const node of nodesOfJob(work.job, work.job.graph, (name) => name)) add(node.op, node.id, id);
      }
    }
  }
  for (const { location } of plan.locations.filter(({ location }) => location.loaded)) {
    for (const asset of location.assets.values()) {
      const isMissing = asset.provider === "python" && asset.kind !== "external" && !units.has(asset);
      if (isMissing) units.set(asset, new Set(["no task runs it"]));
    }
  }
  return units;
}

/** Syntax errors, undefined names and imports of Dagster. */
function faultsIn(folder: string, { files }: Generated): string[] {
  const options = ["--isolated", "--no-cache", "--quiet", "--target-version=py314", "--output-format=concise"];
  const ruff = spawnSync(engineProgram("airflow", "ruff"), ["check", ...options, "--select=F821,F7", "."], {
    cwd: folder,
    encoding: "utf8",
  });
  if (ruff.error) throw ruff.error;
  const importers = files.filter(({ content }) =>
    /^\s*(from|import) dagster/m.test(typeof content === "string" ? content : ""),
  );
  return [...ruff.stdout.split("\n").filter(Boolean), ...importers.map(({ path }) => `${path} imports Dagster`)];
}

const percent = (part: number, whole: number) => (whole === 0 ? "" : `${Math.floor((100 * part) / whole)}%`);
const details: string[] = [];
let [allUnits, allFinished] = [0, 0];
printHeading("Converted with nothing unfinished", "Project", "Python assets and ops", "Finished", "Share", "Faults");
for (const folder of positionals.map((path) => resolve(path))) {
  const analysis = await analyse(folder, env.size > 0 ? { settings: { env } } : {});
  const generated = await generate(analysis);
  const output = writeProject(
    Object.fromEntries(generated.files.map(({ path, content }) => [path, Buffer.from(content)])),
  );
  if (values.keep) cpSync(output, join(values.keep, basename(folder)), { recursive: true });
  const units = [...reasonsByUnit(analysis.plan, generated).values()];
  const finished = units.filter((reasons) => reasons.size === 0).length;
  const faults = faultsIn(output, generated);
  printRow(
    basename(folder),
    String(units.length),
    String(finished),
    percent(finished, units.length),
    String(faults.length),
  );
  allUnits += units.length;
  allFinished += finished;
  const causes = new Map<string, number>();
  for (const reason of units.flatMap((reasons) => [...reasons])) causes.set(reason, (causes.get(reason) ?? 0) + 1);
  const commonest = [...causes].sort(([, a], [, b]) => b - a).map(([reason, count]) => `${count} ${reason}`);
  details.push(basename(folder), ...[...faults, ...commonest].map((line) => `  ${line}`));
  if (faults.length > 0) process.exitCode = 1;
}
printRow("All", String(allUnits), String(allFinished), percent(allFinished, allUnits), "");
if (values.causes) console.log(`\n${details.join("\n")}`);
