import { openProject } from "../../support/analyse";

export function rethrow(_rule: string, error: unknown): never {
  throw error;
}

export async function findingsOf(...args: Parameters<typeof openProject>) {
  const project = await openProject(...args);
  return { ...project.findings(rethrow), analysis: project.analysis() };
}
