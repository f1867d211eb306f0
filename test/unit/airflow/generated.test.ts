import assert from "node:assert/strict";
import { join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { AIRFLOW_VERSIONS } from "../../../server/src/settings/settings";
import type { Project } from "../../../server/src/workspace/project";
import { analyse, openProject } from "../../support/analyse";
import { SOURCE } from "./source";
import { applied, type Files, findingsOf } from "./support";

async function converted(source: string, settings = {}): Promise<Files> {
  const { files } = await generate(await analyse({ "definitions.py": source }, { settings }));
  return Object.fromEntries(files.map(({ path, content }) => [`airflow_project/${path}`, String(content)]));
}

function unsettled({ plan, comparison }) {
  return plan.rows
    .map((row) => ({ row, ...comparison.matchOf(row) }))
    .filter(({ status }) => status !== "matches")
    .map(({ row, status, difference }) => ({ name: `${row.subject.kind} ${row.name}`, status, difference }));
}

const messages = (analysis) => findingsOf(analysis).map(({ rule, message }) => `${rule}: ${message}`);

describe("generated DAGs, read back", () => {
  for (const airflowVersion of AIRFLOW_VERSIONS) {
    it(`match, and are clean with or without their source, on Airflow ${airflowVersion}`, async () => {
      const settings = { airflowVersion };
      const files = await converted(SOURCE, settings);
      const analysis = await analyse({ "definitions.py": SOURCE, ...files }, { settings });
      assert.deepEqual([...messages(analysis), ...unsettled(analysis)], []);
      assert.deepEqual(messages(await analyse(files, { settings })), []);
    });
  }

  for (const [row, choice] of [
    ["condition:report", "asset-or-time"],
    ["condition:report", "fail"],
    ["condition:sessions", "rollup"],
    ["schedule:sales_schedule", "catchup"],
  ]) {
    it(`match when made with the alternative ${choice}, which only their header records`, async () => {
      const cutover = Date.parse("2026-06-01T00:00:00Z");
      const files = await converted(SOURCE, { cutover, choices: new Map([[row, choice]]) });
      assert.notDeepEqual(files, await converted(SOURCE, { cutover }));
      const analysis = await analyse({ "definitions.py": SOURCE, ...files }, { settings: { cutover } });
      assert.deepEqual([...messages(analysis), ...unsettled(analysis)], []);
    });
  }

  describe("after an edit", () => {
    let files: Files;
    let project: Project;

    before(async () => {
      files = { "definitions.py": SOURCE, ...(await converted(SOURCE)) };
      project = await openProject(files);
    });

    function edited<T>(changes: Files, look: (analysis) => T): T {
      const set = (name: string, text?: string) => project.setBuffer(join(project.options.root, name), text);
      for (const [name, text] of Object.entries(changes)) set(name, text);
      try {
        return look(project.analysis());
      } finally {
        for (const name of Object.keys(changes)) set(name);
      }
    }

    /** Each is made in every DAG file that has the text, one file at a time. */
    const MUTATIONS: [title: string, from: RegExp, to: string, rules: string[]][] = [
      ["no offset", /run_offset=-1/, "run_offset=0", ["partition-key-offset"]],
      ["a longer offset", /run_offset=-1/, "run_offset=-2", ["partition-key-offset"]],
      ["another key format", /key_format="%Y-%m-%d/, 'key_format="%Y%m%d', ["partition-key-format"]],
      [
        "another format of partitions",
        /fmt="%Y-%m-%d"(?=[^]*(LastPartition|Mapper|latest_window))/,
        'fmt="%d.%m.%Y"',
        ["partition-key-format", "translation-mismatch"],
      ],
      ["another zone", /(Timetable\(\s*"[^"]+",\s*timezone=)"[^"]+"/, '$1"Asia/Kolkata"', ["translation-mismatch"]],
      [
        "a zone that agrees in winter",
        /(Timetable\(\s*"[^"]+",\s*timezone=)"Europe\/London"/,
        '$1"UTC"',
        ["translation-mismatch"],
      ],
      ["another zone of partitions", /timezone="Europe\/Paris"/, 'timezone="Europe/Athens"', ["translation-mismatch"]],
      ["another minute", /(Timetable\(\s*")\d+ /, "$1 7 ", ["translation-mismatch"]],
      ["other weekdays", /1-5/, "1-6", ["translation-mismatch"]],
      [
        "the built-in timetable",
        /LastPartitionTimetable\(.*\)/,
        'CronPartitionTimetable("0 2 * * *", timezone="Europe/Paris", run_offset=-1, key_format="%Y-%m-%d")',
        ["dst-divergence"],
      ],
      ["| to &", /(schedule=\w+) \|/, "$1 &", ["eager-is-any"]],
      ["an upstream less", /(schedule=\w+) \| \w+/, "$1", ["translation-mismatch"]],
      ["a plain schedule on keys", /PartitionedAssetTimetable\(assets=(\w+)\)/, "[$1]", ["partitioned-upstream"]],
      ["no mapper", /partition_mapper_config=\{[^}]*\}/, "partition_mapper_config={}", ["translation-mismatch"]],
      [
        "another mapping",
        /ChildrenMapper\(Overlap\(\)/,
        "ChildrenMapper(Overlap(start_offset=-1)",
        ["translation-mismatch"],
      ],
      ["no tick guard", /updated_since_tick\([^]*?\)\s*>> /, "", ["on-cron-inversion"]],
      ["a dep less in the guard", /\[Dep\(\w+\), /, "[", ["on-cron-inversion"]],
      ["a guard on other ticks", /cron="0 6/, 'cron="0 7', ["on-cron-inversion"]],
      ["a guard beside the work", /(updated_since_tick\([^]*?\))\s*>> /, "$1, ", ["on-cron-inversion"]],
      ["no latest-window guard", /in_latest_window\(\w+\)\s*>> /, "", ["translation-mismatch"]],
      ["no deps-present guard", /deps_present\([^]*?\)\s*>> /, "", ["translation-mismatch"]],
      [
        "a misspelt upstream",
        /(schedule=\[?|assets=)([A-Z_]+)\b(?!\()/,
        '$1Asset(name=$2.name + "s", uri=$2.uri + "s")',
        ["translation-mismatch", "orphan-asset"],
      ],
      [
        "a misspelt outlet",
        /outlets=\[(\w+)\]/,
        'outlets=[Asset(name=$1.name, uri=$1.uri + "s")]',
        ["translation-mismatch"],
      ],
      ["no outlet", /outlets=\[\w+\]/, "outlets=[]", ["translation-mismatch"]],
      ["no edge", /orders\(\) >> /, "orders(), ", ["translation-mismatch"]],
      ["catchup", /(schedule=(?:Cron|Last)[^]*?)catchup=False/, "$1catchup=True", ["translation-mismatch"]],
      [
        "catchup from a date",
        /(schedule=(?:Cron|Last)[^]*?)catchup=False/,
        "$1catchup=True, start_date=datetime(2026, 1, 1)",
        ["catchup-run-storm"],
      ],
      [
        "an end date",
        /(schedule=(?:Cron|Last)[^]*?)catchup=False/,
        "$1catchup=False, end_date=datetime(2027, 6, 1)",
        ["translation-mismatch"],
      ],
      ["no limit on runs", /(schedule=[[A-Z_ |\]]+,[^]*?)max_active_runs=1,/, "$1", ["translation-mismatch"]],
      ["another threshold", /hours=26/, "hours=62", ["translation-mismatch"]],
      [
        "a watchdog on its asset",
        /schedule=CronTriggerTimetable\([^]*?\)\s*\)(?=[^]*fresh_within)/,
        "schedule=[RATES]",
        ["freshness-as-task"],
      ],
      ["a relay to nowhere", /start_dag\("/, 'start_dag("x', ["translation-mismatch"]],
    ];

    for (const [title, from, to, rules] of MUTATIONS) {
      it(`are caught with ${title}`, () => {
        const targets = Object.entries(files).filter(([name, text]) => name.includes("/dags/") && from.test(text));
        assert.ok(targets.length > 0);
        for (const [name, text] of targets) {
          const mutant = text
            .replace(from, to)
            .replace(
              /^from airflow.sdk import/m,
              "from datetime import datetime\nfrom airflow.sdk import Asset, CronPartitionTimetable\n$&",
            );
          edited({ [name]: mutant }, (analysis) => {
            assert.deepEqual(
              analysis.program.evaluateFile(join(analysis.root, name)).problems.map(({ message }) => message),
              [],
            );
            const warned = findingsOf(analysis).filter(
              ({ severity }) => severity === "warning" || severity === "error",
            );
            assert.ok(
              warned.some(({ rule }) => rules.includes(rule)),
              `${name}: ${messages(analysis)}`,
            );
            assert.ok(
              unsettled(analysis).some(({ status }) => status === "differs"),
              name,
            );
          });
        }
      });
    }

    it("say which key differs, and when", () => {
      const name = "airflow_project/dags/sales.py";
      const [first] = edited({ [name]: files[name].replace("run_offset=-1", "run_offset=0") }, unsettled);
      assert.equal(first.difference, "On 2 Jan 03:00 Dagster fills 2027-01-01; this DAG fills 2027-01-02.");
    });

    it("follow edits to a body and to comments, which leave the model as it is", () => {
      const [gates, prices] = ["airflow_project/include/gates.py", "airflow_project/dags/prices.py"];
      const { airflow } = project.analysis();
      const statuses = (analysis) => {
        assert.ok(analysis.airflow === airflow, "the model is kept");
        return unsettled(analysis).map(({ name, status }) => `${name}: ${status}`);
      };
      assert.deepEqual([...statuses(project.analysis()), ...messages(project.analysis())], []);
      const dated = files[prices].replace("return prices()", 'return get_current_context()["ds"]');
      assert.match(edited({ [prices]: dated }, messages).join(), /^missing-logical-date/);
      const stub = files[prices].replace("return prices()", "raise NotImplementedError");
      assert.deepEqual(edited({ [prices]: stub }, statuses), [
        "condition prices: unfinished",
        "asset prices: unfinished",
      ]);
      const claimed = files[prices].replace("@dag(", "# dagshift: translates fx\n@dag(");
      assert.ok(edited({ [prices]: claimed }, statuses).includes("schedule fx_schedule: differs"));
      const gutted = files[gates].replaceAll("history.events(", "list(");
      assert.ok(edited({ [gates]: gutted }, statuses).includes("condition report: differs"));
      assert.deepEqual([...statuses(project.analysis()), ...messages(project.analysis())], []);
    });

    it("say what the trigger was and what it has become", () => {
      const source = { "definitions.py": SOURCE.replace("0 4 * * 1-5", "0 5 * * 1-5") };
      assert.deepEqual(
        edited(source, (analysis) => findingsOf(analysis, "stale-translation").map(({ message }) => message)),
        [
          "Since billing was generated, in Dagster schedule billing_schedule has changed. " +
            'Dagster now runs on "0 5 * * 1-5" (UTC); this DAG runs on "0 4 * * 1-5" (UTC).',
        ],
      );
    });

    it("are stale once their source changes, until the header records it", () => {
      const source = { "definitions.py": SOURCE.replace('print("orders")', 'print("all orders")') };
      const updated = edited(source, (analysis) => {
        assert.deepEqual([...new Set(unsettled(analysis).map(({ status }) => status))], ["stale"]);
        const [finding, other] = findingsOf(analysis);
        assert.deepEqual(
          [finding.message, other],
          ["Since sales was generated, in Dagster asset orders has another body.", undefined],
        );
        assert.deepEqual(
          finding.related.map(({ message }) => message),
          ["orders as it is now"],
        );
        return applied({ ...files, ...source }, analysis.root, finding.fixes[0]);
      });
      assert.deepEqual(edited(updated, unsettled), []);
    });
  });

  it("are unfinished where a task can reach what was not translated, and only there", async () => {
    const source = `import dagster as dg

def make(name, policy):
    @dg.asset(name=name, automation_condition=policy)
    def made(context):
        return context.instance.get_runs() if name == "both" else name
    return made

def make_plain(name, policy):
    @dg.asset(name=name, automation_condition=policy)
    def made():
        return name
    return made

policy = dg.AutomationCondition.on_cron("@daily")
defs = dg.Definitions(assets=[make("open", policy), make_plain("done", policy)])
`;
    const found = unsettled(await analyse({ "definitions.py": source, ...(await converted(source)) }));
    assert.deepEqual(
      found.map(({ name, status }) => `${name}: ${status}`),
      ["condition open: unfinished", "asset open: unfinished"],
    );
    assert.match(found[0].difference, /^open raises: definitions.py:6: /);
  });
});
