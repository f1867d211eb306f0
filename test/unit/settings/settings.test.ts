import assert from "node:assert/strict";
import { DEFAULT_SETTINGS } from "../../../server/src/settings/settings";
import { settingsOf } from "../../../server/src/workspace/settings";
import { writeProject } from "../../support/project";

const EVERY_SETTING = `airflow-version = "3.2"
output = "deploy/airflow/"
cutover = 2027-02-01T06:00:00+01:00
external-assets = ["crm/accounts"]
exclude = ["scratch/"]
uri-prefix = "lake://assets/"
env = { STAGE = "prod" }
severity = { catchup-run-storm = "off", io-manager = "error" }
uris = { "raw/orders" = "s3://lake/orders" }
granularity = { a = "standalone", b = "fused", c = { dag = "nightly" } }
choices = { "condition:report" = "fail" }
`;

const read = (files) => settingsOf(writeProject(files));

describe("settings", () => {
  it("reads every setting", () => {
    assert.deepEqual(read({ "dagshift.toml": EVERY_SETTING }), {
      airflowVersion: "3.2",
      output: "deploy/airflow",
      cutover: Date.parse("2027-02-01T05:00:00Z"),
      externalAssets: ["crm/accounts"],
      exclude: ["scratch/"],
      uriPrefix: "lake://assets/",
      env: new Map([["STAGE", "prod"]]),
      severity: new Map([
        ["catchup-run-storm", "off"],
        ["io-manager", "error"],
      ]),
      uris: new Map([["raw/orders", "s3://lake/orders"]]),
      granularity: new Map<string, unknown>([
        ["a", "standalone"],
        ["b", "fused"],
        ["c", { dag: "nightly" }],
      ]),
      choices: new Map([["condition:report", "fail"]]),
    });
  });

  it("reads the same from pyproject.toml, and as Windows saves it", () => {
    const expected = read({ "dagshift.toml": EVERY_SETTING });
    assert.deepEqual(read({ "pyproject.toml": `[project]\nname = "x"\n[tool.dagshift]\n${EVERY_SETTING}` }), expected);
    assert.deepEqual(read({ "dagshift.toml": `[tool.dagshift]\n${EVERY_SETTING}` }), expected);
    assert.deepEqual(read({ "dagshift.toml": `\uFEFF${EVERY_SETTING.replaceAll("\n", "\r\n")}` }), expected);
  });

  it("takes paths as they are typed on Windows", () => {
    const { output, exclude } = read({
      "dagshift.toml": String.raw`output = '.\deploy\airflow\'
exclude = ['src\old', '.\notes\', 'src\*_v1.py', '!./src/keep.py', '\#draft.py']`,
    });
    assert.equal(output, "deploy/airflow");
    assert.deepEqual(exclude, ["src/old", "/notes/", "src/*_v1.py", "!/src/keep.py", "\\#draft.py"]);
  });

  it("prefers dagshift.toml, and has defaults", () => {
    assert.equal(
      read({ "dagshift.toml": 'output = "a"', "pyproject.toml": '[tool.dagshift]\noutput = "b"' }).output,
      "a",
    );
    assert.deepEqual(read({ "pyproject.toml": "[tool.ruff]\nline-length = 100" }), DEFAULT_SETTINGS);
  });

  it("takes a version or a date as people write it", () => {
    for (const [written, version] of [
      ["3.1", "3.1"],
      ['"3.3.2"', "3.3"],
      ["3.0", "3.0"],
    ]) {
      assert.equal(read({ "dagshift.toml": `airflow-version = ${written}` }).airflowVersion, version);
    }
    for (const written of ["2027-02-01", '"2027-02-01"', "2027-02-01T00:00:00", '"2027-02-01T00:00:00Z"']) {
      assert.equal(
        read({ "dagshift.toml": `cutover = ${written}` }).cutover,
        Date.parse("2027-02-01T00:00:00Z"),
        written,
      );
    }
  });

  const refusals = {
    'airflow_version = "3.3"': /"airflow_version" is not a setting; the settings are airflow-version, /,
    'airflow-version = "2.10"': /airflow-version must be one of 3.0, 3.1, 3.2, 3.3/,
    'output = "../elsewhere"': /output must be a folder inside the project/,
    'output = "/tmp/out"': /output must be a folder inside the project/,
    "output = 'C:\\out'": /output must be a folder inside the project/,
    'output = "a/.."': /output must be a folder inside the project/,
    'cutover = "01/02/2027"': /cutover must be a date or instant/,
    'exclude = "scratch"': /exclude must be a list of strings/,
    "env = { PORT = 80 }": /env.PORT must be a string/,
    'severity = { on-cron = "off" }': /"on-cron" is not a rule/,
    'severity = { io-manager = "loud" }': /severity.io-manager must be one of error, warning, information, hint, off/,
    'uris = { a = "airflow://a" }': /uris.a must be a URI/,
    'granularity = { a = { dag = "../x" } }': /granularity.a.dag may hold only/,
    '\noutput = "a': /^dagshift.toml:\d: /,
  };
  for (const [text, message] of Object.entries(refusals)) {
    it(`refuses ${text.trim()} in one line`, () => {
      assert.throws(() => read({ "dagshift.toml": text }), { message });
      assert.throws(() => read({ "dagshift.toml": text }), { message: /^dagshift\.toml:[^\n]*$/ });
    });
  }
});
