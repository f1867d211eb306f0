import assert from "node:assert/strict";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { copyOfExample, dagshift, useServers } from "../support/dagshift";

const FILES = [
  ...["marts", "ingest", "definitions", "resources", "extra"].map((name) => `src/bikeshare/${name}.py`),
  "airflow_project/dags/rebalancing_plan.py",
  "airflow_project/dags/load_trips.py",
  "airflow_project/include/assets.py",
];
const REPLACEMENTS = [
  ["0 6 * * *", "0 9 * * 1"],
  ["0 3 * * *", "0 4 * * *"],
  ["2021-03-01", "2026-12-25"],
  ["partitions_def=daily", "code_version='1'"],
  ["eager()", "on_cron(MORNING)"],
  ["def docks", "def stands"],
  ["catchup=False", "catchup=True"],
  ["    return ", "    print(os.getenv('DAGSTER_CLOUD_URL'))\n    return "],
  ["import dagster as dg", "import os\nimport dagster as dg"],
  ["@dg.asset", "# dagshift: accept[on-cron-inversion] fine\n@dg.asset"],
  ["[ingest, marts]", "[marts]"],
];
const SETTINGS = [
  'airflow-version = "3.1"',
  'severity.partitioned-upstream = "error"',
  'granularity.trips = "standalone"',
  "",
];
const SEVERITIES = [undefined, "error", "warning", "information", "hint"];

const anyStep = fc.record({
  kind: fc.constantFrom("replace", "replace", "replace", "cut", "duplicate", "rename", "delete", "restore", "settings"),
  file: fc.constantFrom(...FILES),
  other: fc.constantFrom(...FILES),
  number: fc.noBias(fc.nat(10_000)),
});

async function take(editor, root, originals, { kind, file, other, number }) {
  const path = join(root, file);
  const isOpen = (name) => editor.documents.has(editor.uri(name));
  if (kind === "settings") {
    writeFileSync(join(root, "dagshift.toml"), SETTINGS[number % SETTINGS.length]);
    return editor.watched(["dagshift.toml", 2]);
  }
  if (kind === "rename" || kind === "delete" || kind === "restore") {
    if (isOpen(file)) await editor.close(file);
    const existed = existsSync(path);
    if (kind === "restore") {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, originals[file]);
      return editor.watched([file, existed ? 2 : 1]);
    }
    if (!existed || existsSync(join(root, other)) === (kind === "rename")) return undefined;
    mkdirSync(dirname(join(root, other)), { recursive: true });
    if (kind === "rename") renameSync(path, join(root, other));
    else rmSync(path);
    return editor.watched([file, 3], [other, 1]);
  }
  if (!existsSync(path)) return undefined;
  if (!isOpen(file)) await editor.open(file);
  const text = editor.text(file);
  const at = number % (text.length + 1);
  if (kind === "cut") return editor.splice(file, at, at + (number % 7), "");
  if (kind === "duplicate") return editor.splice(file, at, at, text.slice(at, at + (number % 90)));
  const possible = REPLACEMENTS.filter(([before]) => text.includes(before));
  return possible.length > 0 ? editor.replace(file, ...possible[number % possible.length]) : undefined;
}

describe("after any sequence of edits, renames, deletions and settings changes", () => {
  const start = useServers();
  const seeds = Number(process.env.DAGSHIFT_SEEDS ?? 4);

  for (let seed = 1; seed <= seeds; seed++) {
    it(`the server's findings equal a cold check's (seed ${seed})`, async () => {
      const root = copyOfExample();
      writeFileSync(
        join(root, "src/bikeshare/extra.py"),
        "import dagster as dg\n\n@dg.asset(deps=['trips'])\ndef extra():\n    return 1\n",
      );
      if (seed % 2 === 0) dagshift(["convert", root]);
      const editor = await start([root]);
      const originals = Object.fromEntries(
        FILES.map((file) => [file, existsSync(join(root, file)) ? editor.text(file) : ""]),
      );

      for (const [index, step] of (await fc.sample(anyStep, { seed, numRuns: 40 })).entries()) {
        await take(editor, root, originals, step);
        await editor.settled();
        if (index % 10 !== 9) continue;
        editor.saveAll();
        const live = [...editor.published].flatMap(([uri, diagnostics]) =>
          diagnostics.map(({ code, severity, range, message, relatedInformation }) =>
            JSON.stringify([
              uri,
              code,
              SEVERITIES[severity],
              range,
              message,
              relatedInformation.map(({ location }) => location),
            ]),
          ),
        );
        const cold = dagshift(["check", root, "--format", "json"])
          .json()
          .diagnostics.map(({ file, rule, severity, range, message, related }) =>
            JSON.stringify([
              editor.uri(file),
              rule,
              severity,
              range,
              message,
              related.map((other) => ({ uri: editor.uri(other.file), range: other.range })),
            ]),
          );
        assert.deepEqual(live.sort(), cold.sort(), `after step ${index}`);
      }
    });
  }
});
