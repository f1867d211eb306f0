import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachLocation } from "./rows";

export const unresolved: Rule = {
  name: "unresolved",
  side: "dagster",
  severities: ["information"],
  summary: "A definition that depends on something that cannot be known from source.",
  explanation: `
Dagshift never runs your code, so it cannot know what a database, an API or an unknown library returns. It does not guess:
rules that depend on such a value stay quiet, and generated code raises at that point.

The message says what is unknown and why. If it is an environment variable, give its value in the \`env\` setting or with
\`--env\`. A file or statement past one of the limits is reported here too, and the rest is still checked.`,
  example: exampleOf(`
    from calendar_service import nightly_cron

    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    nightly = dg.ScheduleDefinition(job=ingest, cron_schedule=nightly_cron())`),
  check: eachLocation(({ location }) => location.unresolved.map((each) => ({ ...each, severity: "information" }))),
};
