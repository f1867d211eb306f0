import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { engineProgram } from "../../support/engines";
import { writeProject } from "../../support/project";
import { Services, freePort, until } from "./processes";

const run = promisify(execFile);

export interface DagRun {
  dagId: string;
  runId: string;
  type: string;
  state: string;
  key: string | null;
  conf: Record<string, any>;
  runAfter: string;
  end: string | null;
  /** States by task id, or by `id[index]` for a mapped task. */
  tasks: Record<string, string | null>;
}

export interface AssetEvent {
  asset: string;
  key: string | null;
  extra: Record<string, any>;
  at: string;
}

export interface LiveOptions {
  /** The DAGs that must be parsed before the tests begin. */
  dagIds: readonly string[];
  env?: Record<string, string>;
  /** Needed by asset watchers and deferred tasks. */
  triggerer?: boolean;
}

/**
 * A real Airflow on loopback, with an empty database, that runs the `dags/` and `plugins/` of a folder.
 * Set DAGSHIFT_LIVE_LOGS to a folder to keep its logs.
 */
export class LiveAirflow {
  readonly home = writeProject();
  /** Of the API server. */
  url: string;
  private readonly services = new Services(this.home);
  private env: NodeJS.ProcessEnv;
  private ask: (operation: string, args?: object) => Promise<any>;
  private snapshot: Promise<{ runs: DagRun[]; events: AssetEvent[] }> | undefined;

  static async start(folder: string, options: LiveOptions) {
    const airflow = new LiveAirflow();
    try {
      await airflow.launch(folder, options);
    } catch (error) {
      airflow.stop();
      throw error;
    }
    return airflow;
  }

  private async launch(folder: string, { dagIds, env, triggerer }: LiveOptions) {
    const port = await freePort();
    const url = (this.url = `http://127.0.0.1:${port}`);
    const database = join(this.home, "airflow.db");
    const settings = {
      CORE__LOAD_EXAMPLES: "False",
      CORE__EXECUTOR: "LocalExecutor",
      CORE__PARALLELISM: "3",
      CORE__DAGS_FOLDER: join(folder, "dags"),
      CORE__PLUGINS_FOLDER: join(folder, "plugins"),
      CORE__EXECUTION_API_SERVER_URL: `${url}/execution/`,
      CORE__DAGBAG_IMPORT_TIMEOUT: "120",
      API__BASE_URL: url,
      API_AUTH__JWT_SECRET: randomBytes(64).toString("hex"),
      DAG_PROCESSOR__PARSING_PROCESSES: "1",
      DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT: "180",
      // Parsing again would only take processor time from the tasks.
      DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "3600",
      DAG_PROCESSOR__STALE_DAG_THRESHOLD: "3600",
      DATABASE__SQL_ALCHEMY_CONN: `sqlite:///${database}?timeout=60`,
    };
    this.env = {
      ...process.env,
      ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [`AIRFLOW__${name}`, value])),
      AIRFLOW_HOME: this.home,
      PYTHONPATH: folder,
      ...env,
    };
    await this.cli("db", "migrate");
    // In this mode readers do not block the one writer.
    const useWal = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('pragma journal_mode=wal')";
    await run(engineProgram("airflow"), ["-c", useWal, database]);

    const service = (name: string, ...args: string[]) =>
      this.services.start(name, engineProgram("airflow", "airflow"), [name, ...args], this.env);
    service("api-server", "--host", "127.0.0.1", "--port", String(port), "--apps", "execution");
    service("dag-processor");
    service("scheduler", "--skip-serve-logs");
    if (triggerer) service("triggerer", "--skip-serve-logs");
    this.connect();

    await this.until("the API server", () =>
      fetch(`${url}/execution/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    await this.until("the DAGs to be parsed", async () => {
      const { paused, errors } = await this.ask("dags");
      if (errors.length > 0) throw new Error(errors.join("\n"));
      return dagIds.every((dagId) => dagId in paused);
    });
  }

  private connect() {
    const script = join(import.meta.dirname, "control.py");
    const control = this.services.start("control", engineProgram("airflow"), [script], this.env);
    const waiting = [];
    createInterface(control.stdio[3] as NodeJS.ReadableStream).on("line", (line) => waiting.shift()(JSON.parse(line)));
    control.on("exit", () => waiting.splice(0).forEach((answer) => answer({ error: "The control process ended" })));
    this.ask = async (operation, args = {}) => {
      control.stdin.write(`${JSON.stringify([operation, args])}\n`);
      const { value, error } = await new Promise<any>((resolve) => waiting.push(resolve));
      if (error) throw new Error(error);
      return value;
    };
  }

  /** Runs the `airflow` command against this installation. */
  async cli(...args: string[]) {
    return (await run(engineProgram("airflow", "airflow"), args, { env: this.env })).stdout;
  }

  /** Whether each DAG is paused, by id. */
  async paused(): Promise<Record<string, boolean>> {
    return (await this.ask("dags")).paused;
  }

  unpause(...dagIds: string[]) {
    return this.ask("pause", { dagIds, paused: false });
  }

  pause(...dagIds: string[]) {
    return this.ask("pause", { dagIds, paused: true });
  }

  /** Files are otherwise parsed only once. */
  reparse(dagId: string) {
    return this.ask("reparse", { dagId });
  }

  /** Registers an event, as an outside producer would. `at` backdates it. */
  emit(asset: string, { key, extra, at }: { key?: string; extra?: object; at?: number } = {}) {
    return this.ask("emit", { asset, key, extra, at: at && new Date(at).toISOString() });
  }

  /** Starts a run by hand, and gives its id. */
  trigger(dagId: string, options: { key?: string; conf?: object } = {}): Promise<string> {
    return this.ask("trigger", { dagId, ...options });
  }

  setVariable(name: string, value: string) {
    return this.ask("set_variable", { name, value });
  }

  variable(name: string): Promise<string | null> {
    return this.ask("get_variable", { name });
  }

  /** Oldest first. */
  async runs(dagId: string) {
    return (await this.state()).runs.filter((each) => each.dagId === dagId);
  }

  async events(asset: string) {
    return (await this.state()).events.filter((each) => each.asset === asset);
  }

  /** Waits until a DAG's first `count` runs have ended, and gives all its runs. */
  async finished(dagId: string, count = 1) {
    let runs: DagRun[] = [];
    const ended = async () => {
      runs = await this.runs(dagId);
      return runs.length >= count && runs.slice(0, count).every(({ end }) => end);
    };
    await this.until(`${count} finished runs of ${dagId}`, ended, () => JSON.stringify(runs, null, 1));
    return runs;
  }

  /** Starts a run by hand and waits for its end. */
  async runByHand(dagId: string, options: { key?: string; conf?: object } = {}) {
    const runId = await this.trigger(dagId, options);
    return this.until(`${runId} of ${dagId}`, async () =>
      (await this.runs(dagId)).find((each) => each.runId === runId && each.end),
    );
  }

  until<T>(what: string, probe: () => T | Promise<T>, explain = () => "") {
    const checked = () => {
      const dead = this.services.dead();
      if (dead) throw new Error(`${dead} died:\n${readFileSync(join(this.home, `${dead}.log`), "utf8").slice(-3000)}`);
      return probe();
    };
    return until(what, checked, { explain });
  }

  /** What the tasks of one run logged. */
  logOf({ dagId, runId }: DagRun) {
    const folder = join(this.home, "logs", `dag_id=${dagId}`, `run_id=${runId}`);
    if (!existsSync(folder)) return "";
    const logs = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".log"));
    return logs.map((name) => readFileSync(join(folder, name), "utf8")).join("");
  }

  stop() {
    this.services.stop();
    const kept = process.env.DAGSHIFT_LIVE_LOGS;
    if (kept) cpSync(this.home, join(kept, basename(this.home)), { recursive: true, verbatimSymlinks: true });
  }

  /** Read after this call began. Concurrent callers share one query. */
  private state() {
    return (this.snapshot ??= sleep(500).then(() => {
      this.snapshot = undefined;
      return this.ask("state");
    }));
  }
}
