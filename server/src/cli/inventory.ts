import { inventoryOf } from "../dagster/inventory";
import { oneOf } from "../userError";
import type { Flags } from "./arguments";
import { openTarget } from "./open";

export async function run(path: string | undefined, flags: Flags): Promise<number> {
  oneOf(flags.format ?? "json", ["json"], "--format");
  const { project } = await openTarget(path, flags);
  const inventory = inventoryOf(project.dagsterUnder({}), project.options.root, (variables) =>
    project.dagsterUnder(variables),
  );
  process.stdout.write(`${JSON.stringify(inventory, null, 2)}\n`);
  return 0;
}
