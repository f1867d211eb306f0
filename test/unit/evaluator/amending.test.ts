import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { PyObject } from "../../../server/src/python/heap";
import type { Program } from "../../../server/src/python/program";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { locate } from "../../../server/src/python/syntax/span";
import { open } from "./support";

const HEAD = `import os, itertools, functools, engine, helpers
from helpers import given, register
SIZE = 1
ITEMS = []
COUNTER = itertools.count()
cached = functools.cache(lambda key: next(COUNTER))
`;

const OTHER_FILES = {
  "helpers.py": `
    REGISTRY = []
    def given(value):
        return lambda fn: repr(value)
    def register(fn):
        REGISTRY.append(fn.__name__)
        return len(REGISTRY)
    `,
  "late.py": "VALUE = 5\n",
  "names.py": "import main\nhas = [getattr(main, name, None) for name in ('a', 'b')]\n",
  "listing.py": "import main\nnames = [name for name in vars(main) if len(name) == 1]\n",
  "meddler.py": "import helpers\nhelpers.REGISTRY.append('late')\n",
  "starred.py": "from main import *\n",
};

/** `§` is the name that a statement defines. */
const DEFINITIONS = [
  ...[
    "0",
    "SIZE",
    "ITEMS",
    "c",
    "e",
    "next(COUNTER)",
    "cached(SIZE)",
    "helpers.REGISTRY",
    "os.getenv('MODE')",
    "os.environ['UNSET']",
    "engine.define('x')",
    "__import__('late').VALUE",
    "ITEMS.append(1)",
    "1 / 0",
    "[name for name in globals() if len(name) == 1]",
  ].map((value) => `@given(${value})\ndef §(): ...`),
  "@register\ndef §(): ...",
  "def §(a b): ...",
];
const OTHERS = [
  "§ = SIZE",
  "§ = d",
  "§ = next(COUNTER)",
  "§ = cached(2)",
  "SIZE += 1",
  "ITEMS.append(2)",
  "os.environ['MODE'] = 'on'",
  "del §",
  "from late import *",
  "if engine.unknown:\n    § = 1",
];

const statement = fc
  .tuple(
    fc.oneof(
      { arbitrary: fc.constantFrom(...DEFINITIONS.slice(0, 5)), weight: 4 },
      { arbitrary: fc.constantFrom(...DEFINITIONS), weight: 3 },
      { arbitrary: fc.constantFrom(...OTHERS), weight: 1 },
    ),
    fc.constantFrom(..."abcdefghijklmn"),
  )
  .map(([text, name]) => text.replace("§", name));
const edit = fc.record({ at: fc.nat(8), removed: fc.nat(1), inserted: fc.array(statement, { maxLength: 2 }) });
const textOf = (statements: string[]) => `${HEAD}${statements.join("\n")}\n`;

const plain = (value) => (value instanceof PyObject ? (value["items"]?.map(plain) ?? value["reason"]) : value);

function stateOf(program: Program, root: string, files: string[]) {
  const evaluate = (file: string) => program.evaluateFile(join(root, file));
  return program.settle(() =>
    files.map(evaluate).map((evaluation) => ({
      values: [...evaluation.module.attributes.snapshot()]
        .filter(([name]) => !name.startsWith("__"))
        // Looking a name up would rule out the very path that is tested.
        .map(([name, value]) => [name, plain(value)]),
      problems: evaluation.problems.map(({ message, span, variable }) => [message, locate(span).start, variable]),
      reads: evaluation.variableReads.map(({ name }) => name),
      records: evaluation.records,
      imports: [...evaluation.imports].map(({ module }) => module.name).sort(),
    })),
  );
}

describe("an edit to one function of a module", () => {
  before(loadParser);

  function evaluationsKeptAfter(before: string[], after: string[]) {
    const project = open({ ...OTHER_FILES, "main.py": textOf(before) });
    const files = ["main.py", "names.py", "listing.py", "starred.py"];
    const evaluations = files.map(project.evaluate);
    assert.equal(project.edit("main.py", textOf(after)), true);
    return { project, kept: files.filter((file, index) => project.evaluate(file) === evaluations[index]) };
  }

  it("keeps the module, and the modules that neither name the function nor list it", () => {
    const { project, kept } = evaluationsKeptAfter(["z = 1"], ["@given(SIZE)\ndef k(): ...", "z = 1"]);
    assert.deepEqual(kept, ["main.py", "names.py"]);
    assert.equal(project.show("listing.py", "names"), "['k', 'z']");
  });

  it("keeps nothing if the name was looked for, even in vain", () => {
    const { project, kept } = evaluationsKeptAfter([], ["@given(SIZE)\ndef a(): ..."]);
    assert.deepEqual(kept, []);
    assert.equal(project.show("names.py", "has"), "['1', None]");
  });

  it("shows the function what stood above it, and not what later statements did", () => {
    const { project } = evaluationsKeptAfter(["ITEMS.append(2)"], ["@given(ITEMS)\ndef k(): ...", "ITEMS.append(2)"]);
    assert.equal(project.show("main.py", "k"), "'[]'");
  });

  it("does not show the function what another module did after this one had loaded", () => {
    const project = open({ ...OTHER_FILES, "main.py": textOf([]) });
    const loadAll = () => project.program.settle(() => ["main.py", "meddler.py"].map(project.evaluate));
    loadAll();
    project.edit("main.py", textOf(["@given(helpers.REGISTRY)\ndef k(): ..."]));
    loadAll();
    assert.equal(project.show("main.py", "k"), "'[]'");
  });

  it("equals a cold run after any edits", async function () {
    this.timeout(600_000);
    let amended = 0;
    const scenario = fc.tuple(
      fc.array(statement, { maxLength: 5 }),
      fc.array(edit, { minLength: 1, maxLength: 8 }),
      fc.subarray(["names.py", "listing.py", "starred.py", "meddler.py"]),
    );
    const property = fc.property(scenario, ([first, edits, readers]) => {
      const statements = [...first];
      const files = ["main.py", "helpers.py", ...readers];
      const project = open({ ...OTHER_FILES, "main.py": textOf(statements) });
      const { program, root } = project;
      stateOf(program, root, files);
      for (const { at, removed, inserted } of edits) {
        const before = project.evaluate("main.py");
        statements.splice(at % (statements.length + 1), removed, ...inserted);
        const hasChanged = project.edit("main.py", textOf(statements));
        assert.deepEqual(stateOf(program, root, files), stateOf(program.withEnvironment({}), root, files));
        if (hasChanged && before.isCurrent) amended++;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 150 * Number(process.env.DAGSHIFT_SEEDS ?? 2) });
    assert.ok(amended > 50, `only ${amended} edits were followed in place`);
  });
});
