import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import * as fc from "fast-check";
import { generate } from "../../../server/src/emit/generate";
import { rewriteInPlace } from "../../../server/src/emit/inPlace";
import { loadFormatter } from "../../../server/src/emit/python/format";
import { assetGraphOf } from "../../../server/src/report/graph";
import { tableOf } from "../../../server/src/report/table";
import { acceptEdit } from "../../../server/src/rules/accept";
import { RULES } from "../../../server/src/rules/registry";
import { simulate } from "../../../server/src/simulate/simulate";
import { UserError } from "../../../server/src/userError";
import { openProject } from "../../support/analyse";
import { writeProject } from "../../support/project";
import { CASES } from "../airflow/cases";
import { casesOf } from "../rules/fixtures";

/** How many prefixes and mutations of each project are tried. Set it to Infinity for every prefix. */
const EFFORT = Number(process.env.DAGSHIFT_EFFORT ?? 12);
/** Rewriting is slower than checking, so only some prefixes get that far. */
const PREFIXES_PER_REWRITE = EFFORT < Infinity ? 4 : 100;
const foldersIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => resolve(folder, name));
const PROJECTS = [
  ...foldersIn("examples"),
  ...foldersIn("test/fixtures/convert"),
  ...foldersIn("test/fixtures/dagster"),
  resolve("test/fixtures/airflow"),
];
const STRAY_TEXT = [
  "(",
  ")",
  '"',
  "'",
  ":",
  ",",
  "\n",
  "\t",
  "@",
  "=",
  "*",
  "None",
  "-1",
  "[]",
  '""',
  "x",
  "#",
  "\\",
  "é",
];

function mutated(text, { kind, place, length, stray }) {
  const at = place % (text.length + 1);
  if (kind === "cut") return text.slice(0, at) + text.slice(at + length);
  if (kind === "insert") return text.slice(0, at) + stray + text.slice(at);
  if (kind === "value") return text.slice(0, at) + text.slice(at).replace(/(?<==)("[^"\n]*"|[\w.]+)(?=[,)])/, stray);
  return text.slice(0, at) + text.slice(at).replace(/\n.*/, kind === "drop line" ? "" : "$&$&");
}

const anyMutation = fc.noBias(
  fc.record({
    file: fc.nat(),
    kind: fc.constantFrom("cut", "insert", "value", "value", "drop line", "repeat line"),
    place: fc.nat(),
    length: fc.integer({ min: 1, max: 12 }),
    stray: fc.constantFrom(...STRAY_TEXT),
  }),
);

const applied = (text, edits) =>
  edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);

async function isPython(text) {
  const format = await loadFormatter();
  try {
    return typeof format(text) === "string";
  } catch {
    return false;
  }
}

const unlessRefused = (work) =>
  work.catch((error) => (error instanceof UserError ? { files: [], changes: [] } : Promise.reject(error)));

/** Runs everything on a project as it is now. A refusal is fine; a crash, or a fix that breaks the syntax, is not. */
async function exercise(project, path, withRewrites) {
  const analysis = project.analysis();
  const findings = project.findings((_rule, error) => assert.fail(error));
  const changes = findings.diagnostics
    .filter(({ span }) => span.unit.file.path === path)
    .flatMap((found) => [acceptEdit(found, "why") ?? [], ...(found.fixes ?? []).map((fix) => fix.changes())].flat());
  if (withRewrites) {
    tableOf(analysis, findings);
    assetGraphOf(analysis);
    simulate(analysis, { from: analysis.now, to: analysis.now + 3_600_000 });
    const inPlace = await unlessRefused(rewriteInPlace(analysis, path));
    const { files } = await unlessRefused(generate(analysis));
    for (const { path: name, content, sources } of [...files, ...inPlace.files]) {
      if (name.endsWith(".py") && sources.length > 0) assert.ok(await isPython(content), name);
    }
    changes.push(...inPlace.changes);
  }
  for (const change of changes.filter((each) => each.path.endsWith(".py"))) {
    const before = change.kind === "create" ? "" : analysis.program.text(change.path);
    if (!(await isPython(before))) continue;
    const after = change.kind === "create" ? change.text : applied(before, change.edits);
    assert.ok(await isPython(after), after);
  }
}

/** Tries evenly spaced prefixes of a project's files, and seeded mutations of them. */
async function disturb(root, { prefixCount, mutationCount, rewrites, seed = 9 }) {
  const project = await openProject(root);
  const files = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".py"))
    .sort()
    .map((name) => ({ path: join(root, name), text: readFileSync(join(root, name), "utf8") }))
    .filter(({ text }) => text);
  const attempt = async (path, text, withRewrites) => {
    project.setBuffer(path, text);
    await exercise(project, path, rewrites && withRewrites).catch((error) =>
      assert.fail(`${error.stack}\n\nwith ${path} as:\n${text}`),
    );
    project.setBuffer(path, undefined);
  };

  const prefixes = files.flatMap(({ path, text }) => Array.from(text, (_, length) => ({ path, text, length })));
  const stride = Math.ceil(prefixes.length / prefixCount) || 1;
  for (let index = 0; index < prefixes.length; index += stride) {
    const { path, text, length } = prefixes[index];
    await attempt(path, text.slice(0, length), (index / stride) % PREFIXES_PER_REWRITE === 0);
  }
  for (const mutation of await fc.sample(anyMutation, { seed, numRuns: mutationCount })) {
    const { path, text } = files[mutation.file % files.length];
    await attempt(path, mutated(text, mutation), true);
  }
}

describe("half-typed and mutated fixtures", function () {
  if (process.env.DAGSHIFT_EFFORT) this.timeout(0);
  const mutationCount = Math.min(EFFORT, 400) / 2;

  for (const root of PROJECTS) {
    it(`${basename(root)} gives no crash and no invalid Python`, () =>
      disturb(root, { prefixCount: EFFORT, mutationCount, rewrites: true }));
  }

  // The quick-fixes are offered on these. They are many, so the usual run takes only each rule's example.
  for (const { name, side, example } of RULES) {
    it(`the ${side} cases of ${name} give no crash and no invalid Python`, async () => {
      const cases = side === "dagster" ? casesOf(name) : CASES.filter(({ rule }) => rule === name);
      const projects = [example.before, ...(process.env.DAGSHIFT_EFFORT ? cases.map(({ files }) => files) : [])];
      for (const [seed, files] of projects.entries()) {
        await disturb(writeProject(files), { prefixCount: EFFORT / 4, mutationCount, rewrites: false, seed });
      }
    });
  }
});
