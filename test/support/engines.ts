import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Each engine has an environment of its own, so generated code is proven to need no Dagster. */
const REQUIREMENTS = {
  dagster: ["dagster==1.13.28"],
  airflow: [
    "apache-airflow==3.3.2",
    "ruff",
    "apache-airflow-providers-common-messaging",
    "apache-airflow-providers-redis",
  ],
};

/** Neither engine runs on Python 3.15 yet. */
const PYTHON = readFileSync(new URL("../../.python-version", import.meta.url), "utf8").trim();

export type Engine = keyof typeof REQUIREMENTS;

export const CACHE = process.env.DAGSHIFT_TEST_CACHE ?? join(homedir(), ".cache", "dagshift");

/** The path of a program in an engine's environment, which is made on first use. */
export function engineProgram(engine: Engine, program = "python") {
  const environment = join(CACHE, engine);
  const stamp = join(environment, "requirements.stamp");
  const wanted = [PYTHON, ...REQUIREMENTS[engine]].join("\n");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
    const uv = (...args) => execFileSync("uv", [...args, "--quiet"], { stdio: "inherit" });
    uv("venv", "--clear", "--python", PYTHON, environment);
    uv("pip", "install", "--python", environment, ...REQUIREMENTS[engine]);
    writeFileSync(stamp, wanted);
  }
  return join(environment, "bin", program);
}

/**
 * Runs a Python script on an engine, with `input` as JSON on standard input.
 * The script's last line of output is its JSON answer: the engines log to standard output too.
 */
export function askEngine(engine: Engine, script: string, input: unknown, { env = {}, cwd = undefined } = {}) {
  const output = execFileSync(engineProgram(engine), [script], {
    input: JSON.stringify(input),
    encoding: "utf8",
    maxBuffer: 1 << 30,
    stdio: "pipe",
    cwd,
    env: {
      ...process.env,
      AIRFLOW_HOME: join(CACHE, "airflow-home"),
      AIRFLOW__CORE__LOAD_EXAMPLES: "False",
      DAGSTER_DISABLE_TELEMETRY: "1",
      PYTHONDONTWRITEBYTECODE: "1",
      ...env,
    },
  });
  return JSON.parse(output.trimEnd().split("\n").at(-1));
}
