/** Moves assets out of their job's DAG, where the settings ask for a standalone or a named one. */
import type { Asset } from "../dagster/model";
import type { Settings } from "../settings/settings";
import { assetsOfTasks, type Draft } from "./draft";
import type { Drafts } from "./drafts";
import { givesKeys } from "./events";
import { expressionOf } from "./expressions";
import { idOfKey } from "./names";
import type { PlannedTask } from "./types";

export interface Home {
  readonly name: string;
  readonly role: "standalone" | "domain";
}

/** The DAG that the settings name for any of these assets. */
export function homeOf(assets: readonly Asset[], { granularity }: Settings): Home | undefined {
  for (const { key } of assets) {
    const setting = granularity.get(key);
    if (setting === "standalone") return { name: idOfKey(key), role: "standalone" };
    if (typeof setting === "object") return { name: setting.dag, role: "domain" };
  }
  return undefined;
}

/**
 * Cuts a DAG into pieces. Those that start the job keep its schedule, and each later one waits for all that it reads
 * from earlier ones. The piece with the job's name comes first.
 */
export function splitByGranularity(
  drafts: Drafts,
  names: readonly string[],
  whole: Partial<Draft> & Pick<Draft, "tasks">,
): Draft[] {
  const { settings } = drafts.around;
  const isKeyed = whole.schedule !== undefined && givesKeys(whole.schedule);
  const passesKeysOn = !whole.keys || whole.keys.kind === "none" || isKeyed;
  if (settings.granularity.size === 0 || whole.schedule?.kind !== "time" || !passesKeysOn)
    return [drafts.add(names, whole)];

  const places = new Map<string, { task: PlannedTask; home?: Home; stage: number }>();
  for (const task of whole.tasks) {
    const parents = task.after.flatMap((id) => places.get(id) ?? []);
    // A check stays with what it checks.
    const home = task.outlets.length > 0 ? homeOf(assetsOfTasks([task]), settings) : parents.at(-1)?.home;
    const stages = parents.map((parent) => parent.stage + (parent.home?.name === home?.name ? 0 : 1));
    places.set(task.id, { task, home, stage: Math.max(0, ...stages) });
  }
  const pieces = [...Map.groupBy(places.values(), ({ home, stage }) => `${stage} ${home?.name ?? ""}`).values()];
  return pieces
    .sort((a, b) => Number(!!a[0]?.home) - Number(!!b[0]?.home))
    .map((piece) => {
      const inside = new Set(piece.map(({ task }) => task.id));
      const tasks = piece.map(({ task }) => ({ ...task, after: task.after.filter((id) => inside.has(id)) }));
      const outside = new Set(piece.flatMap(({ task }) => task.after).filter((id) => !inside.has(id)));
      const awaited = [...outside].flatMap((id) => places.get(id)?.task.outlets ?? []);
      const home = piece[0]?.home;
      const parts = { ...whole, tasks, role: home?.role ?? "domain" };
      const wanted = home ? [home.name] : names.slice(0, 1);
      if (awaited.length === 0) return drafts.add(wanted, parts);
      const assets = expressionOf("all", awaited);
      const mappers = new Map(awaited.map(({ name }) => [name, { kind: "identity" } as const]));
      const schedule = isKeyed
        ? ({ kind: "keyed-assets", assets, mappers } as const)
        : ({ kind: "assets", assets } as const);
      return drafts.add(wanted, {
        ...parts,
        schedule,
        timing: undefined,
        startDate: undefined,
        endDate: undefined,
        catchupFrom: undefined,
      });
    });
}
