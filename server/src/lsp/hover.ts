import { MarkupKind, type Hover, type HoverParams } from "vscode-languageserver";
import { rangeOf } from "../python/syntax/span";
import { triggerOrPartitionsAt } from "../workspace/hoverTargets";
import type { Context } from "./context";

export async function hover(context: Context, params: HoverParams): Promise<Hover | null> {
  // Loaded first: nothing may be awaited between reading the analysis and answering from it.
  const { partitionsCard, triggerCard } = await import("../report/cards");
  const cursor = context.cursorAt(params);
  const target = cursor && triggerOrPartitionsAt(cursor.analysis, cursor.path, cursor.offset);
  if (!target) return null;
  const { analysis } = cursor;
  const value = "rows" in target ? triggerCard(analysis, target.rows) : partitionsCard(analysis, target.partitions);
  return { contents: { kind: MarkupKind.Markdown, value }, range: rangeOf(target.span) };
}
