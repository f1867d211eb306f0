import { basename } from "node:path";
import { LSPErrorCodes, ResponseError, type CancellationToken } from "vscode-languageserver";
import { assetGraphOf } from "../report/graph";
import { progressOf, projectProgress, tableOf, type TableRow } from "../report/table";
import { EQUIVALENCES } from "../rules/equivalences";
import { UserError } from "../userError";
import type { Conversion } from "../workspace/conversion";
import { deliver, outputFolderOf } from "../workspace/output";
import type { Project } from "../workspace/project";
import { rowsAt } from "../workspace/rowPlaces";
import { inBackground } from "./background";
import type { Context } from "./context";
import type { FolderSummary, Requests } from "./protocol";

type Handlers = {
  readonly [Name in keyof Requests]: (
    params: Requests[Name]["params"],
    token: CancellationToken,
  ) => Requests[Name]["result"] | Promise<Requests[Name]["result"]>;
};

function handlersFor(context: Context, changed: () => void): Handlers {
  let previewed: { folder: string; conversion: Conversion } | undefined;

  /** `shown` is a project whose table has been worked out already. */
  function folders(shown?: { project: Project; rows: readonly TableRow[] }): FolderSummary[] {
    const summaries = context.session.projects.map((project) => {
      const uri = context.folderOf(project);
      const progress =
        project === shown?.project
          ? progressOf(shown.rows)
          : projectProgress(project.analysis(), context.findingsOf(project));
      return { uri, name: basename(context.session.pathOf(uri)), progress };
    });
    return summaries.filter(({ progress }) => progress.total > 0);
  }

  return {
    "dagshift/folders": () => folders(),

    "dagshift/table"(where) {
      const project = context.findProject(where);
      const rows = project ? tableOf(project.analysis(), context.findingsOf(project)) : [];
      const all = folders(project && { project, rows });
      return { folders: all, folder: project && all.find(({ uri }) => uri === context.folderOf(project)), rows };
    },

    "dagshift/rowAt"({ uri, position }) {
      const cursor = context.cursorAt({ textDocument: { uri }, position });
      const [row] = cursor ? rowsAt(cursor.analysis.plan, cursor.path, cursor.offset) : [];
      return cursor && row ? { folder: context.folderOf(cursor.project), rowId: row.id } : null;
    },

    async "dagshift/timelines"(query, token) {
      const { mayTakeLong, timelinesFor } = await import("./timelines");
      const project = context.requireProject(query);
      const analysis = project.analysis();
      return mayTakeLong(analysis, query)
        ? inBackground(project, "timelines", query, token)
        : timelinesFor(analysis, query);
    },

    "dagshift/graph": (where) => assetGraphOf(context.requireProject(where).analysis()),
    "dagshift/reference": () => EQUIVALENCES,
    "dagshift/export": ({ format, ...where }, token) =>
      inBackground(context.requireProject(where), "report", format, token),

    async "dagshift/previewConversion"(where, token) {
      const project = context.requireProject(where);
      const out = outputFolderOf(project);
      previewed = {
        folder: context.folderOf(project),
        conversion: await inBackground(project, "convert", null, token),
      };
      return deliver(project, out, previewed.conversion, true);
    },

    "dagshift/applyConversion"() {
      if (!previewed) throw new UserError("Preview the conversion first.");
      const project = context.requireProject({ folder: previewed.folder });
      const written = deliver(project, outputFolderOf(project), previewed.conversion, false);
      previewed = undefined;
      context.session.reload();
      changed();
      return written;
    },
  };
}

export function answerPanel(context: Context, changed: () => void): void {
  for (const [method, handler] of Object.entries(handlersFor(context, changed))) {
    context.connection.onRequest(method, async (params: unknown, token: CancellationToken): Promise<unknown> => {
      try {
        if (context.reading) await context.reading;
        return await handler(params as never, token);
      } catch (error) {
        throw error instanceof UserError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
      }
    });
  }
}
