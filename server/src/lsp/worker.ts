/** The entry of the thread that does long work, so that diagnostics keep up with typing meanwhile. */
import { parentPort, workerData } from "node:worker_threads";
import { loadParser } from "../python/syntax/parser";
import { renderReport, type ReportFormat } from "../report/render";
import { tableOf } from "../report/table";
import { UserError } from "../userError";
import { convertProject } from "../workspace/conversion";
import { Project, type ProjectOptions } from "../workspace/project";
import type { TimelineQuery } from "./protocol";
import { timelinesFor } from "./timelines";

const rethrow = (_rule: string, error: unknown): never => {
  throw error;
};

const JOBS = {
  convert: (project: Project, _input: null) => convertProject(project.analysis(), project.findings(rethrow)),
  report: (project: Project, format: ReportFormat) =>
    renderReport(project.analysis(), tableOf(project.analysis(), project.findings(rethrow)), format),
  timelines: (project: Project, query: TimelineQuery) => timelinesFor(project.analysis(), query),
};

export type Jobs = typeof JOBS;

export interface JobRequest {
  readonly job: keyof Jobs;
  readonly input: unknown;
  readonly options: ProjectOptions;
  readonly buffers: Project["buffers"];
}

export async function runJob(): Promise<void> {
  const { job, input, options, buffers }: JobRequest = workerData;
  await loadParser();
  const project = new Project(options);
  for (const [path, text] of buffers) project.setBuffer(path, text);
  try {
    parentPort?.postMessage({ result: await JOBS[job](project, input as never) });
  } catch (error) {
    // An error loses its class on the way to another thread.
    if (!(error instanceof UserError)) throw error;
    parentPort?.postMessage({ refusal: error.message });
  }
}
