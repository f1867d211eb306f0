/** Definitions that no code location loads, gathered into groups in which no two share a name. */
import { dirname, join, relative, sep } from "node:path";
import { indexBy, perObject } from "../../collections";
import type { Evaluation } from "../../python/evaluation";
import type { Program } from "../../python/program";
import { Args, type Gap, isPlaceholder } from "../api/args";
import { AssetsDefinition } from "../api/assetsDefinition";
import { isAssetLike, isLoadable, type Loadable } from "../api/definitions";
import { JobDefinition } from "../api/jobs";
import { definitionsIn, loadFrom } from "../api/loaders";
import { Spec } from "../api/specs";
import type { Asset, CodeLocation, Origin } from "../model";
import type { Discovery } from "./discover";

/** Definitions at the top level of one module. */
export interface Stray {
  readonly evaluation: Evaluation;
  readonly members: readonly Loadable[];
  readonly gaps: readonly Gap[];
}

export interface Group {
  /** A folder, or the file of a group of one. */
  readonly entry: string;
  readonly strays: readonly Stray[];
}

const pathOf = ({ evaluation }: Stray): string => evaluation.module.path;

const straysByGlobals = new WeakMap<object, Stray>();

function strayOf(program: Program, evaluation: Evaluation): Stray {
  const { module } = evaluation;
  const globals = module.attributes.snapshot();
  let stray = straysByGlobals.get(globals);
  if (!stray) {
    stray = { evaluation, members: [], gaps: [] };
    if (definitionsIn(module, isLoadable).length > 0) {
      const { result } = program.task(evaluation, "dagster definitions", (runtime): Stray => {
        const args = Args.of("Definitions", runtime, []);
        const members = loadFrom(args, [module], isLoadable, "the definitions");
        return { evaluation, members, gaps: args.gaps.filter(({ span }) => span.unit.file.path === module.path) };
      });
      stray = result ?? stray;
    }
    straysByGlobals.set(globals, stray);
  }
  return stray;
}

/** The calls that made what a location holds. A transformed definition keeps its origin. */
const originsIn = perObject(({ assets, checks, jobs, schedules, sensors }: CodeLocation): ReadonlySet<Origin> => {
  const origins = new Set<Origin>();
  const add = ({ origin, computation }: Pick<Asset, "origin" | "computation">): void => {
    origins.add(origin);
    if (computation && computation.origin !== origin) origins.add(computation.origin);
  };
  for (const definitions of [assets, checks, jobs, schedules, sensors]) definitions.forEach(add);
  return origins;
});

/** A bare spec or source only declares a key, so it adds nothing where that key is defined. */
function isDeclaration(member: Loadable): boolean {
  return member instanceof Spec || (member instanceof AssetsDefinition && !member.draft.computation);
}

/** What the modules hold that none of these locations does, by project folder. */
export function straysByProject(
  program: Program,
  { evaluations, reached }: Discovery,
  locations: readonly CodeLocation[],
): Map<string, Stray[]> {
  const origins = locations.map(originsIn);
  // The members of one file are mostly in one location.
  let likeliest = origins[0];
  const isLoaded = (member: Loadable): boolean => {
    const { origin } = member.draft;
    const holder = likeliest?.has(origin) ? likeliest : origins.find((set) => set.has(origin));
    likeliest = holder ?? likeliest;
    if (holder || !isAssetLike(member) || !isDeclaration(member)) return !!holder;
    return locations.some(({ assets }) => member.keys.some((key) => assets.has(key.text)));
  };
  const all = evaluations.map((evaluation) => strayOf(program, evaluation));

  // A definition belongs to the file that made it and, failing that, to the first that imports it.
  const homes = new Map<Origin, { stray: Stray; member: Loadable }>();
  for (const stray of all) {
    for (const member of stray.members) {
      if (isLoaded(member)) continue;
      const { origin } = member.draft;
      const isMadeHere = (origin.callers[0] ?? origin.call).unit.file.path === pathOf(stray);
      if (isMadeHere || !homes.has(origin)) homes.set(origin, { stray, member });
    }
  }
  const byHome = indexBy(homes.values(), ({ stray }) => [stray]);
  const remaining = all
    .filter((stray) => byHome.has(stray) || !reached.has(stray.evaluation))
    .flatMap((stray) => {
      const { evaluation } = stray;
      const members = (byHome.get(stray) ?? []).map(({ member }) => member);
      const gaps = reached.has(evaluation) ? [] : stray.gaps;
      const isBroken = !reached.has(evaluation) && evaluation.problems.some((problem) => problem.kind !== "exception");
      return members.length + gaps.length > 0 || isBroken ? [{ evaluation, members, gaps }] : [];
    });
  return indexBy(remaining, (stray) => [program.projectFolder(pathOf(stray))]);
}

/** What must be unique within a location. */
function namesOf(member: Loadable): string[] {
  if (member instanceof Spec || isDeclaration(member)) return [];
  if (!isAssetLike(member)) return [`${member instanceof JobDefinition ? "job" : "trigger"} ${member.draft.name}`];
  const { specs, checks } = member.draft;
  return [
    ...specs.map(({ key }) => `asset ${key.text}`),
    ...checks.map(({ asset, name }) => `check ${asset.text}:${name}`),
  ];
}

function clashes(strays: readonly Stray[]): boolean {
  const owners = indexBy(
    strays,
    (stray) => new Set(stray.members.flatMap(namesOf).filter((name) => !isPlaceholder(name))),
  );
  return [...owners.values()].some((each) => each.length > 1);
}

/** One group for the folder or, if names clash within it, one for its own files and some for each subfolder. */
export function groupsIn(folder: string, strays: readonly Stray[]): Group[] {
  if (!clashes(strays)) return strays.length > 0 ? [{ entry: folder, strays }] : [];
  const isOwn = (stray: Stray): boolean => dirname(pathOf(stray)) === folder;
  const own = strays.filter(isOwn);
  const below = indexBy(strays, (stray) =>
    isOwn(stray) ? [] : [join(folder, relative(folder, pathOf(stray)).split(sep)[0] ?? "")],
  );
  const here = clashes(own) ? own.map((stray) => ({ entry: pathOf(stray), strays: [stray] })) : groupsIn(folder, own);
  return [...here, ...[...below].flatMap(([child, inside]) => groupsIn(child, inside))];
}
