import { join } from "node:path";
import { DiskHost } from "../../../server/src/python/diskHost";
import { Program } from "../../../server/src/python/program";
import { writeProject } from "../../support/project";

/** Evaluates `source` as a module among these files, and gives a reader of its variables. */
export function evaluate(source: string, files = {}) {
  const folder = writeProject({ ...files, "cases.py": source });
  const program = new Program({
    host: new DiskHost([folder]),
    libraries: [],
    now: () => Date.parse("2027-01-14T03:04:05Z"),
  });
  const evaluation = program.evaluateFile(join(folder, "cases.py"));
  const scope = program.scopeOf(evaluation);
  return { folder, evaluation, variable: (name: string): any => scope.lookup(name) };
}
