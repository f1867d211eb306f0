/** Tells any editor that supports it of work that may take long. */
import { WorkDoneProgress, WorkDoneProgressCreateRequest } from "vscode-languageserver";
import type { Context } from "./context";

let tokens = 0;

export function showsProgress({ capabilities }: Context): boolean {
  return capabilities.window?.workDoneProgress === true;
}

/** The library's own reporter does not wait until the notice is sent, so work that never pauses would hold it back. */
export async function withProgress<T>(context: Context, doing: string, work: () => T | Promise<T>): Promise<T> {
  const { connection } = context;
  const token = `dagshift-${++tokens}`;
  const isShown =
    showsProgress(context) &&
    (await connection.sendRequest(WorkDoneProgressCreateRequest.type, { token }).then(
      () => true,
      () => false,
    ));
  if (!isShown) return work();
  await connection.sendProgress(WorkDoneProgress.type, token, { kind: "begin", title: "Dagshift", message: doing });
  try {
    return await work();
  } finally {
    void connection.sendProgress(WorkDoneProgress.type, token, { kind: "end" });
  }
}
