/** Reads a workspace's code locations, and keeps each until something under it changes. */
import { basename, dirname, join, resolve } from "node:path";
import { sameItems } from "../collections";
import { Memory } from "../pass";
import { displayPath } from "../paths";
import type { Program } from "../python/program";
import { UserError } from "../userError";
import { type Blueprint, buildLocation } from "./locations/build";
import { connect } from "./locations/connect";
import { declaredLocations, type Entry } from "./locations/declared";
import { Discovery, type Found } from "./locations/discover";
import { load, problemsOf, reachedFrom } from "./locations/load";
import { type Group, groupsIn, straysByProject } from "./locations/unloaded";
import type { CodeLocation, DagsterProject } from "./model";

const IMPORTS_DAGSTER = /\b(?:from|import)[\s\\]+(?:[\w.]+(?: +as +\w+)? *,[\s\\]*)*dagster/;
/** For a file that has Dagster's names from one of the project's own modules. Airflow has an `@asset` too. */
const SPELLS_DEFINITION =
  /^[ \t]*@(?:\w+\.)*(?:(?:\w+_)?(?:asset|sensor)|asset_check|job|schedule|repository)\b|\b(?:Definitions|ScheduleDefinition|define_asset_job)\(/m;

/** One code location: a folder, and a module, package or file in it, with an optional `:attribute`. */
interface Only {
  readonly root: string;
  readonly entry: string;
}

interface Inputs {
  readonly files: readonly string[];
  /** Those of the files that import Dagster. */
  readonly sources: ReadonlySet<string>;
  readonly declared: readonly Entry[];
}

/** By name: each location, and what it was built from. */
type Built = Map<
  string,
  { readonly inputs: readonly unknown[]; readonly location: CodeLocation; readonly memory: Memory }
>;

function holdsSomething({ assets, checks, jobs, schedules, sensors, resources, unresolved }: CodeLocation): boolean {
  return (
    assets.size + resources.size > 0 || [checks, jobs, schedules, sensors, unresolved].some((list) => list.length > 0)
  );
}

export class DagsterReader {
  /** Where the last reading started from, and how far the program had come by its end. */
  private inputs: Inputs | undefined;
  private seen = { edition: -1, revision: -1 };
  private built: Built = new Map();
  private building: Built = new Map();
  private project: DagsterProject | undefined;

  constructor(
    private readonly program: Program,
    private readonly root: string,
    private readonly only?: Only,
  ) {}

  read(files: readonly string[]): DagsterProject {
    const { program, root, only } = this;
    const inputs = this.inputsFor(files);
    const isUnchanged = inputs === this.inputs && program.edition === this.seen.edition;
    this.inputs = inputs;
    this.seen.revision = program.revision;
    if (this.project && isUnchanged) return this.project;

    const locations = program.settle(() => {
      this.building = new Map();
      return only ? this.readOne(only) : this.readAll(inputs);
    });
    this.seen.edition = program.edition;
    this.built = this.building;
    if (this.project && sameItems(this.project.locations, locations)) return this.project;
    return (this.project = {
      locations,
      resolve: connect(locations, (location) => this.projectOf(location)),
      alternativeEnvironments: (visit) =>
        program.alternativeEnvironments((other) => {
          const explored = new DagsterReader(other, root, only).read(files);
          visit?.(explored);
        }),
    });
  }

  private readOne(only: Only): CodeLocation[] {
    const { program } = this;
    const folder = resolve(this.root, only.root);
    const [, target = "", attribute] = /^(.*?)(?::(\w+))?$/s.exec(only.entry) ?? [];
    const path = target.endsWith(".py") ? resolve(folder, target) : program.resolveModule(target, folder);
    const loaded = path && load(program, { path, attribute, autoloads: true });
    if (!path || !loaded) throw new UserError(`The entry ${target} was not found in ${folder}.`);
    if (attribute && !program.evaluateFile(path)?.module.attributes.has(attribute)) {
      throw new UserError(`The entry ${target} has no attribute ${attribute}.`);
    }
    return this.locationsOf({ entry: { path, attribute }, loaded, isLoaded: true });
  }

  /** The same object for as long as the only changes are edits to Python files that do not start or stop using Dagster. */
  private inputsFor(files: readonly string[]): Inputs {
    const { program, inputs } = this;
    if (inputs?.files === files) {
      const isPlainEdit = (path: string): boolean =>
        files.includes(path) &&
        program.host.kind(path) === "file" &&
        this.importsDagster(path) === inputs.sources.has(path);
      if ([...program.changedSince(this.seen.revision)].every(isPlainEdit)) return inputs;
    }
    const sources = this.only ? [] : files.filter((path) => this.importsDagster(path));
    return { files, sources: new Set(sources), declared: declaredLocations(program, sources) };
  }

  private readAll({ sources, declared }: Inputs): CodeLocation[] {
    const discovery = new Discovery(this.program, declared, sources);
    const locations = discovery.found.flatMap((found) => this.locationsOf(found));
    const unloaded = [...straysByProject(this.program, discovery, locations)].flatMap(([folder, strays]) => {
      const neighbours = locations.filter((location) => location.loaded && this.projectOf(location) === folder);
      return groupsIn(folder, strays).map((group) => this.unloadedLocation(group, neighbours, discovery));
    });
    return [...locations, ...unloaded].filter(holdsSomething);
  }

  private locationsOf({ entry, loaded, isLoaded }: Found): CodeLocation[] {
    const base = entry.name ?? this.program.moduleName(entry.path);
    return loaded.parts.map(({ name, contents }, index) => {
      const problems = index === 0 ? problemsOf(loaded.reached) : [];
      const blueprint = { loaded: isLoaded, contents, problems, neighbours: [] };
      const inputs = [contents, isLoaded, ...problems];
      return this.location(name === undefined ? base : `${base}.${name}`, entry.path, inputs, blueprint);
    });
  }

  private unloadedLocation({ entry, strays }: Group, neighbours: CodeLocation[], { reached }: Discovery): CodeLocation {
    const members = strays.flatMap((stray) => stray.members);
    const gaps = strays.flatMap((stray) => stray.gaps);
    const evaluations = reachedFrom(strays.map((stray) => stray.evaluation));
    const problems = problemsOf([...evaluations].filter((evaluation) => !reached.has(evaluation)));
    const name = `${(displayPath(this.root, entry) || basename(entry)).replace(/\.py$/, "")} (not loaded)`;
    return this.location(name, entry, [...members, ...gaps, ...problems, ...neighbours], {
      loaded: false,
      contents: { members, resources: new Map(), resourceArguments: [], gaps },
      problems,
      neighbours,
    });
  }

  /** A location with a name of its own, built again only if its inputs are other objects than last time. */
  private location(
    wanted: string,
    entry: string,
    inputs: unknown[],
    blueprint: Omit<Blueprint, "name" | "entry">,
  ): CodeLocation {
    let name = this.building.has(wanted) ? `${wanted} (${displayPath(this.root, dirname(entry))})` : wanted;
    for (let count = 2; this.building.has(name); count++) name = `${wanted} ${count}`;
    const known = this.built.get(name);
    const memory = known?.memory ?? new Memory();
    const isSame = known?.location.entry === entry && sameItems(known.inputs, inputs);
    const location = isSame ? known.location : buildLocation({ name, entry, ...blueprint }, memory);
    this.building.set(name, { inputs, location, memory });
    return location;
  }

  private projectOf({ entry }: CodeLocation): string {
    return this.program.projectFolder(entry.endsWith(".py") ? entry : join(entry, "__init__.py"));
  }

  /** A file that is too large to read might. */
  private importsDagster(path: string): boolean {
    const text = this.program.source(path)?.text;
    if (text === undefined) return typeof this.program.host.read(path) === "object";
    if (text.includes("dagster") && IMPORTS_DAGSTER.test(text)) return true;
    return SPELLS_DEFINITION.test(text) && !text.includes("airflow");
  }
}
