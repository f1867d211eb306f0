import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { CancellationToken, LSPErrorCodes, ResponseError } from "vscode-languageserver";
import { packageFile } from "../packageFile";
import { UserError } from "../userError";
import type { Project } from "../workspace/project";
import type { Jobs } from "./jobs";
import type { JobRequest } from "./worker";

/** Jobs come in runs, and a thread that has read the project takes as much memory as the server does. */
const IDLE_MS = 60_000;

/** A thread with a copy of a project as it was at some revision. */
interface Copy {
  readonly project: Project;
  readonly worker: Worker;
  readonly revision: number;
}

let idle: (Copy & { readonly timer: NodeJS.Timeout }) | undefined;

function dropIdle(): void {
  clearTimeout(idle?.timer);
  void idle?.worker.terminate();
  idle = undefined;
}

function takeCopyOf(project: Project): Copy {
  if (idle?.project !== project) dropIdle();
  const copy = idle ?? { project, worker: new Worker(packageFile("server/dist/cli.cjs")), revision: 0 };
  clearTimeout(idle?.timer);
  idle = undefined;
  return copy;
}

/** Runs a job on a copy of the project in another thread, which cancelling stops at once. */
export async function inBackground<Name extends keyof Jobs>(
  project: Project,
  job: Name,
  input: Parameters<Jobs[Name]>[1],
  token = CancellationToken.None,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const { options, buffers } = project;
  const { program } = project.analysis();
  const { worker, revision: seen } = takeCopyOf(project);
  const { revision } = program;
  worker.postMessage({ job, input, options, buffers, changed: program.changedSince(seen) } satisfies JobRequest);
  const cancelled = new Promise<never>((_, reject) => {
    const cancel = (): void => reject(new ResponseError(LSPErrorCodes.RequestCancelled, "Cancelled."));
    if (token.isCancellationRequested) cancel();
    token.onCancellationRequested(cancel);
  });
  const [{ result, refusal }] = await Promise.race([once(worker, "message"), cancelled]).catch((error: unknown) => {
    void worker.terminate();
    throw error;
  });
  dropIdle();
  idle = { project, worker, revision, timer: setTimeout(dropIdle, IDLE_MS).unref() };
  if (refusal !== undefined) throw new UserError(refusal);
  return result;
}
