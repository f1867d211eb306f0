import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError, messageOf } from "../../userError";
import { readIfPresent, sameContent, targetOf, type Write } from "./plannedWrites";

/** Makes every planned change, or none: after a failure the folder is as it was. */
export function writeOutput(outDir: string, writes: readonly Write[]): void {
  const changes = writes.filter(({ action }) => action === "create" || action === "update");
  if (changes.length === 0) return;
  const undo: (() => void)[] = [];
  const makeFolder = (folder: string): void => {
    const firstNew = mkdirSync(folder, { recursive: true });
    if (firstNew) undo.push(() => rmSync(firstNew, { recursive: true }));
  };
  try {
    makeFolder(outDir);
    // Everything is written aside first, so a full disk strikes before any file is replaced.
    const staging = mkdtempSync(join(outDir, ".dagshift-"));
    const removeStaging = (): void => rmSync(staging, { recursive: true, force: true });
    undo.push(removeStaging);
    for (const [index, { content }] of changes.entries()) writeFileSync(join(staging, `${index}.new`), content);
    for (const [index, write] of changes.entries()) {
      const target = verifiedTarget(outDir, write);
      const [fresh, old] = [join(staging, `${index}.new`), join(staging, `${index}.old`)];
      makeFolder(dirname(target));
      if (write.action === "update") {
        chmodSync(fresh, statSync(target).mode);
        renameSync(target, old);
        undo.push(() => renameSync(old, target));
      }
      renameSync(fresh, target);
      undo.push(() => rmSync(target));
    }
    undo.length = 0;
    removeStaging();
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw new UserError(`Nothing was written to ${outDir}: ${messageOf(error)}`);
  }
}

/** Time can pass between planning and writing, as when a preview is open. */
function verifiedTarget(outDir: string, { path, before }: Write): string {
  const target = targetOf(outDir, path);
  const now = readIfPresent(target);
  const asPlanned = before === undefined || now === undefined ? before === now : sameContent(before, now);
  if (!asPlanned) throw new Error(`${path} has changed meanwhile`);
  return target;
}
