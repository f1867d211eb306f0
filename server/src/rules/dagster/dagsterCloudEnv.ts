import { resolve } from "node:path";
import { cloudVariableReads } from "../../dagster/bodies/cloudEnvironment";
import { opsIn } from "../../dagster/bodies/ops";
import { isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { definitionOf } from "../../plan/definitions";
import { bodyOfRow } from "../../plan/deltas/assets";
import type { Plan, Row } from "../../plan/types";
import type { StringConstant } from "../../python/syntax/ast";
import { locate, type Span } from "../../python/syntax/span";
import { FunctionValue } from "../../python/values";
import { exampleOf } from "../examples";
import { sourcesOf } from "../sources";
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
  const inFile = rows.filter(({ span }) => span.unit.file === read.unit.file);
  return inFile
    .filter((row) =>
      [definitionOf(row.subject), ...opsIn(bodyOfRow(row))].some((each) => "fn" in each && holds(each.fn)),
    )
    .map(({ name }) => name);
}

const reported = new WeakMap<StringConstant, { readonly plan: Plan; readonly findings: Finding[] }>();

function cloudReads(analysis: Analysis): Finding[] {
  const { plan, root, settings } = analysis;
  const findings: Finding[] = [];
  for (const file of plan.locations.length > 0 ? sourcesOf(analysis) : []) {
    for (const read of cloudVariableReads(file)) {
      let known = reported.get(read);
      if (known?.plan !== plan) {
        const isMoving = !isWithin(resolve(root, settings.output), file.path) && !isScript(file.text);
        reported.set(read, (known = { plan, findings: isMoving ? [findingAt(read, plan)] : [] }));
      }
      findings.push(...known.findings);
    }
  }
  return findings;
}

function findingAt(read: StringConstant, plan: Plan): Finding {
  const message = `${read.value} belongs to Dagster+, so it will be unset in Airflow. Read a variable of your own here.`;
  return { severity: "warning", span: read, message, subjects: definitionsAround(read, plan.rows) };
}
