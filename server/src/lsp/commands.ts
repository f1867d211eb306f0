import type { Command, ExecuteCommandParams } from "vscode-languageserver";
import type { Span } from "../python/syntax/span";
import { notesOf, tableRowOf } from "../report/table";
import { acceptRowEdits } from "../rules/accept";
import { oneOf, UserError } from "../userError";
import type { Context } from "./context";
import { withProgress } from "./progress";
import type { Commands } from "./protocol";
import { applyChanges } from "./workspaceEdit";

type Handlers = {
  readonly [Name in keyof Commands]: (context: Context, argument: Commands[Name]) => Promise<void> | void;
};

async function reveal(context: Context, span: Span, takeFocus: boolean): Promise<void> {
  const { uri, range } = context.locationOf(span);
  await context.show(uri, takeFocus, range);
}

const HANDLERS: Handlers = {
  // The emitter and its formatter are large, and most sessions never rewrite.
  "dagshift.rewriteAsDag": (context, target) =>
    withProgress(context, "Rewriting", async () => (await import("./rewrite")).rewriteAsDag(context, target)),
  "dagshift.rewriteInPlace": (context, { uri }) =>
    withProgress(context, "Rewriting", async () => (await import("./rewrite")).rewriteFile(context, uri)),

  "dagshift.acceptRow"(context, { reason, ...address }) {
    const { project, row } = context.requireRow(address);
    const changes = acceptRowEdits(row, context.findingsOf(project).diagnostics, reason);
    return applyChanges(context, project.analysis(), "Accept this delta", changes);
  },

  "dagshift.openRow"(context, address) {
    if (context.hasPanel) return context.notifyPanel("dagshift/showRow", address);
    const { project, row } = context.requireRow(address);
    const shown = tableRowOf(project.analysis(), row, context.findingsOf(project));
    context.tell(
      [`${shown.source} becomes ${shown.target} (${shown.class}, ${shown.status}).`, ...notesOf(shown)].join(" "),
    );
  },

  "dagshift.openSource": (context, address) => reveal(context, context.requireRow(address).row.span, false),

  "dagshift.openTranslation"(context, address) {
    const { project, row } = context.requireRow(address);
    const [dag] = project.analysis().comparison.matchOf(row).dags;
    if (!dag) throw new UserError(`No DAG in the workspace stands for ${row.name}.`);
    return reveal(context, dag.origin.name, true);
  },
};

export const COMMAND_NAMES = Object.keys(HANDLERS) as (keyof Commands)[];

export function commandFor<Name extends keyof Commands>(
  title: string,
  command: Name,
  argument: Commands[Name],
): Command {
  return { title, command, arguments: [argument] };
}

export async function executeCommand(
  context: Context,
  { command, arguments: [argument] = [] }: ExecuteCommandParams,
): Promise<void> {
  try {
    await HANDLERS[oneOf(command, COMMAND_NAMES, "The command")](context, argument);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    context.tell(error.message, "error");
  }
}
