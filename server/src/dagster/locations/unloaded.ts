/** Definitions that no code location loads, gathered into groups in which no two share a name. */
import { dirname, join, relative, sep } from "node:path";
import type { Evaluation } from "../../python/evaluation";
import type { Program } from "../../python/program";
import { Unknown } from "../../python/values";
import { Args, type Gap } from "../api/args";
import { AssetsDefinition } from "../api/assetsDefinition";
import { isAssetLike, isLoadable, type Loadable } from "../api/definitions";
import { JobDefinition } from "../api/jobs";
import { definitionsIn, loadFrom } from "../api/loaders";
import { Spec } from "../api/specs";
import type { CodeLocation, Origin } from "../model";

/** The definitions at the top level of one module. */
export interface Stray {
  readonly evaluation: Evaluation;
  readonly members: readonly Loadable[];
  readonly gaps: readonly Gap[];
}

const strays = new WeakMap<Evaluation, Stray>();

export function strayOf(program: Program, evaluation: Evaluation): Stray {
  let stray = strays.get(evaluation);
  if (!stray) {
    const { module } = evaluation;
    const found =
      definitionsIn(module, isLoadable).length > 0
        ? program.task(evaluation, "dagster definitions", (runtime) => {
            const args = Args.of("Definitions", runtime, []);
            const members = loadFrom(args, [module], isLoadable, "the definitions");
            return { members, gaps: args.gaps.filter(({ span }) => span.unit.file.path === module.path) };
          }).result
        : undefined;
    strays.set(evaluation, (stray = { evaluation, members: found?.members ?? [], gaps: found?.gaps ?? [] }));
  }
  return stray;
}

const originSets = new WeakMap<CodeLocation, Set<Origin>>();

/** The calls that made what a location holds. A transformed definition keeps its origin. */
export function originsIn(location: CodeLocation): ReadonlySet<Origin> {
  let origins = originSets.get(location);
  if (!origins) {
    const computed = [...location.assets.values(), ...location.checks];
    const all = [
      ...computed,
      ...computed.flatMap((each) => each.computation ?? []),
      ...location.jobs,
      ...location.schedules,
      ...location.sensors,
    ];
    originSets.set(location, (origins = new Set(all.map((each) => each.origin))));
  }
  return origins;
}

/** What must be unique within a location. */
export function namesOf(member: Loadable): string[] {
  if (!isAssetLike(member)) return [`${member instanceof JobDefinition ? "job" : "trigger"} ${member.draft.name}`];
  const checks = member instanceof AssetsDefinition ? member.checkKeys : [];
  return [
    ...member.keys.map((key) => `asset ${key.text}`),
    ...checks.map(({ asset, name }) => `check ${asset.text}:${name instanceof Unknown ? "" : name}`),
  ];
}

/** A bare spec or source only declares a key, so it adds nothing where that key is defined. */
export function isDeclaration(member: Loadable): member is Spec | AssetsDefinition {
  return member instanceof Spec || (member instanceof AssetsDefinition && !member.draft.computation);
}

export interface Group {
  /** A folder, or the file of a group of one. */
  readonly entry: string;
  readonly strays: readonly Stray[];
}

function clashes(group: readonly Stray[]): boolean {
  const owners = new Map<string, Stray>();
  for (const stray of group) {
    for (const name of stray.members.filter((member) => !isDeclaration(member)).flatMap(namesOf)) {
      if ((owners.get(name) ?? stray) !== stray) return true;
      owners.set(name, stray);
    }
  }
  return false;
}

/** One group for the folder or, if names clash within it, one for its own files and some for each subfolder. */
export function groupsIn(folder: string, all: readonly Stray[]): Group[] {
  const pathOf = (stray: Stray): string => stray.evaluation.module.path;
  if (!clashes(all)) return all.length > 0 ? [{ entry: folder, strays: all }] : [];
  const own = all.filter((stray) => dirname(pathOf(stray)) === folder);
  const below = new Map<string, Stray[]>();
  for (const stray of all) {
    const child = join(folder, relative(folder, pathOf(stray)).split(sep)[0] ?? "");
    if (child !== pathOf(stray) && !below.get(child)?.push(stray)) below.set(child, [stray]);
  }
  const here = clashes(own) ? own.map((stray) => ({ entry: pathOf(stray), strays: [stray] })) : groupsIn(folder, own);
  return [...here, ...[...below].flatMap(([child, inside]) => groupsIn(child, inside))];
}
