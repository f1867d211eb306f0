import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { normaliseUri } from "../../../server/src/airflow/uri";
import { homesOf, isOpen, OFFERS } from "../../../server/src/airflow/versions";
import { AIRFLOW_RULES } from "../../../server/src/rules/airflow/registry";
import { timetableRuns } from "../../../server/src/time";
import { analyse } from "../../support/analyse";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { CASES, INTERVAL_ARGUMENT } from "../../unit/airflow/cases";
import { fixed } from "../../unit/airflow/support";

const FIXTURE = join(import.meta.dirname, "../../fixtures/airflow");
/** The runs compared cross the spring clock change in New York. */
const FROM = Date.parse("2027-03-12T00:00:00Z");
const RUNS = 60;

const load = (folders: string[]) =>
  askEngine("airflow", join(import.meta.dirname, "describe_dags.py"), { folders, from: FROM, runs: RUNS });

function asset({ target }) {
  return target.kind === "asset" ? `${target.name} at ${target.uri}` : `${target.kind} ${target.name ?? target.uri}`;
}

function condition(part) {
  return part.kind === "use" ? asset(part.use) : { [part.kind]: part.operands.map(condition) };
}

function described({ schedule, timing, tasks }) {
  const span = { from: FROM, to: FROM + 500 * 86_400_000 };
  const runs =
    schedule.timetable && timetableRuns(schedule.timetable, span, { ...timing, startDate: FROM, catchup: true });
  return {
    waitsOn: schedule.assets ? condition(schedule.assets) : null,
    keyedAssets: schedule.kind === "keyed-assets",
    runs: runs?.slice(0, RUNS) ?? [],
    catchup: timing.catchup,
    startDate: timing.startDate ?? null,
    tasks: Object.fromEntries(
      tasks.map(({ id, upstream, outlets }) => [
        id,
        { after: [...upstream].map((task) => task.id).sort(), outlets: outlets.map(asset) },
      ]),
    ),
  };
}

describe("Airflow code, as real Airflow loads it", function () {
  this.timeout(180_000);
  const projects = new Map<string, string>();
  const real = new Map<string, { errors: string[]; dags: object }>();
  /** Real Airflow is 3.3, and these are meant to fail on it or are written for another release. */
  const BROKEN = ["asset-decorator-misuse"];
  const isPinnedElsewhere = (files) => /==(2\.|3\.[012])/.test(files["requirements.txt"] ?? "");

  before(async () => {
    projects.set("the fixture", FIXTURE);
    for (const { name, example } of AIRFLOW_RULES) {
      if (isPinnedElsewhere(example.before)) continue;
      projects.set(`${name}: example`, writeProject(example.before));
      projects.set(`${name}: example, fixed`, writeProject(await fixed(example.before, name)));
      if (example.after) projects.set(`${name}: example, cured`, writeProject(example.after));
    }
    for (const { rule, title, files, fix } of CASES) {
      if (fix && !isPinnedElsewhere(files))
        projects.set(`${rule}: ${title}, fixed`, writeProject(await fixed(files, rule)));
    }
    const gone = { "requirements.txt": "apache-airflow==3.3.2", "dags/old.py": OLD_IMPORT };
    projects.set("removed import", writeProject(gone));
    projects.set("removed import, fixed", writeProject(await fixed(gone, "needs-newer-airflow")));
    projects.set("removed argument", writeProject({ "dags/old.py": INTERVAL_ARGUMENT }));
    const answers = load([...projects.values()]);
    [...projects.keys()].forEach((name, index) => real.set(name, answers[index]));
  });

  const isBroken = (name: string) => /^removed \w+$/.test(name) || BROKEN.some((rule) => name === `${rule}: example`);

  it("imports and serializes every example, and the result of every fix", () => {
    assert.deepEqual(
      [...real]
        .filter(([name, { errors }]) => !isBroken(name) && errors.length > 0)
        .map(([name, { errors }]) => [name, errors]),
      [],
    );
  });

  it("fails to import where an error says so", () => {
    assert.match(real.get("asset-decorator-misuse: example").errors[0], /unexpected keyword argument 'retries'/);
    assert.match(real.get("removed import").errors[0], /No module named 'airflow.datasets'/);
    assert.match(real.get("removed argument").errors[0], /unexpected keyword argument 'schedule_interval'/);
  });

  it("gives the same DAG ids, schedules, outlets and task edges as the reader", async () => {
    assert.ok(Object.keys(real.get("the fixture").dags).length > 25);
    for (const [name, folder] of projects) {
      if (isBroken(name)) continue;
      const { dags } = (await analyse(folder)).airflow;
      assert.deepEqual(
        { [name]: Object.fromEntries(dags.map((dag) => [dag.id, described(dag)])) },
        { [name]: real.get(name).dags },
      );
    }
  });

  it("stores URIs, and offers names, as the tables say", async () => {
    const part = (...choices: string[]) => fc.constantFrom(...choices);
    const parts = fc.tuple(
      part("s3:", "S3:", "dagster:", "x-own:", "file:", "https:", "a.b+c:", "", "1x:"),
      part("//", "//", ""),
      part("", "Host", "user@host", "user:secret@host", "user:@host", "host:80"),
      part("", "/", "/a/B", "/a//", "/a b", "/é"),
      part("", "?", "?b=2&a=1", "?a=&b=x y", "?a=*~&a=%2f", "?k"),
      part("", "#top"),
    );
    const uris = (await fc.sample(parts, { seed: 1, numRuns: 1500 }))
      .map((each) => each.join(""))
      .filter((uri) => uri.trim());
    const homes = OFFERS.flatMap(([names]) => names.split(" ")).flatMap((name) =>
      homesOf(name).map((home) => ({ name, home })),
    );
    const imports = homes.map(({ name, home }) => [home[0], name]);
    const answer = askEngine("airflow", join(import.meta.dirname, "facts.py"), { uris, imports });
    assert.deepEqual(
      uris
        .map((uri, index) => [uri, normaliseUri(uri, "3.3"), answer.uris[index]])
        .filter(([, ours, theirs]) => ours !== theirs),
      [],
    );
    assert.deepEqual(
      homes.filter(({ home }, index) => isOpen(home, "3.3") !== answer.imports[index]),
      [],
    );
  });
});

const OLD_IMPORT = `
from airflow import DAG
from airflow.datasets import Dataset

with DAG("old", schedule=[Dataset("orders")]):
    pass
`;
