import { airflowLibraries } from "../airflow/library";
import { noteLoad } from "../airflow/memo";
import type { AirflowProject } from "../airflow/model";
import { AirflowReader } from "../airflow/project";
import { sameItems } from "../collections";
import { dagsterLibraries } from "../dagster/library";
import type { DagsterProject } from "../dagster/model";
import { DagsterReader } from "../dagster/project";
import type { Analysis } from "../plan/analysis";
import { compare } from "../plan/compare/compare";
import { Planner } from "../plan/planner";
import { DiskHost } from "../python/diskHost";
import { Program } from "../python/program";
import { runRules, type Findings } from "../rules/run";
import type { Settings } from "../settings/settings";
import { pythonFilesIn } from "./files";
import { recordedChoices } from "./recordedChoices";

export interface ProjectOptions {
  readonly root: string;
  readonly settings: Settings;
  readonly now: number;
  /** Read this code location alone. */
  readonly only?: { readonly root: string; readonly entry: string };
  /** A file or folder that the user named, which is read even if it would be skipped as a test or as ignored. */
  readonly named?: string;
  /** Read nothing from disk: the project is just its buffers. */
  readonly detached?: boolean;
}

export type RuleErrorHandler = Parameters<typeof runRules>[1];

/** One folder's files and unsaved buffers, and the analysis of them. Nothing is computed until it is asked for. */
export class Project {
  private readonly host: DiskHost;
  private readonly program: Program;
  private readonly dagsterReader: DagsterReader;
  private readonly airflowReader: AirflowReader;
  private planning?: { readonly choices: string; readonly settings: Settings; readonly planner: Planner };
  private readonly openTexts = new Map<string, string>();
  private files: readonly string[] = [];
  private isListed = false;
  private current?: { readonly analysis: Analysis; findings?: Findings };

  /** `loadParser` must have finished. */
  constructor(readonly options: ProjectOptions) {
    const { root, settings, now, only, detached } = options;
    this.host = new DiskHost(detached ? [] : [root]);
    this.program = new Program({
      host: this.host,
      libraries: [...dagsterLibraries, ...airflowLibraries],
      environment: Object.fromEntries(settings.env),
      now: () => now,
      onLoad: noteLoad,
    });
    this.dagsterReader = new DagsterReader(this.program, root, only);
    this.airflowReader = new AirflowReader(this.program, root, settings.airflowVersion);
  }

  /** Whether it has been analysed before. The first time takes longest by far. */
  get isWarm(): boolean {
    return this.planning !== undefined;
  }

  get buffers(): ReadonlyMap<string, string> {
    return this.openTexts;
  }

  /** An open file is analysed even if it is a test, or ignored. No `text` closes it. */
  setBuffer(path: string, text: string | undefined): void {
    if (this.openTexts.has(path) !== (text !== undefined)) this.isListed = false;
    if (text === undefined) this.openTexts.delete(path);
    else this.openTexts.set(path, text);
    this.host.setOverlay(path, text);
    this.fileChanged(path);
  }

  fileChanged(path: string): void {
    this.program.fileChanged(path);
    this.current = undefined;
  }

  /** Files were created or deleted, or what is ignored has changed. */
  listingChanged(): void {
    this.isListed = false;
    this.current = undefined;
  }

  analysis(): Analysis {
    return (this.current ??= { analysis: this.analyse() }).analysis;
  }

  findings(onRuleError: RuleErrorHandler): Findings {
    const analysis = this.analysis();
    const findings = this.current?.findings ?? runRules(analysis, onRuleError);
    this.current = { analysis, findings };
    return findings;
  }

  /** The analysis as it would be with these alternative translations chosen. */
  analysisChoosing(choices: ReadonlyMap<string, string>): Analysis {
    const analysis = this.analysis();
    if (choices.size === 0) return analysis;
    const settings = { ...analysis.settings, choices: new Map([...analysis.settings.choices, ...choices]) };
    return withComparison({ ...analysis, settings, plan: new Planner(settings, analysis.now).plan(analysis.dagster) });
  }

  /** What Dagster would load if these variables were set too. */
  dagsterUnder(variables: Readonly<Record<string, string>>): DagsterProject {
    const { root, only } = this.options;
    const program = this.program.withEnvironment(variables);
    return program.settle(() => new DagsterReader(program, root, only).read(this.pythonFiles()));
  }

  /** The same list for as long as it would hold the same. */
  private pythonFiles(): readonly string[] {
    if (this.isListed) return this.files;
    const { root, settings, named, detached } = this.options;
    const found = detached ? [] : pythonFilesIn(root, settings, named, this.host);
    const files = this.openTexts.size > 0 ? [...new Set([...found, ...this.openTexts.keys()])].sort() : found;
    if (!sameItems(files, this.files)) this.files = files;
    this.isListed = true;
    return this.files;
  }

  private analyse(): Analysis {
    const { root, now } = this.options;
    const { program } = this;
    const files = this.pythonFiles();
    const { dagster, airflow } = program.settle(() => ({
      dagster: this.dagsterReader.read(files),
      airflow: this.airflowReader.read(files),
    }));
    const { settings, planner } = this.planningFor(airflow);
    return withComparison({ root, settings, now, program, files, dagster, airflow, plan: planner.plan(dagster) });
  }

  /** A planner reuses its earlier work, so it is replaced only when the choices change. */
  private planningFor(airflow: AirflowProject): { settings: Settings; planner: Planner } {
    const chosen = [...recordedChoices(this.program, airflow), ...this.options.settings.choices];
    const choices = JSON.stringify(chosen);
    if (this.planning?.choices === choices) return this.planning;
    const settings = { ...this.options.settings, choices: new Map(chosen) };
    this.planning = { choices, settings, planner: new Planner(settings, this.options.now) };
    return this.planning;
  }
}

function withComparison(parts: Omit<Analysis, "comparison">): Analysis {
  return { ...parts, comparison: compare(parts) };
}
