/** What the panel asks of the server, beyond the Language Server Protocol. The client imports only types from here. */
import type { Position } from "../python/syntax/span";
import type { AssetGraph } from "../report/graph";
import type { ReportFormat } from "../report/render";
import type { Progress, TableRow } from "../report/table";
import type { Equivalence } from "../rules/equivalences";
import type { Disturbance } from "../simulate/types";
import type { ConversionPreview } from "../workspace/output";

export type { AssetGraph, ConversionPreview, Disturbance, Equivalence, Progress, ReportFormat, TableRow };

/** `folder` is the URI of a workspace folder. Without it, the first that has Dagster code is meant. */
export interface InFolder {
  readonly folder?: string;
}

export interface RowAddress extends InFolder {
  readonly rowId: string;
}

export interface FolderSummary {
  readonly uri: string;
  readonly name: string;
  readonly progress: Progress;
}

export interface Table {
  /** The folders that have Dagster code. */
  readonly folders: readonly FolderSummary[];
  readonly folder?: FolderSummary;
  readonly rows: readonly TableRow[];
}

export interface TimelineQuery extends InFolder {
  readonly preset: "week" | "clock-change" | "unpause" | "custom";
  /** Dates or instants, for `custom`. */
  readonly from?: string;
  readonly to?: string;
  readonly rowIds: readonly string[];
  readonly runMinutes?: number;
  readonly disturbances: readonly Disturbance[];
  /** An export of Dagster's materializations, which the user picked. */
  readonly history?: { readonly name: string; readonly base64: string };
}

export interface Timelines {
  /** Markup in which all of the user's text is escaped. */
  readonly legendHtml: string;
  readonly htmlByRow: Readonly<Record<string, string>>;
}

export interface Requests {
  "dagshift/folders": { params: object; result: readonly FolderSummary[] };
  "dagshift/table": { params: InFolder; result: Table };
  "dagshift/rowAt": { params: { uri: string; position: Position }; result: RowAddress | null };
  "dagshift/timelines": { params: TimelineQuery; result: Timelines };
  "dagshift/graph": { params: InFolder; result: AssetGraph };
  "dagshift/reference": { params: object; result: readonly Equivalence[] };
  "dagshift/export": { params: InFolder & { format: ReportFormat }; result: string };
  "dagshift/previewConversion": { params: InFolder; result: ConversionPreview };
  /** Writes what the last preview showed. */
  "dagshift/applyConversion": { params: object; result: ConversionPreview };
}

export interface Notifications {
  /** Anything that the panel shows may be out of date. */
  "dagshift/changed": object;
  "dagshift/showRow": RowAddress;
}

/** Run through `workspace/executeCommand`, each with one argument. */
export interface Commands {
  "dagshift.rewriteAsDag": InFolder & { rowIds: readonly string[]; alternative?: string };
  "dagshift.rewriteInPlace": { uri: string };
  "dagshift.acceptRow": RowAddress & { reason: string };
  "dagshift.openRow": RowAddress;
  "dagshift.openSource": RowAddress;
  "dagshift.openTranslation": RowAddress;
}

export interface InitializationOptions {
  /** The client has the panel, and wants its notifications. */
  readonly panel?: boolean;
}
