/** What may update an asset although no task was seen to have it as an outlet. */
import type { Program } from "../../python/program";
import type { Expression } from "../../python/syntax/ast";
import { type Span, textOf } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import type { Unknown } from "../../python/values";
import { noteRead } from "../memo";
import type { AirflowDag, AirflowProject, AirflowTask, AssetTarget } from "../model";
import { targetOf } from "../read/assets";
import { taskCode, valueIn } from "./code";

/** A URI with gaps: the known parts of it, in order. A gap lies between each two. */
type Pattern = readonly string[];
const ANYTHING: Pattern = ["", ""];

export class HiddenProducers {
  private found?: { readonly patterns: readonly Pattern[]; readonly aliases: ReadonlySet<string> };

  constructor(
    private readonly project: AirflowProject,
    private readonly program: Program,
  ) {}

  mayUpdate(target: AssetTarget): boolean {
    const { patterns, aliases } = (this.found ??= this.search());
    if (target.kind === "unknown" || (target.kind === "alias" && aliases.has(target.name))) return true;
    const spellings =
      target.kind === "asset"
        ? [target.uri, target.writtenUri]
        : [target.name, "uri" in target ? target.uri : undefined];
    return spellings.some((text) => text !== undefined && patterns.some((pattern) => fits(pattern, text)));
  }

  private search(): NonNullable<HiddenProducers["found"]> {
    const patterns: Pattern[] = [];
    const aliases = new Set<string>();
    const read = new Set<Span>();
    for (const dag of this.project.dags) {
      for (const task of dag.tasks) {
        read.add(task.arguments.get("outlets")?.span ?? task.placedAt);
        for (const { target } of task.outlets) {
          if (target.kind === "unknown") patterns.push(patternOf(target.why));
          if (target.kind !== "alias") continue;
          aliases.add(target.name);
          patterns.push(...addedToAlias(dag, task));
        }
      }
    }
    for (const { path } of this.project.files.values()) {
      const source = this.program.source(path);
      if (source) noteRead(source);
      // Cosmos names an asset for each dbt model, by the warehouse's URI.
      if (/^[ \t]*(from|import) +cosmos\b/m.test(source?.text ?? "")) patterns.push(["", "://", ""]);
      if (!source?.text.includes("outlets")) continue;
      walk(source.statements, (node) => {
        if (node.kind === "Keyword" && node.arg === "outlets" && !read.has(node.value))
          patterns.push(...this.unread(path, node.value));
      });
    }
    return { patterns, aliases };
  }

  /** The outlets of a call that the evaluation never reached, or whose operator it does not know. */
  private unread(path: string, outlets: Expression): Pattern[] {
    const { release } = this.project.files.get(path) ?? { release: "3.3" };
    const globals = this.program.evaluateFile(path)?.module.attributes;
    const isForwarded = /^(list\()?(self\.)?outlets\)?$/.test(textOf(outlets));
    return (outlets.kind === "List" ? outlets.elts : isForwarded ? [] : [outlets]).flatMap((item) => {
      const value = item.kind === "Name" ? globals?.get(item.id) : undefined;
      const target = value === undefined ? undefined : targetOf({ value, span: item }, release);
      return target?.kind === "alias" ? [] : [target?.kind === "asset" ? [target.uri] : writtenPattern(item)];
    });
  }
}

function patternOf({ parts }: Unknown): Pattern {
  return parts
    ? parts
        .map((part) => (typeof part === "string" ? part : "\0"))
        .join("")
        .split("\0")
    : ANYTHING;
}

/** Of `Asset(f"s3://lake/{table}")`. */
function writtenPattern(call: Expression): Pattern {
  if (call.kind !== "Call" || !/\b(Asset|Dataset)$/.test(textOf(call.func))) return ANYTHING;
  const uri = call.keywords.find(({ arg }) => arg === "uri")?.value ?? call.args.at(-1) ?? call.keywords[0]?.value;
  const parts = uri?.kind === "JoinedStr" ? uri.values : [uri];
  return parts
    .map((part) => (part?.kind === "Constant" && part.type === "str" ? part.value : "\0"))
    .join("")
    .split("\0");
}

/** The first arguments of `outlet_events[alias].add(...)` and `Metadata(..., alias=...)`. */
function addedToAlias({ release }: AirflowDag, task: AirflowTask): Pattern[] {
  const patterns = taskCode(task).flatMap(({ fn, nodes }) =>
    nodes.flatMap((node) => {
      const [added] = node.kind === "Call" && /(\]\.add|\bMetadata)$/.test(textOf(node.func)) ? node.args : [];
      if (!added) return [];
      const target = targetOf({ value: valueIn(fn, added) ?? null, span: added }, release);
      return [target?.kind === "asset" ? [target.uri] : writtenPattern(added)];
    }),
  );
  return patterns.length > 0 ? patterns : [ANYTHING];
}

function fits(pattern: Pattern, text: string): boolean {
  const [first = "", ...rest] = pattern;
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.slice(from).endsWith(last);
}
