import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyOfExample, dagshift, EXAMPLE } from "../support/dagshift";
import { writeProject } from "../support/project";

const SECOND_INVERSION = `

@dg.asset(deps=["docks"], automation_condition=dg.AutomationCondition.on_cron("0 8 * * *"))
def late_plan(): ...
`;

const warningsOf = (result) =>
  result
    .json()
    .diagnostics.filter(({ severity }) => severity === "warning")
    .map(({ rule, subjects }) => `${rule} ${subjects}`);

describe("dagshift check", () => {
  it("finds the example's traps, with its own names and numbers", () => {
    const result = dagshift(["check", EXAMPLE, "--format", "json"]);
    assert.equal(result.status, 1);
    assert.deepEqual(warningsOf(result).sort(), [
      "catchup-run-storm load_trips_schedule",
      "freshness-as-task docks",
      "latest-window-only station_usage",
      "on-cron-inversion rebalancing_plan",
      "partitioned-upstream station_usage",
    ]);
    const byRule = Object.fromEntries(result.json().diagnostics.map((diagnostic) => [diagnostic.rule, diagnostic]));
    assert.match(byRule["catchup-run-storm"].message, /2,13[34] runs/);
    assert.equal(byRule["on-cron-inversion"].file, "src/bikeshare/marts.py");
    assert.deepEqual(
      new Set(byRule["on-cron-inversion"].related.map(({ file }) => file)),
      new Set(["src/bikeshare/ingest.py"]),
    );
  });

  it("prints places that a terminal can open", () => {
    assert.match(
      dagshift(["check", "examples/bikeshare"]).stdout,
      /^examples\/bikeshare\/src\/bikeshare\/marts\.py:11:\d+: warning \[on-cron-inversion\] /m,
    );
  });

  it("checks one file in the light of its whole project", () => {
    const result = dagshift(["check", join(EXAMPLE, "src/bikeshare/definitions.py"), "--format", "json"]);
    assert.deepEqual(warningsOf(result), ["catchup-run-storm load_trips_schedule"]);
  });

  it("passes a project with neither engine", () => {
    const { status, stdout } = dagshift(["check", writeProject({ "a.py": "def asset(f): ...\n@asset\ndef a(): ..." })]);
    assert.deepEqual([status, stdout], [0, "No findings.\n"]);
  });

  it("never reads its own environment or a .env file", () => {
    const root = writeProject({
      ".env": "CRON=1 1 * * *",
      "defs.py": `
        import os
        import dagster as dg

        @dg.asset(automation_condition=dg.AutomationCondition.on_cron(os.getenv("CRON", "2 2 * * *")))
        def a(): ...
        `,
    });
    const cronOf = (...flags) =>
      dagshift(["inventory", root, ...flags], { env: { CRON: "3 3 * * *" } }).json().assets[0].automationCrons[0].cron;
    assert.equal(cronOf(), "2 2 * * *");
    assert.equal(cronOf("--env", "CRON=4 4 * * *"), "4 4 * * *");
  });

  it("passes when the severities say so", () => {
    const root = copyOfExample();
    const rules = warningsOf(dagshift(["check", root, "--format", "json"])).map(
      (warning) => `${warning.split(" ")[0]} = "hint"`,
    );
    appendFileSync(join(root, "pyproject.toml"), `[tool.dagshift.severity]\n${rules.join("\n")}\n`);
    assert.equal(dagshift(["check", root]).status, 0);
  });

  it("with a baseline, fails only on new findings, wherever the old ones move", () => {
    const root = copyOfExample();
    const [baseline, marts] = [join(root, "baseline.json"), join(root, "src/bikeshare/marts.py")];
    assert.equal(dagshift(["check", root, "--write-baseline", baseline]).status, 0);
    writeFileSync(marts, `# Moved down.\n\n${readFileSync(marts, "utf8")}`);
    assert.equal(dagshift(["check", root, "--baseline", baseline, "--now", "2028-01-01"]).status, 0);
    appendFileSync(marts, SECOND_INVERSION);
    const result = dagshift(["check", root, "--baseline", baseline, "--format", "json"]);
    assert.deepEqual([result.status, warningsOf(result)], [1, ["on-cron-inversion late_plan"]]);
  });

  it("reads a baseline of format version 1", () => {
    const findings = [
      { rule: "catchup-run-storm", file: "src/bikeshare/definitions.py", subjects: ["load_trips_schedule"] },
    ];
    const baseline = join(
      writeProject({ "b.json": `\uFEFF${JSON.stringify({ version: 1, findings })}\r\n` }),
      "b.json",
    );
    assert.equal(dagshift(["check", join(EXAMPLE, findings[0].file), "--baseline", baseline]).status, 0);
  });

  it("writes a baseline over nothing else", () => {
    const path = join(writeProject({ "package.json": '{"name": "mine"}' }), "package.json");
    assert.equal(dagshift(["check", EXAMPLE, "--write-baseline", path]).status, 2);
    assert.equal(readFileSync(path, "utf8"), '{"name": "mine"}');
  });

  it("does not count a row as done while its DAG has an error", () => {
    const root = copyOfExample();
    dagshift(["convert", root]);
    assert.equal(dagshift(["check", root, "--complete"]).status, 0);
    const dag = join(root, "airflow_project/dags/load_trips.py");
    writeFileSync(dag, readFileSync(dag, "utf8").replace("def trips():", "def trips(logical_date):"));
    const { incomplete } = dagshift(["check", root, "--complete", "--format", "json"]).json();
    const schedule = incomplete.find(({ name }) => name === "load_trips_schedule");
    assert.equal(schedule.status, "differs");
    assert.match(schedule.difference, /logical_date/);
  });

  it("gives SARIF and GitHub annotations at the same places as JSON", () => {
    const run = (format) => dagshift(["check", ".", "--format", format], { cwd: EXAMPLE });
    const expected = run("json")
      .json()
      .diagnostics.map(({ rule, file, range }) => [rule, file, range.start.line + 1]);
    const sarif = run("sarif").json();
    const [{ tool, results }] = sarif.runs;
    const inSarif = results.map(({ ruleIndex, locations: [{ physicalLocation: place }] }) => [
      tool.driver.rules[ruleIndex].id,
      place.artifactLocation.uri,
      place.region.startLine,
    ]);
    const inGitHub = [...run("github").stdout.matchAll(/^::\w+ file=(.*?),line=(\d+),.*?title=(.*?)::/gm)].map(
      ([, file, line, rule]) => [rule, file, Number(line)],
    );
    assert.equal(sarif.version, "2.1.0");
    assert.deepEqual(inSarif, expected);
    assert.deepEqual(inGitHub, expected);
  });
});
