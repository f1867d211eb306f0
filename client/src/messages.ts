/** What passes between the extension and its webviews. */
import type { Commands, InFolder, Requests, RowAddress, TimelineQuery } from "../../server/src/lsp/protocol";

/** The panel may ask for these and nothing else. */
export interface PanelCalls extends Pick<
  Requests,
  "dagshift/table" | "dagshift/timelines" | "dagshift/graph" | "dagshift/reference"
> {
  openSource: { params: RowAddress; result: void };
  openTranslation: { params: RowAddress; result: void };
  rewrite: { params: Commands["dagshift.rewriteAsDag"]; result: void };
  accept: { params: RowAddress; result: void };
  explain: { params: { rule: string }; result: void };
  pickHistory: { params: object; result: TimelineQuery["history"] };
  openExample: { params: object; result: void };
  convert: { params: InFolder; result: void };
  exportReport: { params: InFolder; result: void };
}

export type CallName = keyof PanelCalls;

export type ToExtension =
  | { readonly type: "ready" }
  | { readonly type: "call"; readonly id: number; readonly name: CallName; readonly params: unknown };

export type ToPanel =
  | { readonly type: "answer"; readonly id: number; readonly result?: unknown; readonly error?: string }
  | { readonly type: "changed" }
  /** `open` comes from a click on a code lens; otherwise the cursor has only moved. */
  | { readonly type: "select"; readonly address: RowAddress; readonly open: boolean }
  | { readonly type: "showView"; readonly view: ViewName };

export type ViewName = "table" | "timeline" | "graph" | "reference";
