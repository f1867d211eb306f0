import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as fc from "fast-check";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { askEngine } from "../../support/engines";
import { run } from "../../unit/evaluator/support";
import { expressionPrograms, statementPrograms } from "./generate";

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const SHOW = "out = []\ndef show(*values):\n    out.extend(repr(value) for value in values)\n";

const askCPython = (sources: string[]) =>
  askEngine(
    "dagster",
    beside("run_programs.py"),
    sources.map((source) => SHOW + source),
  );

function assertAgrees(source: string, expected: string[]) {
  const { evaluation, problems } = run(SHOW + source);
  const out = (evaluation.module.attributes.get("out") as any).items.map((item) => item.reason ?? item);
  assert.deepEqual({ out, problems }, { out: expected, problems: [] });
}

describe("the evaluator against CPython", () => {
  const written = readFileSync(beside("programs.py"), "utf8")
    .split(/^(?=# --- )/m)
    .slice(1);
  let answers: string[][];
  before(async () => {
    await loadParser();
    answers = askCPython(written);
  });

  written.forEach((source, index) => {
    it(source.slice("# --- ".length, source.indexOf("\n")), () => assertAgrees(source, answers[index]));
  });

  for (const [name, programs] of Object.entries({ expressions: expressionPrograms, statements: statementPrograms })) {
    it(`generated ${name}`, async () => {
      const sources = await fc.sample(programs, { seed: 1, numRuns: 300 });
      askCPython(sources).forEach((expected, index) => {
        try {
          assertAgrees(sources[index], expected);
        } catch (error) {
          error.message += `\n${sources[index]}`;
          throw error;
        }
      });
    });
  }
});
