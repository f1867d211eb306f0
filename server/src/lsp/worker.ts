/** The entry of the thread that does long work, so that diagnostics keep up with typing meanwhile. */
import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import { loadParser } from "../python/syntax/parser";
import { UserError } from "../userError";
import { Project, type ProjectOptions } from "../workspace/project";
import { JOBS, type Jobs } from "./jobs";

export interface JobRequest {
  readonly job: keyof Jobs;
  readonly input: unknown;
  readonly options: ProjectOptions;
  readonly buffers: Project["buffers"];
  /** The files and folders that have changed since this thread's last job. */
  readonly changed: ReadonlySet<string>;
}

/** Does one job after another on its own copy of one project, until it is stopped. */
export async function runJob(): Promise<void> {
  if (!parentPort) return;
  const requests = on(parentPort, "message");
  await loadParser();
  let project: Project | undefined;
  for await (const [request] of requests) {
    const { job, input, options, buffers, changed }: JobRequest = request;
    project ??= new Project(options);
    for (const path of changed) project.setBuffer(path, buffers.get(path));
    if (changed.size > 0) project.listingChanged();
    try {
      parentPort.postMessage({ result: await JOBS[job](project, input as never) });
    } catch (error) {
      // An error loses its class on the way to another thread.
      if (!(error instanceof UserError)) throw error;
      parentPort.postMessage({ refusal: error.message });
    }
  }
}
