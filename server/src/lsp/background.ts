import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { LSPErrorCodes, ResponseError, type CancellationToken } from "vscode-languageserver";
import { packageFile } from "../packageFile";
import { UserError } from "../userError";
import type { Project } from "../workspace/project";
import type { JobRequest, Jobs } from "./worker";

/** Runs a job on a copy of the project in another thread, which cancelling stops at once. */
export async function inBackground<Name extends keyof Jobs>(
  project: Project,
  job: Name,
  input: Parameters<Jobs[Name]>[1],
  token: CancellationToken,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const workerData: JobRequest = { job, input, options: project.options, buffers: project.buffers };
  const worker = new Worker(packageFile("server/dist/cli.cjs"), { workerData });
  const cancelled = new Promise<never>((_, reject) => {
    const cancel = (): void => reject(new ResponseError(LSPErrorCodes.RequestCancelled, "Cancelled."));
    if (token.isCancellationRequested) cancel();
    token.onCancellationRequested(cancel);
  });
  try {
    const [{ result, refusal }] = await Promise.race([once(worker, "message"), cancelled]);
    if (refusal !== undefined) throw new UserError(refusal);
    return result;
  } finally {
    void worker.terminate();
  }
}
