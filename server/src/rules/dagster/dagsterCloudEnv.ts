import { resolve } from "node:path";
import { cloudVariableReads } from "../../dagster/bodies/cloudEnvironment";
import { isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { exampleOf } from "../examples";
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

function cloudReads({ files, program, dagster, root, settings }: Analysis): Finding[] {
  if (dagster.locations.length === 0) return [];
  const output = resolve(root, settings.output);
  return files.flatMap((path) => {
    const file = program.source(path);
    const reads = file ? cloudVariableReads(file) : [];
    return (reads.length === 0 || isWithin(output, path) ? [] : reads).map((read) => ({
      severity: "warning",
      span: read,
      message: `Dagster+ sets ${read.value}, so it will be unset in Airflow. Read a variable of your own here.`,
      subjects: [],
    }));
  });
}
