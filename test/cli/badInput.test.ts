import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { copyOfExample, dagshift, EXAMPLE } from "../support/dagshift";
import { dedent, writeProject } from "../support/project";

const TRAP = dedent(`
  import dagster as dg

  @dg.asset
  def up(): ...

  @dg.asset(description="café", deps=[up], automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
  def down():
      if True:
          return 1
  `);

const findingsIn = (root, options = {}) => dagshift(["check", root, "--format", "json"], options).json().diagnostics;

describe("a wrong path, flag or setting", () => {
  const cases: [string[], RegExp][] = [
    [[], /name a command/],
    [["chek"], /the command must be one of check, /],
    [["check", "nowhere"], /nowhere: no such file or folder/],
    [["check", "package.json"], /neither a Python file nor a folder/],
    [["check", EXAMPLE, "--formt", "json"], /Unknown option '--formt'/],
    [["check", EXAMPLE, "--format", "xml"], /--format must be one of text, json, sarif, github/],
    [["check", EXAMPLE, "--from", "2027-01-01"], /--from is not an option of check/],
    [["check", EXAMPLE, "--now", "yesterday"], /--now must be a date or instant/],
    [["check", EXAMPLE, "--env", "STAGE"], /--env takes NAME=VALUE/],
    [["check", EXAMPLE, "--airflow-version", "2.9"], /--airflow-version must be one of/],
    [["check", EXAMPLE, "--root", "..", "--entry", "a"], /--root must be a folder inside PATH/],
    [["check", EXAMPLE, "--entry", "bikeshare.nothing"], /bikeshare\.nothing/],
    [["check", EXAMPLE, "--entry", "bikeshare.definitions:nothing"], /nothing/],
    [["check", EXAMPLE, "--baseline", "README.md"], /README\.md is not a baseline/],
    [["check", writeProject({ "dagshift.toml": "outptu = 1" })], /dagshift\.toml: "outptu" is not a setting/],
    [["explain", "on-cron"], /"on-cron" is not a rule/],
    [["simulate", EXAMPLE, "--from", "2027-02-01", "--to", "2027-01-01"], /must end after it starts/],
    [["simulate", EXAMPLE, "--from", "2027-01-01", "--to", "9999-01-01"], /limit|at most/],
    [["simulate", EXAMPLE, "--late", "dock"], /dock/],
    [["convert", writeProject({ "a.py": "" })], /no Dagster definitions/],
    [["lsp"], /dagshift lsp --stdio/],
  ];
  for (const [args, message] of cases) {
    it(`gets one line and status 2: ${message.source}`, () => {
      const { status, stdout, stderr } = dagshift(args);
      assert.match(stderr, /^dagshift: [^\n]+\n$/);
      assert.match(stderr, message);
      assert.deepEqual([status, stdout], [2, ""]);
    });
  }
});

describe("a file as people save it", () => {
  const variants = {
    "with CRLF": TRAP.replaceAll("\n", "\r\n"),
    "with a BOM": `\uFEFF${TRAP}`,
    "with tabs": TRAP.replaceAll("    ", "\t"),
    "in a declared encoding": Buffer.from(
      TRAP.replace("import dagster as dg\n\n", "# coding: latin-1\nimport dagster as dg\n"),
      "latin1",
    ),
    "with an emoji before the range": TRAP.replace("café", "ca🚲"),
    "with a half-typed definition after it": `${TRAP}\n@dg.asset(deps=[\ndef unfinished(`,
  };
  for (const [name, content] of Object.entries(variants)) {
    it(`gives the same warning ${name}`, () => {
      const warningsIn = (root) => findingsIn(root).filter(({ severity }) => severity === "warning");
      const expected = warningsIn(writeProject({ "mes données/é b.py": TRAP }));
      assert.equal(expected.length, 1);
      assert.deepEqual(warningsIn(writeProject({ "mes données/é b.py": content })), expected);
    });
  }
});

describe("input past a limit, under a cap on memory", () => {
  const excesses = {
    "an endless loop": "while True:\n    pass",
    "runaway recursion": "def f(n): return f(n + 1)\nx = f(0)",
    "a huge string": 'x = "a" * 10**12',
    "a huge list": "x = list(range(10**11))",
    "a value that doubles": "x = [0]\nfor _ in range(99):\n    x = x + x",
    "deep nesting": `x = ${"[".repeat(20_000)}${"]".repeat(20_000)}`,
    "a huge file": "x = 1\n".repeat(4_000_000),
  };
  for (const [name, text] of Object.entries(excesses)) {
    it(`${name} is one unresolved finding, and the rest is checked`, () => {
      const root = writeProject({ "a.py": `import dagster\n${text}\n`, "b.py": TRAP });
      const findings = findingsIn(root, { nodeFlags: ["--max-old-space-size=400"] });
      assert.deepEqual(
        findings.map(({ file, rule }) => `${file} ${rule}`),
        ["a.py unresolved", "b.py on-cron-inversion"],
      );
    });
  }
});

describe("Airflow code and simulations past a limit, under a cap on memory", () => {
  const capped = { nodeFlags: ["--max-old-space-size=400"] };
  const withSchedule = (code) => ({
    "dags/a.py": `from airflow.sdk import *\ns = Asset("a")\n${code}\nd = DAG("d", schedule=s)\n`,
  });
  const unread = {
    "an asset condition that doubles": withSchedule("for i in range(60): s = (s & s) if i % 2 else (s | s)"),
    "a deep asset condition": withSchedule('for i in range(9000): s = (s & Asset("b")) if i % 2 else (s | Asset("c"))'),
    "a huge run_offset": withSchedule(
      's = CronPartitionTimetable("@daily", timezone="Europe/Paris", run_offset=-10**9)',
    ),
    "an .airflowignore pattern that backtracks": {
      [`dags/${"a".repeat(60)}b.py`]: "from airflow import DAG\n",
      "dags/.airflowignore": "(a+)+$\n",
    },
  };
  for (const [name, files] of Object.entries(unread)) {
    it(`${name} is left unread, and the rest is checked`, () => {
      const findings = findingsIn(writeProject({ ...files, "b.py": TRAP }), capped);
      assert.deepEqual(
        findings.map(({ rule }) => rule),
        ["on-cron-inversion"],
      );
    });
  }

  it("partitions with too many keys are listed as not simulated", () => {
    const keys = "dg.StaticPartitionsDefinition([str(i) for i in range(5000)])";
    const source = TRAP.replace(
      'description="café"',
      `partitions_def=dg.MultiPartitionsDefinition({"a": ${keys}, "b": ${keys}})`,
    );
    const { stdout } = dagshift(["simulate", writeProject({ "a.py": source })], capped);
    assert.match(stdout, /Cannot be simulated. It involves more than 1,000,000 partition keys/);
  });

  it("too many ticks are refused before any is simulated", () => {
    const source = `${TRAP}
jobs = [dg.define_asset_job(f"j{i}", [up]) for i in range(40)]
schedules = [dg.ScheduleDefinition(job=job, cron_schedule="* * * * *") for job in jobs]
defs = dg.Definitions(assets=[up, down], schedules=schedules)`;
    const { status, stderr } = dagshift(["simulate", writeProject({ "a.py": source }), "--to", "2028-01-01"], capped);
    assert.equal(status, 2);
    assert.match(stderr, /more than 10,000,000 runs/);
  });
});

describe("an untrusted project", () => {
  it("is never run, and cannot have a file outside it read", () => {
    const outside = writeProject({ "secret.txt": "hunter2", "leak.py": 'NAME = "hunter2"' });
    const root = writeProject({
      "defs.py": `
        import sys
        from pathlib import Path
        import dagster as dg

        Path(${JSON.stringify(outside)}, "ran").write_text("")
        sys.path.append(${JSON.stringify(outside)})
        from leak import NAME
        from linked.leak import NAME as LINKED

        here = Path(__file__).parent
        names = [NAME, LINKED, open(${JSON.stringify(join(outside, "secret.txt"))}).read(), (here / "linked/secret.txt").read_text()]
        specs = [dg.AssetSpec(name) for name in [*names, "known"]]
        `,
    });
    symlinkSync(outside, join(root, "linked"));
    const { stdout } = dagshift(["inventory", root]);
    assert.match(stdout, /"known"/);
    assert.doesNotMatch(stdout, /hunter2/);
    assert.equal(existsSync(join(outside, "ran")), false);
  });

  it("cannot steer the terminal with a partition key", () => {
    const root = writeProject({
      "defs.py": String.raw`
        import dagster as dg

        keys = dg.StaticPartitionsDefinition(["a\x1bcb"])

        @dg.asset(partitions_def=keys, automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
        def a(): ...
        `,
    });
    assert.match(dagshift(["simulate", root]).stdout, /a\\u001bcb/);
  });

  it("cannot have files written outside it through a link", () => {
    const [root, outside] = [copyOfExample(), writeProject()];
    symlinkSync(outside, join(root, "airflow_project"));
    assert.equal(dagshift(["convert", root]).status, 2);
    assert.deepEqual(readdirSync(outside), []);
  });

  it("keeps its own files when the output folder is the project", () => {
    const root = writeProject({ "defs.py": TRAP, "requirements.txt": "dagster\n" });
    dagshift(["convert", root, "--out", root]);
    assert.equal(readFileSync(join(root, "requirements.txt"), "utf8"), "dagster\n");
    assert.equal(readFileSync(join(root, "defs.py"), "utf8"), TRAP);
  });
});
