import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "dagshift-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Removes the indentation that a template literal takes from the test around it. */
export function dedent(text: string) {
  const lines = text.replace(/^\n/, "").split("\n");
  const depth = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(depth)).join("\n");
}

/** Writes files into a new folder that lasts until the tests end. Text that starts with a newline is dedented. */
export function writeProject(files: Record<string, string | Uint8Array> = {}) {
  const root = mkdtempSync(join(scratch, "project-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(
      join(root, name),
      typeof content === "string" && content.startsWith("\n") ? dedent(content) : content,
    );
  }
  return root;
}
