import { dirname } from "node:path";
import type { Evaluation } from "../python/evaluation";
import type { Program } from "../python/program";
import { Unknown } from "../python/values";
import type { AirflowDag, AirflowFile, AirflowProject, AssetDeclaration } from "./model";
import { AssetDraft } from "./objects/assets";
import { DagDraft } from "./objects/graph";
import { indexAssets } from "./read/assetIndex";
import { declarationOf } from "./read/assets";
import { dagOf, type FileContext } from "./read/dag";
import { chooseRelease, type Configuration, deploymentOf, Installations, majorShownBy } from "./read/deployment";
import { isIgnored } from "./read/ignored";
import type { Release } from "./versions";

/** What a file's text shows without being parsed. */
interface Glance {
  readonly text: string;
  readonly importsAirflow: boolean;
  /** Filled in only once the workspace is known to hold Airflow code. */
  mayMakeDags?: boolean;
  readonly major: 2 | 3 | undefined;
}

interface Reading {
  readonly file: AirflowFile;
  /** The release and configuration that it was read for. */
  readonly premises: string;
  readonly dags: readonly AirflowDag[];
  readonly declarations: readonly AssetDeclaration[];
}

/** What the last reading rested on. */
interface Seen {
  readonly files: readonly string[];
  readonly layout: number;
  readonly evaluations: Evaluation[];
  revision: number;
}

const IMPORTS_AIRFLOW = /^[ \t]*(?:from|import)[ \t]+airflow\b/m;

export class AirflowReader {
  private readonly glances = new Map<string, Glance>();
  private readonly readings = new WeakMap<Evaluation, Reading>();
  private seen?: Seen;
  private last?: { readonly readings: readonly Reading[]; readonly project: AirflowProject };

  /** Airflow 3 code whose project pins no release is judged for `target`. */
  constructor(
    private readonly program: Program,
    private readonly root: string,
    private readonly target: Release = "3.3",
  ) {}

  read(files: readonly string[]): AirflowProject {
    if (this.last && this.isUntouched(files)) return this.last.project;
    const seen: Seen = { files, layout: this.program.layout, revision: this.program.revision, evaluations: [] };
    const readings = this.readAll(seen);
    this.seen = seen;
    const { last } = this;
    if (last?.readings.length === readings.length && last.readings.every((each, index) => each === readings[index])) {
      return last.project;
    }
    const dags = readings.flatMap((reading) => reading.dags);
    const declarations = readings.flatMap((reading) => reading.declarations);
    const project = {
      files: new Map(readings.map(({ file }) => [file.path, file])),
      dags,
      ...indexAssets(declarations, dags),
    };
    this.last = { readings, project };
    return project;
  }

  /** Whether every edit since the last reading was to Python code that importing the Airflow files does not run. */
  private isUntouched(files: readonly string[]): boolean {
    const { seen, program } = this;
    if (seen?.files !== files || seen.layout !== program.layout) return false;
    if (!seen.evaluations.every(({ isCurrent }) => isCurrent)) return false;
    const showsTheSame = (path: string): boolean => {
      const [before, now] = [this.glances.get(path), this.glance(path)];
      if (before?.importsAirflow !== now.importsAirflow || before.major !== now.major) return false;
      return before.mayMakeDags === undefined || before.mayMakeDags === mayMakeDags(now);
    };
    if (![...program.changedSince(seen.revision)].every((path) => path.endsWith(".py") && showsTheSame(path)))
      return false;
    seen.revision = program.revision;
    return true;
  }

  private readAll({ files, evaluations }: Seen): Reading[] {
    if (!files.some((path) => this.glance(path).importsAirflow)) return [];
    const paths = files.filter((path) => mayMakeDags(this.glance(path)));
    const onAirflow3 = new Set(paths.filter((path) => this.glance(path).major === 3).map(this.deploymentOf));
    const installations = new Installations(this.program, this.root);
    return paths.flatMap((path) => {
      const deployment = this.deploymentOf(path);
      const { allowed, configuration } = installations.of(dirname(path));
      const major = this.glance(path).major ?? (onAirflow3.has(deployment) ? 3 : 2);
      const file = {
        path,
        deployment,
        pinned: allowed.length > 0,
        release: chooseRelease(allowed, major, this.target),
      };
      const evaluation = !isIgnored(this.program, this.root, path, file.release) && this.program.evaluateFile(path);
      if (!evaluation) return [];
      evaluations.push(evaluation);
      const reading = this.reading(evaluation, file, configuration);
      return this.glance(path).importsAirflow || reading.dags.length + reading.declarations.length > 0 ? [reading] : [];
    });
  }

  private readonly deploymentOf = (path: string): string => deploymentOf(this.root, path);

  private glance(path: string): Glance {
    const text = this.program.source(path)?.text ?? "";
    let glance = this.glances.get(path);
    if (glance?.text !== text) {
      const importsAirflow = text.includes("airflow") && IMPORTS_AIRFLOW.test(text);
      glance = { text, importsAirflow, major: importsAirflow ? majorShownBy(text) : undefined };
      this.glances.set(path, glance);
    }
    return glance;
  }

  private reading(evaluation: Evaluation, file: AirflowFile, configuration: Configuration): Reading {
    const premises = JSON.stringify([file, configuration]);
    const known = this.readings.get(evaluation);
    if (known?.premises === premises) return known;
    const { path, release } = file;
    const doubts = evaluation.problems.map((problem) => new Unknown(problem.message, problem.span));
    const context: FileContext = { path, release, configuration, doubts };
    const reading = {
      file,
      premises,
      dags: registeredDags(evaluation).map((draft) => dagOf(draft, context)),
      declarations: evaluation.records
        .filter((record) => record instanceof AssetDraft)
        .map((draft) => declarationOf(draft, release))
        .filter((target) => target.kind === "asset"),
    };
    this.readings.set(evaluation, reading);
    return reading;
  }
}

/** Airflow loads the DAGs that a global holds, and those that were used in `with`. */
function registeredDags({ records, module }: Evaluation): DagDraft[] {
  const globals = new Set(module.attributes.values());
  const drafts = records.filter((record) => record instanceof DagDraft);
  // A sub-DAG of Airflow 2 is a part of its parent, and is never scheduled.
  const subDags = new Set(
    drafts.flatMap(({ tasks }) => [...tasks.values()].map(({ origin }) => origin.arguments.get("subdag")?.value)),
  );
  const registers = ({ entered, origin }: DagDraft): boolean =>
    entered && origin.arguments.get("auto_register")?.value !== false;
  return drafts.filter(
    (dag) => !subDags.has(dag.value) && (globals.has(dag.value) || dag.doubts.length > 0 || registers(dag)),
  );
}

/** Airflow also parses a file that only calls a factory, if it has both words. */
function mayMakeDags(glance: Glance): boolean {
  const { text, importsAirflow } = glance;
  return (glance.mayMakeDags ??= importsAirflow || (/airflow/i.test(text) && /dag(?!ster)|asset/i.test(text)));
}
