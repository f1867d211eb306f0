import { resolve } from "node:path";
import { concatenated, sameItems } from "../../collections";
import { CLOUD_PREFIX, cloudVariableReads } from "../../dagster/bodies/cloudEnvironment";
import { opsIn } from "../../dagster/bodies/ops";
import { isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { definitionOf } from "../../plan/definitions";
import { bodyOfRow } from "../../plan/deltas/assets";
import { rowsInFile } from "../../plan/rowsByFile";
import type { Plan, Row } from "../../plan/types";
import type { StringConstant } from "../../python/syntax/ast";
import type { SourceFile } from "../../python/syntax/sourceFile";
import { locate, type Span } from "../../python/syntax/span";
import { FunctionValue } from "../../python/values";
import { exampleOf } from "../examples";
import { sourcesWith } from "../sources";
import type { Finding, Rule } from "../types";

export const dagsterCloudEnv: Rule = {
  name: "dagster-cloud-env",
  side: "dagster",
  severities: ["warning"],
  summary: "Code that reads a `DAGSTER_CLOUD_*` variable.",
  explanation: `
Dagster+ sets these variables, and nothing does after the move. Code that picks a database by
\`DAGSTER_CLOUD_DEPLOYMENT_NAME\` then falls back to its default, which is usually the development one, and runs green.

Read a variable of your own instead, and set it in both systems before cutover. To have Dagshift read the project as
production does, put the variable in the \`env\` setting.`,
  example: exampleOf(`
    DATABASE = "prod" if os.getenv("DAGSTER_CLOUD_DEPLOYMENT_NAME") == "prod" else "dev"

    @dg.asset
    def rates(): ...`),
  check: cloudReads,
};

/** A script that does not import Dagster, such as one for CI, is not part of what moves. */
function isScript(text: string): boolean {
  return /^if __name__ ==/m.test(text) && !/^\s*(from|import) dagster/m.test(text);
}

/** The assets, jobs and triggers in whose own function a read stands. */
function definitionsAround(read: Span, rows: readonly Row[]): string[] {
  const { start } = locate(read);
  const holds = (fn: unknown): boolean => {
    if (!(fn instanceof FunctionValue) || fn.node.unit.file !== read.unit.file) return false;
    const place = locate(fn.node);
    return place.start <= start && start < place.end;
  };
  return rows
    .filter((row) =>
      [definitionOf(row.subject), ...opsIn(bodyOfRow(row))].some((each) => "fn" in each && holds(each.fn)),
    )
    .map(({ name }) => name);
}

/** A file's findings, and what they were made from. */
interface Reported {
  readonly text: string;
  readonly rows: readonly Row[];
  readonly findings: readonly Finding[];
  plan: Plan;
}

const reported = new WeakMap<SourceFile, Reported>();

function cloudReads(analysis: Analysis): Finding[] {
  const files = analysis.plan.locations.length > 0 ? sourcesWith(analysis, CLOUD_PREFIX) : [];
  return concatenated(files.map((file) => findingsIn(file, analysis)));
}

function findingsIn(file: SourceFile, { plan, root, settings }: Analysis): readonly Finding[] {
  const { text, path } = file;
  let known = reported.get(file);
  const rows = known?.plan === plan ? known.rows : rowsInFile(plan, file);
  if (known?.text !== text || !sameItems(known.rows, rows)) {
    const isMoving = !isWithin(resolve(root, settings.output), path) && !isScript(text);
    const findings = isMoving ? cloudVariableReads(file).map((read) => findingAt(read, rows)) : [];
    reported.set(file, (known = { text, rows, findings, plan }));
  }
  known.plan = plan;
  return known.findings;
}

function findingAt(read: StringConstant, rows: readonly Row[]): Finding {
  const message = `${read.value} belongs to Dagster+, so it will be unset in Airflow. Read a variable of your own here.`;
  return { severity: "warning", span: read, message, subjects: definitionsAround(read, rows) };
}
