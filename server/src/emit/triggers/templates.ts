/** The modules under templates/ that generated code needs. */
import { existsSync, readFileSync } from "node:fs";
import { packageFile } from "../../packageFile";
import type { GeneratedFile } from "../types";

/** Airflow's scheduler loads these modules' classes only if a plugin lists them. */
const PLUGINS: Readonly<Record<string, string>> = {
  "include/timetables.py": "plugins/partition_timetable.py",
  "include/mappers.py": "plugins/partition_mappers.py",
};

const INCLUDE_IMPORT = /^[ \t]*(?:from include\.(\w+) import|from include import (\([^)]*\)|.*))/gm;

function includedPaths(source: string): string[] {
  const names = [...source.matchAll(INCLUDE_IMPORT)].flatMap(
    ([, module, members]) => module ?? members?.replace(/\bas \w+/g, "").match(/\w+/g) ?? [],
  );
  return names.map((name) => `include/${name}.py`);
}

/** Every template that these files import, however indirectly, and that is not among them. They are formatted already. */
export function templateFiles(files: readonly GeneratedFile[]): GeneratedFile[] {
  const seen = new Set(files.map(({ path }) => path));
  const wanted = new Set(files.flatMap(({ content }) => (typeof content === "string" ? includedPaths(content) : [])));
  const templates: GeneratedFile[] = [];
  for (const path of wanted) {
    const template = packageFile(`templates/${path}`);
    if (seen.has(path) || !existsSync(template)) continue;
    const content = readFileSync(template, "utf8").replaceAll("\r\n", "\n");
    templates.push({ path, content, sources: [] });
    for (const next of [...includedPaths(content), PLUGINS[path]]) if (next) wanted.add(next);
  }
  const marker = "include/__init__.py";
  if (!seen.has(marker) && (wanted.size > 0 || [...seen].some((path) => path.startsWith("include/"))))
    templates.push({ path: marker, content: "", sources: [] });
  return templates;
}
