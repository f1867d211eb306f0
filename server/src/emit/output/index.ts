import type { Analysis } from "../../plan/analysis";
import type { Generated, GeneratedFile } from "../types";
import { withHeaders } from "./headers";
import { migrationText } from "./migration";
import { DATA_CHECKSUMS, checksumLine } from "./plannedWrites";
import { requirementsText } from "./requirements";

export { leftoverDags, planWrites, type Write } from "./plannedWrites";
export { writeOutput } from "./writeOutput";

/** What a converted project has besides its code. `table` is the equivalence table as Markdown. */
export function projectFiles(analysis: Analysis, generated: Generated, table: string): GeneratedFile[] {
  const checksums = generated.files.flatMap(({ path, content }) =>
    typeof content === "string" ? [] : [`${checksumLine(path, content)}\n`],
  );
  const contents = {
    "MIGRATION.md": migrationText(analysis, generated, table),
    "requirements.txt": requirementsText(analysis, generated.files),
    ".airflowignore": "include/\nplugins/\n",
    ...(checksums.length > 0 ? { [DATA_CHECKSUMS]: checksums.join("") } : {}),
  };
  return withHeaders(
    analysis,
    Object.entries(contents).map(([path, content]) => ({ path, content, sources: [] })),
  );
}
