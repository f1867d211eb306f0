/** "Rewrite this file in place": the file becomes a DAG file, and what it needs goes into the output folder. */
import { basename, dirname } from "node:path";
import type { Computation } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { plannedDagsOf } from "../plan/definitions";
import type { PlannedDag } from "../plan/types";
import { locate, type Span, spanAt } from "../python/syntax/span";
import { walk } from "../python/syntax/walk";
import { Conversion } from "./conversion";
import { loadFileFormatter, refuseIfUnreadable } from "./formatFile";
import { filesNeededBy } from "./generate";
import { externalAssetFiles } from "./output/externalAssets";
import { withHeaders } from "./output/headers";
import { isImport } from "./project/module";
import { Modules } from "./project/modules";
import type { FileChange, GeneratedFile } from "./types";

interface InPlace {
  /** To the file itself. */
  readonly changes: FileChange[];
  /** What it needs in the output folder. */
  readonly files: GeneratedFile[];
}

export async function rewriteInPlace(analysis: Analysis, path: string): Promise<InPlace> {
  const format = await loadFileFormatter(analysis);
  // The file is replaced, so a statement that could not be read would be lost.
  refuseIfUnreadable(analysis, path);
  const dags = dagsOf(analysis, path);
  const conversion = new Conversion(analysis, { path, dags });
  const drafts = conversion.drafts.slice(0, 1);
  const hosts = drafts.map((draft) => format(conversion.dagFile(draft)));
  const text = analysis.program.source(path)?.text ?? "";
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const edits = hosts.map(({ content }) => ({ start: 0, end: text.length, text: content.replaceAll("\n", newline) }));
  return {
    changes: [{ kind: "edit", path, edits }],
    files: withHeaders(analysis, [
      ...filesNeededBy(hosts, drafts, conversion, format),
      ...externalAssetFiles(analysis, dags),
    ]),
  };
}

/** The DAGs that stand for anything that the file defines. */
function dagsOf({ plan }: Analysis, path: string): PlannedDag[] {
  const isHere = (span: Span): boolean => locate(span).path === path;
  const wanted = new Set(plan.rows.filter(({ span }) => isHere(span)).flatMap(plannedDagsOf));
  const holds = (body: Computation["body"] | undefined): boolean => {
    if (body?.kind === "graph")
      return isHere(body.origin.call) || body.nodes.some(({ definition }) => holds(definition));
    return body?.kind === "op" && isHere(body.origin.callers[0] ?? body.origin.call);
  };
  const runsHere = ({ tasks }: PlannedDag): boolean =>
    tasks.some(({ work }) =>
      holds(work.kind === "computation" ? work.computation.body : work.kind === "op-job" ? work.job.graph : undefined),
    );
  return plan.dags.filter((dag) => wanted.has(dag) || runsHere(dag));
}

const LOADERS = /\b(load_from_defs_folder|load_defs|load_\w+_from_package_(module|name))\(/;

/** Where other code imports the file or, if nothing imports it by name, the loaders of the code locations that hold it. */
export function loadersOf(analysis: Analysis, path: string): Span[] {
  const modules = new Modules(analysis);
  const target = modules.at(path);
  const stem = basename(target.isPackage ? dirname(path) : path, ".py");
  const sources = analysis.files.flatMap((file) => (file === path ? [] : (analysis.program.source(file) ?? [])));
  const imports: Span[] = [];
  for (const source of sources.filter(({ text }) => target.isPackage || text.includes(stem))) {
    const from = modules.at(source.path);
    walk(source.statements, (node) => {
      if (!isImport(node)) return;
      const level = node.kind === "ImportFrom" ? node.level : 0;
      const prefix = node.kind === "ImportFrom" && node.module ? [node.module] : [];
      const names = [...prefix, ...node.names.map(({ name }) => [...prefix, name].join("."))];
      if (names.some((name) => modules.find(name, from, level) === target)) imports.push(node);
    });
  }
  const entries = dagsOf(analysis, path)
    .filter(({ location }) => location.loaded && location.entry !== path)
    .map(({ location }) => location.entry);
  if (imports.length > 0 || entries.length === 0) return imports;
  return sources.flatMap((source) => {
    const call = LOADERS.exec(source.text);
    const isNear = entries.some((entry) => entry === source.path || dirname(entry) === dirname(source.path));
    if (call && isNear) return spanAt(source, call.index, call.index + call[0].length - 1);
    return entries.includes(source.path) ? spanAt(source, 0, 0) : [];
  });
}
