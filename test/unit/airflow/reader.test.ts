import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { displayPath } from "../../../server/src/paths";
import { assetAt } from "../../../server/src/airflow/navigation";
import { lineOf } from "../../../server/src/python/syntax/span";
import { analyse, openProject } from "../../support/analyse";

const DAG = 'from airflow import DAG\ndag = DAG("d", schedule="0 6 * * *")\n';
const SDK = DAG.replace("airflow", "airflow.sdk");

describe("the Airflow reader", () => {
  const PINS: [file: string, text: string, code: string, release: string][] = [
    [
      "requirements.txt",
      "# apache-airflow==2.4\napache-airflow-providers-http==4.1\napache-airflow[celery,s3]==2.10.5\r\n",
      DAG,
      "2.10",
    ],
    ["requirements.txt", "apache-airflow>=2.7,<2.10", DAG, "2.9"],
    ["requirements.txt", "apache-airflow>=2.7", DAG, "2.11"],
    ["requirements.txt", "apache-airflow>=2.7", SDK, "3.3"],
    ["requirements.txt", "apache-airflow~=3.0.2", SDK, "3.0"],
    ["requirements.txt", "apache-airflow-task-sdk==1.1.*", SDK, "3.1"],
    ["pyproject.toml", '[project]\ndependencies = ["apache-airflow (>=3.0,<3.2)"]', SDK, "3.1"],
    [
      "pyproject.toml",
      '[tool.poetry.dependencies]\napache-airflow = { version = "2.8.1", extras = ["s3"] }',
      DAG,
      "2.8",
    ],
    ["uv.lock", '[[package]]\nname = "apache-airflow"\nversion = "3.2.1"', SDK, "3.2"],
    ["Dockerfile", "FROM apache/airflow:slim-2.9.3-python3.11", DAG, "2.9"],
    ["Dockerfile", "FROM example.test/runtime:3.1-5", SDK, "3.1"],
    ["Dockerfile", "FROM example.test/astro-runtime:11.3.0-base", DAG, "2.9"],
    ["README.md", "", DAG, "2.11"],
    ["README.md", "", SDK, "3.3"],
    ["README.md", "", `from airflow.timetables.trigger import CronPartitionTimetable\n${DAG}`, "3.3"],
  ];
  for (const [file, text, code, release] of PINS) {
    it(`judges for ${release} by ${JSON.stringify(text)} and ${code.split("\n")[0]}`, async () => {
      const [dag] = (await analyse({ [file]: text, "dags/team/d.py": code })).airflow.dags;
      assert.equal(dag.release, release);
      assert.equal(
        dag.schedule.kind === "time" && dag.schedule.timetable.kind,
        release.startsWith("2") ? "cron-interval" : "cron-trigger",
      );
    });
  }

  const misleading = {
    "what another locked package asks for": {
      "poetry.lock":
        '[[package]]\nname = "a"\n[package.dependencies]\napache-airflow = "<3.1"\n\n[[package]]\nname = "apache-airflow"\nversion = "3.2.1"\n',
    },
    "an image that is upgraded": { Dockerfile: "FROM apache/airflow:3.1.0\nRUN pip install apache-airflow==3.2.1\n" },
    "a pin for another Python": {
      "requirements.txt":
        'apache-airflow==2.10.5; python_version < "3.10"\napache-airflow==3.2.1; python_version >= "3.10"\n',
    },
    "the first of two choices": { "pyproject.toml": '[tool.poetry.dependencies]\napache-airflow = "^2.9 || ~3.2"\n' },
    "a second requirements file": {
      "requirements-legacy.txt": "apache-airflow==2.9.1\n",
      "requirements.txt": "apache-airflow==3.2.1\n",
    },
    "prose, other packages and other images": {
      Dockerfile: "FROM example.test/dotnet/runtime:3.1-alpine\n",
      "pyproject.toml":
        'description = "From apache-airflow 2.9"\ndependencies = ["types-apache-airflow==2.9", "apache-airflow~=3.2.0"]\n',
    },
  };
  for (const [name, files] of Object.entries(misleading)) {
    it(`is not misled about the release by ${name}`, async () => {
      assert.equal((await analyse({ ...files, "dags/d.py": SDK })).airflow.dags[0].release, "3.2");
    });
  }

  it("judges Airflow 3 code with no pin for the target version", async () => {
    assert.equal(
      (await analyse({ "d.py": SDK }, { settings: { airflowVersion: "3.1" } })).airflow.dags[0].release,
      "3.1",
    );
  });

  it("reads Airflow 2's spellings and defaults", async () => {
    const { airflow } = await analyse({
      "dags/old.py": `
        from airflow import models
        from airflow.decorators import task
        from airflow.operators.bash_operator import BashOperator
        from airflow.providers.google.cloud.transfers.gcs_to_gcs import GCSToGCSOperator
        from airflow.utils.dates import days_ago

        with models.DAG("old", schedule_interval="@hourly", start_date=days_ago(2)) as dag:
            @dag.task
            def last(): ...

            BashOperator(task_id="a") >> GCSToGCSOperator(task_id="b") >> last()
        unscheduled = models.DAG("daily")
      `,
    });
    const [old, daily] = airflow.dags;
    assert.deepEqual(old.timing, {
      startDate: Date.parse("2026-12-31T00:00Z"),
      endDate: undefined,
      catchup: true,
      airflowVersion: "2.11",
    });
    assert.deepEqual(
      old.tasks.map(({ id, upstream }) => [id, [...upstream].map((task) => task.id)]),
      [
        ["a", []],
        ["b", ["a"]],
        ["last", ["b"]],
      ],
    );
    assert.deepEqual(daily.schedule, {
      kind: "time",
      timetable: { kind: "delta", every: 86_400_000, dataInterval: true },
    });
  });

  it("does not guess at what it cannot know", async () => {
    const { airflow } = await analyse({
      "dags/d.py": `
        from airflow.sdk import DAG, CronTriggerTimetable, Variable
        from elsewhere import OPTIONS, START

        class Mine(CronTriggerTimetable): ...

        a = DAG("variable", schedule=Variable.get("cron"))
        b = DAG("zone", schedule="@daily", start_date=START)
        c = DAG("spread", **OPTIONS)
        d = DAG("subclass", schedule=Mine("@daily", timezone="UTC"))
        e = DAG("bad", schedule="61 * * * *")
        f = DAG("nowhere", schedule=CronTriggerTimetable("@daily", timezone="Mars/Olympus"))
      `,
    });
    assert.deepEqual(
      airflow.dags.map(({ schedule }) => schedule.kind),
      Array(6).fill("unknown"),
    );
  });

  it("makes DAGs from YAML files that pydantic validates", async () => {
    const { airflow } = await analyse({
      "dags/conf/sales.yaml": "name: sales\nhours: 6\n",
      "dags/make.py": `
        import os
        import yaml
        from airflow.sdk import DAG
        from pydantic import BaseModel, field_validator

        class Spec(BaseModel):
            name: str
            hours: int

            @field_validator("name")
            @staticmethod
            def prefixed(value):
                return "team_" + value

        for entry in os.scandir(os.path.join(os.path.dirname(__file__), "conf")):
            spec = Spec(**yaml.safe_load(open(entry.path)))
            globals()[spec.name] = DAG(spec.name, schedule=f"0 {spec.hours} * * *")
      `,
    });
    assert.deepEqual(
      airflow.dags.map(({ id, schedule }) => [id, schedule.kind === "time" && schedule.timetable]),
      [["team_sales", { kind: "cron-trigger", crons: ["0 6 * * *"], timezone: "UTC" }]],
    );
  });

  it("keeps the other DAGs of a half-typed file", async () => {
    const { airflow } = await analyse({ "dags/d.py": `${SDK}broken = DAG("x", schedule=[\n\nlast = DAG("last")\n` });
    assert.equal(airflow.dags[0].id, "d");
  });

  it("leaves out what .airflowignore names", async () => {
    const ids = async (code: string, ignore: string) =>
      (
        await analyse({ "dags/.airflowignore": ignore, "dags/old/d.py": code, "dags/e.py": code.replace('"d"', '"e"') })
      ).airflow.dags.map(({ id }) => id);
    assert.deepEqual(await ids(SDK, "# retired\nold/*\n"), ["e"]);
    assert.deepEqual(await ids(DAG, "^ol.*\n"), ["e"]);
  });

  it("gives the same project until an edit changes what a file defines", async () => {
    const code = `${SDK}def body():\n    return 1\n`;
    const project = await openProject({ "dags/d.py": code });
    const { airflow, root } = project.analysis();
    project.setBuffer(join(root, "dags/d.py"), code.replace("return 1", "return 2"));
    assert.equal(project.analysis().airflow, airflow);
    project.setBuffer(join(root, "dags/d.py"), code.replace('"d"', '"e"'));
    assert.equal(project.analysis().airflow.dags[0].id, "e");
  });

  it("leads from any use of an asset to its declaration, producers and consumers", async () => {
    const { airflow, root } = await analyse(join(import.meta.dirname, "../../fixtures/airflow"));
    const path = join(root, "dags/timetables.py");
    const asset = assetAt(airflow, path, readFileSync(path, "utf8").indexOf("assets=HOURLY") + 8);
    assert.deepEqual(
      asset.places.map(({ role, span, dag }) => [
        role,
        displayPath(root, span.unit.file.path),
        dag?.id ?? lineOf(span),
      ]),
      [
        ["declares", "include/assets.py", 11],
        ["produces", "dags/timetables.py", "hours"],
        ["consumes", "dags/timetables.py", "days"],
      ],
    );
  });
});
