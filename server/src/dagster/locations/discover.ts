/** Finds the code locations of a workspace: those that are declared, and those that only the code shows. */
import { basename, dirname, sep } from "node:path";
import { concatenated, perObject } from "../../collections";
import type { Evaluation } from "../../python/evaluation";
import type { Program } from "../../python/program";
import { LazyDefinitions } from "../api/repositories";
import type { Entry } from "./declared";
import { homeOf, load, type Loaded, rootsIn } from "./load";

export interface Found {
  readonly entry: Entry;
  readonly loaded: Loaded;
  /** False for a defs folder that nothing loads. */
  readonly isLoaded: boolean;
}

const ENTRY_FILE = /^(definitions|__init__|repo|repository)\.py$/;

/** Shallow files come first, and entry files first among them, since they load the others. */
const inLoadingOrder = perObject((paths: ReadonlySet<string>) =>
  Array.from(paths, (path) => ({ path, rank: path.split(sep).length * 2 + (ENTRY_FILE.test(basename(path)) ? 0 : 1) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ path }) => path),
);

const memberOrigins = perObject(({ parts }: Loaded) => {
  return new Set(concatenated(parts.map(({ contents }) => contents.members.map(({ draft }) => draft.origin))));
});

export class Discovery {
  /** Every evaluation that some location depends on. */
  readonly reached = new Set<Evaluation>();
  /** Those of the files that import Dagster. */
  readonly evaluations: readonly Evaluation[];
  readonly found: readonly Found[];
  private readonly candidates: Found[] = [];

  constructor(
    private readonly program: Program,
    declared: readonly Entry[],
    sources: ReadonlySet<string>,
  ) {
    // Two declarations may name a package and the module from which it takes its `Definitions`.
    const targets = new Set<unknown>();
    for (const entry of declared) {
      const module = program.evaluateFile(entry.path)?.module;
      const target = module && (entry.attribute ? module.attributes.get(entry.attribute) : rootsIn(module).at(-1));
      if (!target || !targets.has(target)) this.add(entry, true);
      targets.add(target);
    }
    const declaredCount = this.candidates.length;
    this.evaluations = inLoadingOrder(sources)
      .map((path) => program.evaluateFile(path))
      .filter((evaluation) => evaluation !== undefined);
    for (const evaluation of this.evaluations) {
      if (this.standsAlone(evaluation)) this.add({ path: evaluation.module.path }, true);
    }
    this.addDefsFolders();
    this.found = this.candidates.filter((each, index) => index < declaredCount || !this.isAbsorbed(each, index));
  }

  private add(entry: Entry, isLoaded: boolean): void {
    const loaded = load(this.program, entry);
    if (!loaded) return;
    this.candidates.push({ entry, loaded, isLoaded });
    for (const evaluation of loaded.reached) this.reached.add(evaluation);
  }

  /** Whether a module makes a `Definitions` or a repository that no location found so far takes in. */
  private standsAlone(evaluation: Evaluation): boolean {
    const { module } = evaluation;
    if (!rootsIn(module).some((root) => homeOf(root) === module)) return false;
    const defsFolder = this.defsFolderOf(module.path);
    if (defsFolder === undefined) return !this.isPartOf(evaluation, this.candidates);
    return (
      !this.reached.has(evaluation) && dirname(module.path) === defsFolder && ENTRY_FILE.test(basename(module.path))
    );
  }

  /** A folder called `defs` of which nothing is loaded is read as Dagster would read it. */
  private addDefsFolders(): void {
    const isUnused = new Map<string, boolean>();
    for (const evaluation of this.evaluations) {
      const folder = this.defsFolderOf(evaluation.module.path);
      if (folder) isUnused.set(folder, (isUnused.get(folder) ?? true) && !this.reached.has(evaluation));
    }
    for (const [path, unused] of isUnused) if (unused) this.add({ path, autoloads: true }, false);
  }

  /** Whether a module's `Definitions` went into one of these locations, or holds too little to stand beside them. */
  private isPartOf(evaluation: Evaluation, others: readonly Found[]): boolean {
    const users = others.filter(({ loaded }) => loaded.reached.has(evaluation));
    if (users.length === 0) return false;
    if (rootsIn(evaluation.module)[0] instanceof LazyDefinitions) return true;
    const own = load(this.program, { path: evaluation.module.path });
    if (users.some(({ loaded }) => loaded === own)) return true;
    const origins = own ? [...memberOrigins(own)] : [];
    return origins.every((origin) => users.some(({ loaded }) => memberOrigins(loaded).has(origin)));
  }

  private isAbsorbed({ entry, isLoaded }: Found, index: number): boolean {
    const evaluation = isLoaded ? this.program.evaluateFile(entry.path) : undefined;
    const later = this.candidates.slice(index + 1).filter((each) => each.isLoaded);
    return !!evaluation && this.isPartOf(evaluation, later);
  }

  /** The outermost folder called `defs` above a file, within its project. */
  private defsFolderOf(path: string): string | undefined {
    const marker = `${sep}defs${sep}`;
    const index = path.includes(marker) ? path.indexOf(marker, this.program.projectFolder(path).length) : -1;
    return index < 0 ? undefined : path.slice(0, index + marker.length - 1);
  }
}
