import assert from "node:assert/strict";
import { generate } from "../../../server/src/emit/generate";
import { lineOf } from "../../../server/src/python/syntax/span";
import { analyse } from "../../support/analyse";
import { dedent } from "../../support/project";

/** Converts files, or one `definitions.py` that is given Dagster's import. */
export async function convert(source: string | Record<string, string | Uint8Array>, options = {}) {
  const project = typeof source === "string" ? { "definitions.py": `import dagster as dg\n${dedent(source)}` } : source;
  const { files, unfinished } = await generate(await analyse(project, options));
  const own = files.filter(({ path }) => /^(dags|include\/project)\//.test(path));
  return {
    files: Object.fromEntries(files.map(({ path, content }) => [path, Buffer.from(content).toString()])),
    /** The DAG files and the project's modules. */
    code: own.map(({ content }) => Buffer.from(content).toString()).join("\n"),
    unfinished: unfinished.map(({ taskId, span, reason }) => `${taskId} ${lineOf(span)}: ${reason}`),
  };
}

/** Whatever the formatter did to its spacing. */
export function assertHas(code: string, ...fragments: string[]) {
  const squeeze = (text: string) => text.replace(/\s+/g, "").replace(/,(?=[)\]}])/g, "");
  for (const fragment of fragments) assert.ok(squeeze(code).includes(squeeze(fragment)), `no ${fragment} in\n${code}`);
}
