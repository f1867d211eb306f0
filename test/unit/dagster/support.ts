import { readdirSync } from "node:fs";
import { join } from "node:path";
import { inventoryOf } from "../../../server/src/dagster/inventory";
import { dagsterLibraries } from "../../../server/src/dagster/library";
import { DagsterReader } from "../../../server/src/dagster/project";
import { DiskHost } from "../../../server/src/python/diskHost";
import { Program } from "../../../server/src/python/program";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { dedent, writeProject } from "../../support/project";

type Options = { env?: Record<string, string>; only?: { root: string; entry: string } };

/** Reads a folder, or files by name, with the Dagster reader alone. */
export async function open(source: string | Record<string, string>, { env = {}, only }: Options = {}) {
  await loadParser();
  const root = typeof source === "string" ? source : writeProject(source);
  const names = readdirSync(root, { recursive: true, encoding: "utf8" });
  const files = names
    .filter((name) => name.endsWith(".py"))
    .sort()
    .map((name) => join(root, name));
  const host = new DiskHost([root]);
  const now = () => Date.parse("2027-01-02T12:00:00Z");
  const program = new Program({ host, libraries: dagsterLibraries, environment: env, now });
  const reader = new DagsterReader(program, root, only);
  const under = (variables) => new DagsterReader(program.withEnvironment(variables), root, only).read(files);
  return {
    root,
    program,
    read: () => reader.read(files),
    inventory: (): any => inventoryOf(reader.read(files), root, under),
    edit(name: string, text: string) {
      host.setOverlay(join(root, name), text);
      program.fileChanged(join(root, name));
    },
  };
}

/** The one location of a file that has `import dagster as dg` in front. */
export async function locationOf(code: string, files: Record<string, string> = {}, options: Options = {}) {
  const project = await open({ "definitions.py": `import dagster as dg\n${dedent(code)}`, ...files }, options);
  return project.read().locations[0];
}
