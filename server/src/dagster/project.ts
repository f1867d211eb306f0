/** Finds a workspace's code locations, and keeps each until something under it changes. */
import { basename, dirname, resolve, sep } from "node:path";
import { displayPath, isWithin } from "../paths";
import type { Evaluation } from "../python/evaluation";
import type { Program } from "../python/program";
import type { Text } from "../python/syntax/span";
import { UserError } from "../userError";
import { type Blueprint, buildLocation } from "./locations/build";
import { DeclaredLocations, type Entry } from "./locations/declared";
import { homeOf, load, type Loaded, problemsOf, reachedFrom, rootsIn } from "./locations/load";
import { connect } from "./locations/connect";
import { groupsIn, isDeclaration, originsIn, type Stray, strayOf } from "./locations/unloaded";
import { LazyDefinitions } from "./api/definitions";
import type { CodeLocation, DagsterProject } from "./model";

const IMPORTS_DAGSTER = /\b(?:from|import)[ \t\\\r\n]+(?:\w+ *, *)*dagster/;

interface Found {
  readonly entry: Entry;
  readonly loaded: Loaded;
  /** False for a defs folder that nothing loads. */
  readonly isLoaded: boolean;
}

function sameItems(left: readonly unknown[], right: readonly unknown[]): boolean {
  return left.length === right.length && left.every((item, index) => item === right[index]);
}

export class DagsterReader {
  private readonly declared: DeclaredLocations;
  private readonly importers = new WeakMap<Text, { text: string; importsDagster: boolean }>();
  /** By name: each location, and what it was built from. */
  private built = new Map<string, { inputs: readonly unknown[]; location: CodeLocation }>();
  private building: typeof this.built = new Map();
  private project: DagsterProject | undefined;

  /** `only` picks one code location: a folder, and a module, package or file in it. */
  constructor(
    private readonly program: Program,
    private readonly root: string,
    private readonly only?: { readonly root: string; readonly entry: string },
  ) {
    this.declared = new DeclaredLocations(program);
  }

  read(files: readonly string[]): DagsterProject {
    const { program, root, only } = this;
    const locations = program.settle(() => {
      this.building = new Map();
      return only ? this.readOnly(only) : this.readAll(files);
    });
    this.built = this.building;
    if (this.project && sameItems(this.project.locations, locations)) return this.project;
    return (this.project = {
      locations,
      resolve: connect(locations, (location) => this.projectOf(location.entry)),
      alternativeEnvironments: () =>
        program.alternativeEnvironments([], (other) => new DagsterReader(other, root, only).read(files)),
    });
  }

  private readOnly(only: { root: string; entry: string }): CodeLocation[] {
    const folder = resolve(this.root, only.root);
    const [, target = "", attribute] = /^(.*?)(?::(\w+))?$/s.exec(only.entry) ?? [];
    const path = target.endsWith(".py") ? resolve(folder, target) : this.program.resolveModule(target, folder);
    const entry = path === undefined ? undefined : { path, attribute };
    const loaded = entry && load(this.program, entry);
    if (!entry || !loaded) throw new UserError(`The entry ${target} was not found in ${folder}.`);
    if (attribute && !this.program.evaluateFile(entry.path)?.module.attributes.has(attribute)) {
      throw new UserError(`The entry ${target} has no attribute ${attribute}.`);
    }
    return this.locationsOf({ entry, loaded, isLoaded: true });
  }

  private readAll(files: readonly string[]): CodeLocation[] {
    const sources = files.filter((path) => this.importsDagster(path));
    const found: Found[] = [];
    const reached = new Set<Evaluation>();
    const add = (entry: Entry, isLoaded: boolean): void => {
      const loaded = load(this.program, entry);
      if (!loaded) return;
      found.push({ entry, loaded, isLoaded });
      for (const evaluation of loaded.reached) reached.add(evaluation);
    };
    for (const entry of this.declared.find(sources)) add(entry, true);
    const declared = found.length;

    // Shallow files first: they load the deeper ones.
    const ordered = sources.map((path) => ({ path, rank: rankOf(path) })).sort((a, b) => a.rank - b.rank);
    const evaluations = ordered.flatMap(({ path }) => this.program.evaluateFile(path) ?? []);
    const defsFolders = new Set<string>();
    for (const evaluation of evaluations) {
      const { module } = evaluation;
      const defsFolder = this.defsFolderOf(module.path);
      if (reached.has(evaluation) && (defsFolder || this.isPartOf(evaluation, found))) continue;
      const isDefsRoot =
        !!defsFolder &&
        dirname(module.path) === defsFolder &&
        /^(__init__|definitions)\.py$/.test(basename(module.path));
      if ((!defsFolder || isDefsRoot) && rootsIn(module).some((root) => homeOf(root) === module))
        add({ path: module.path }, true);
      else if (defsFolder) defsFolders.add(defsFolder);
    }
    for (const folder of defsFolders) {
      if (!evaluations.some((each) => reached.has(each) && isWithin(folder, each.module.path)))
        add({ path: folder }, false);
    }
    const kept = found.filter((each, index) => index < declared || !this.isAbsorbed(each, found));
    const locations = kept.flatMap((each) => this.locationsOf(each));
    return [...locations, ...this.unloaded(evaluations, locations, reached)].filter(holdsSomething);
  }

  /** Whether a module's own `Definitions` went into one of these locations, or hold nothing to stand alone. */
  private isPartOf(evaluation: Evaluation, others: readonly Found[]): boolean {
    const roots = rootsIn(evaluation.module);
    if (roots.length === 0) return true;
    const users = others.filter(({ loaded }) => loaded.reached.has(evaluation));
    if (users.length === 0) return false;
    if (roots[0] instanceof LazyDefinitions) return true;
    const members =
      load(this.program, { path: evaluation.module.path })?.parts.flatMap((part) => part.contents.members) ?? [];
    return (
      members.length === 0 ||
      users.some(({ loaded }) => members.some((member) => memberOrigins(loaded).has(member.draft.origin)))
    );
  }

  private isAbsorbed(candidate: Found, all: readonly Found[]): boolean {
    const evaluation = this.program.evaluateFile(candidate.entry.path);
    const later = all.slice(all.indexOf(candidate) + 1);
    return !!evaluation && rootsIn(evaluation.module).length > 0 && this.isPartOf(evaluation, later);
  }

  private locationsOf({ entry, loaded, isLoaded }: Found): CodeLocation[] {
    const base = entry.name ?? this.program.moduleName(entry.path);
    const path = entry.path;
    return loaded.parts.map(({ name, contents }, index) =>
      this.location(name === undefined ? base : `${base}.${name}`, path, [loaded, index, isLoaded], () => ({
        loaded: isLoaded,
        contents,
        problems: index === 0 ? problemsOf(loaded.reached) : [],
        neighbours: [],
      })),
    );
  }

  private unloaded(
    evaluations: readonly Evaluation[],
    locations: readonly CodeLocation[],
    reached: ReadonlySet<Evaluation>,
  ): CodeLocation[] {
    const origins = locations.map(originsIn);
    const taken = new Set<unknown>();
    const byProject = new Map<string, Stray[]>();
    const strays = evaluations.map((evaluation) => strayOf(this.program, evaluation));
    // A definition belongs to the file that made it, and only failing that to one that imports it.
    const homes = new Map(
      strays.flatMap((stray) =>
        stray.members.filter((member) => isMadeIn(member.draft.origin, stray)).map((member) => [member, stray]),
      ),
    );
    for (const stray of strays) {
      const members = stray.members.filter((member) => {
        const { origin } = member.draft;
        if ((homes.get(member) ?? stray) !== stray || taken.has(origin) || origins.some((set) => set.has(origin)))
          return false;
        taken.add(origin);
        return (
          !isDeclaration(member) || !locations.some(({ assets }) => member.keys.some((key) => assets.has(key.text)))
        );
      });
      const isReached = reached.has(stray.evaluation);
      const gaps = isReached ? [] : stray.gaps;
      if (members.length + gaps.length === 0 && (isReached || !hasProblems(stray.evaluation))) continue;
      const folder = this.projectOf(stray.evaluation.module.path);
      if (!byProject.get(folder)?.push({ ...stray, members, gaps }))
        byProject.set(folder, [{ ...stray, members, gaps }]);
    }
    return [...byProject].flatMap(([folder, inProject]) => {
      const neighbours = locations.filter((location) => location.loaded && this.projectOf(location.entry) === folder);
      return groupsIn(folder, inProject).map(({ entry, strays: group }) => {
        const members = group.flatMap((stray) => stray.members);
        const own = group.map((stray) => stray.evaluation);
        const problems = problemsOf([...reachedFrom(own)].filter((evaluation) => !reached.has(evaluation)));
        const name = `${(displayPath(this.root, entry) || basename(entry)).replace(/\.py$/, "")} (not loaded)`;
        return this.location(name, entry, [...own, ...members, ...problems, ...neighbours], () => ({
          loaded: false,
          contents: {
            members,
            resources: new Map(),
            resourceArguments: [],
            gaps: group.flatMap((stray) => stray.gaps),
          },
          problems,
          neighbours,
        }));
      });
    });
  }

  /** The location of this name, built again only if its inputs are other objects than last time. */
  private location(
    wanted: string,
    entry: string,
    inputs: unknown[],
    blueprint: () => Omit<Blueprint, "name" | "entry">,
  ): CodeLocation {
    let name = this.building.has(wanted) ? `${wanted} (${displayPath(this.root, dirname(entry))})` : wanted;
    for (let count = 2; this.building.has(name); count++) name = `${wanted} ${count}`;
    const known = this.built.get(name);
    const location =
      known && sameItems(known.inputs, inputs) ? known.location : buildLocation({ name, entry, ...blueprint() });
    this.building.set(name, { inputs, location });
    return location;
  }

  private projectOf(entry: string): string {
    return this.program.projectFolder(entry.endsWith(".py") ? entry : resolve(entry, "__init__.py"));
  }

  /** The outermost folder called `defs` above a file, within its project. */
  private defsFolderOf(path: string): string | undefined {
    const project = this.projectOf(path);
    const index = path.indexOf(`${sep}defs${sep}`, project.length);
    return index < 0 ? undefined : path.slice(0, index + `${sep}defs`.length);
  }

  /** A file that is too large to read might. */
  private importsDagster(path: string): boolean {
    const source = this.program.source(path);
    if (!source) return typeof this.program.host.read(path) === "object";
    let known = this.importers.get(source);
    if (known?.text !== source.text) {
      const { text } = source;
      this.importers.set(
        source,
        (known = { text, importsDagster: text.includes("dagster") && IMPORTS_DAGSTER.test(text) }),
      );
    }
    return known.importsDagster;
  }
}

function rankOf(path: string): number {
  return path.split(sep).length * 2 + (/^(definitions|__init__|repo(sitory)?)\.py$/.test(basename(path)) ? 0 : 1);
}

function isMadeIn(
  { callers, call }: { callers: readonly { unit: { file: Text } }[]; call: { unit: { file: Text } } },
  stray: Stray,
): boolean {
  return (callers[0] ?? call).unit.file.path === stray.evaluation.module.path;
}

function hasProblems({ problems }: Evaluation): boolean {
  return problems.some((problem) => problem.kind !== "exception");
}

const originsByLoaded = new WeakMap<Loaded, Set<unknown>>();

function memberOrigins(loaded: Loaded): ReadonlySet<unknown> {
  let origins = originsByLoaded.get(loaded);
  if (!origins)
    originsByLoaded.set(
      loaded,
      (origins = new Set(loaded.parts.flatMap(({ contents }) => contents.members.map(({ draft }) => draft.origin)))),
    );
  return origins;
}

function holdsSomething({ assets, checks, jobs, schedules, sensors, resources, unresolved }: CodeLocation): boolean {
  return assets.size + resources.size + [checks, jobs, schedules, sensors, unresolved].flat().length > 0;
}
