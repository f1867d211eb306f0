/** The work that may take long. What goes in and out is plain data, so that it can be done in another thread. */
import { renderReport, type ReportFormat } from "../report/render";
import { tableOf } from "../report/table";
import { convertProject } from "../workspace/conversion";
import type { Project } from "../workspace/project";
import { dagFilesFor, fileInPlace } from "../workspace/rewrites";
import type { TimelineQuery } from "./protocol";
import { timelinesFor } from "./timelines";

const rethrow = (_rule: string, error: unknown): never => {
  throw error;
};

export const JOBS = {
  convert: (project: Project, _input: null) => convertProject(project.analysis(), project.findings(rethrow)),
  report: (project: Project, format: ReportFormat) =>
    renderReport(project.analysis(), tableOf(project.analysis(), project.findings(rethrow)), format),
  timelines: (project: Project, query: TimelineQuery) => timelinesFor(project.analysis(), query),
  dagFiles: dagFilesFor,
  inPlace: fileInPlace,
};

export type Jobs = typeof JOBS;
