import { loadParser } from "../../server/src/python/syntax/parser";
import type { Settings } from "../../server/src/settings/settings";
import { Project } from "../../server/src/workspace/project";
import { settingsOf } from "../../server/src/workspace/settings";
import { NOW } from "./dagshift";
import { writeProject } from "./project";

type Source = string | Record<string, string | Uint8Array>;
type Options = { settings?: Partial<Settings>; now?: string | number; only?: { root: string; entry: string } };

/** A project from a folder, or from files by name. */
export async function openProject(source: Source, { settings = {}, now = NOW, only }: Options = {}) {
  await loadParser();
  const root = typeof source === "string" ? source : writeProject(source);
  return new Project({ root, settings: { ...settingsOf(root), ...settings }, now: new Date(now).getTime(), only });
}

export async function analyse(source: Source, options: Options = {}) {
  return (await openProject(source, options)).analysis();
}
export { NOW };
