import { dataVersionNotes, lostNotes } from "../../plan/deltas/lost";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, eachBody, reporting } from "./rows";

export const lostInAirflow: Rule = {
  name: "lost-in-airflow",
  side: "dagster",
  severities: ["hint"],
  summary: "`code_version`, data versions, and any other argument that has no counterpart.",
  explanation: `
Airflow cannot tell that an asset is out of date with its code or its input, so code versions and data versions are
lost. Pools, executors, and tags that steer Dagster have counterparts that depend on your deployment, so they are left
for you to set.

Nothing is dropped silently: any argument that the translation does not use is named in its definition's row. Metadata
for Dagster's catalog is named there too, without a hint.`,
  example: exampleOf(`
    @dg.asset(code_version="3")
    def rates(): ...`),
  check: (analysis) => [...lostArguments(analysis), ...dataVersions(analysis)],
};

const lostArguments = eachRow(["schedule", "sensor", "asset", "job", "check"], reporting("hint", lostNotes));
const dataVersions = eachBody(["asset"], reporting("hint", dataVersionNotes));
