import { MarkupKind, type Hover, type HoverParams } from "vscode-languageserver";
import { rangeOf } from "../python/syntax/span";
import { hoverTargetAt } from "../workspace/hoverTargets";
import type { Context } from "./context";

export async function hover(context: Context, params: HoverParams): Promise<Hover | null> {
  // Loaded first: nothing may be awaited between reading the analysis and answering from it.
  const { cronCard, partitionsCard, triggerCard } = await import("../report/cards");
  const cursor = context.cursorAt(params);
  const target = cursor && hoverTargetAt(cursor.analysis, cursor.path, cursor.offset);
  if (!target) return null;
  const { analysis } = cursor;
  const value =
    "rows" in target
      ? triggerCard(analysis, target.rows)
      : "cron" in target
        ? cronCard(analysis, target.cron)
        : partitionsCard(analysis, target.partitions);
  return { contents: { kind: MarkupKind.Markdown, value }, range: rangeOf(target.span) };
}
