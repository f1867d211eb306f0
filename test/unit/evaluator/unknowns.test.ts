import assert from "node:assert/strict";
import { join } from "node:path";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { textOf } from "../../../server/src/python/syntax/span";
import { dedent } from "../../support/project";
import { run } from "./support";

const withUnknown = (source: string) =>
  run(`import lib, os\nfrom engine import define\nu = lib.f()\n${dedent(source)}`);

describe("unknown values", () => {
  before(loadParser);

  const cases = {
    "keep a library's dotted name": ["x = lib.a.b", "?lib.a.b"],
    "keep the known parts of a string": ["x = f's3://{u}/' + 'raw'", "?s3://{lib.f(…)}/raw"],
    "spread only to what depends on them": ["x = {'a': u, 'b': 2}['b']", "2"],
    "join a library's lower-case type to a union": ["x = len((lib.ndarray | None).__args__)", "2"],
    "merge the branches of an if": ["if u:\n  x = 1\nelse:\n  x = 2", "?1|2"],
    "vanish where both branches agree": ["if u:\n  x = 1\nelse:\n  x = 1", "1"],
    "merge with the earlier value": ["x = 0\nif u:\n  x = 1", "?0|1"],
    "keep one branch from seeing the other": ["y = 0\nif u:\n  y = 1\nelse:\n  x = y", "0"],
    "merge early returns": ["def f():\n  if u:\n    return 1\n  return 2\nx = f()", "?1|2"],
    "merge nested early returns": ["def f():\n  if u:\n    if u.b:\n      return 1\n  return 2\nx = f()", "?1|2"],
    "rule out a branch that raises": ["def f():\n  if u:\n    raise ValueError()\n  return 2\nx = f()", "2"],
    "keep a return that comes before a raise": ["def f():\n  if u:\n    return 1\n  raise ValueError()\nx = f()", "1"],
    "merge what follows a continue": ["x = 0\nfor i in [1]:\n  if u:\n    continue\n  x = i", "?0|1"],
    "merge what a break skips": ["x = 0\nfor i in [1, 2]:\n  x = i\n  if u:\n    break", "?1|2"],
    "merge attributes": ["class A:\n  v = 0\na = A()\nif u:\n  a.v = 1\nx = a.v", "?0|1"],
    "merge dict entries": ["d = {}\nif u:\n  d['k'] = 1\nx = d.get('k', 0)", "?0|1"],
    "keep all that a list may hold": ["x = [0]\nif u:\n  x.append(1)\nelse:\n  x.append(2)", "?[0, 1, 2]"],
    "do not guess a doubtful list's length": ["l = []\nif u:\n  l.append(1)\nx = len(l)", "?…"],
    "keep known items beside unknown ones": ["x = [1, *u] + [2]", "?[1, ?…, 2]"],
    "keep items that pass an unknown filter": ["x = [i for i in (1, 2) if i == 1 or u]", "?[1, 2]"],
    "decide `unknown and False`": ["x = 1\nif u and False:\n  x = 2", "1"],
    "apply operations to each alternative": ["x = ('a' if u else 'b').upper()", "?'A'|'B'"],
    "decide what holds for all alternatives": ["x = ('a' if u else 'b') is None", "False"],
    "do not take defaults after unknown keywords": ["def f(a=1):\n  return a\nx = f(**u)", "?…"],
    "end a loop with an unknown exit": ["x = 0\nwhile True:\n  x += 1\n  if u:\n    break", "?1|2|?…"],
    "leave an endless generator": [
      "def g():\n  while True:\n    if u:\n      continue\n    yield 1\nx = 0\nfor x in g():\n  if u.b:\n    break",
      "?0|1|?…",
    ],
    "let a class derive from a library's": ["class A(lib.Base):\n  def f(self):\n    return 1\nx = A(3, k=4).f()", "1"],
    "keep a decorated function": ["@lib.deco\ndef f():\n  return 1\nx = f.__name__", "'f'"],
    "do not trust a decorated function's result": ["@lib.deco\ndef f():\n  return 1\nx = f()", "?1|?…"],
    "let an optional import succeed": [
      "try:\n  import other\nexcept ImportError:\n  other = None\nx = other is None",
      "False",
    ],
  };
  for (const [name, [source, expected]] of Object.entries(cases)) {
    it(name, () => {
      const { value, problems } = withUnknown(source);
      assert.deepEqual([value(), problems], [expected, []]);
    });
  }

  it("end recursion that an unknown would end", () => {
    const { value, problems } = withUnknown("def f(n):\n  return 0 if n == 0 else f(n - 1)\nx = f(u)");
    assert.deepEqual([value(), problems], ["?0|?…", []]);
  });

  it("tell natives their conditions, stack and argument spans", () => {
    const { records } = withUnknown(`
      def make(**options):
          if options.pop("skip"):
              return
          define(**options)
      make(name="a" + "b", skip=u)
      for table in u.tables:
          define(f"raw_{table}")
      define("last")`);
    assert.deepEqual(records, [
      {
        name: "ab",
        written: '"a" + "b"',
        stack: ['make(name="a" + "b", skip=u)'],
        conditions: ['not options.pop("skip")'],
      },
      { name: "raw_{…}", written: 'f"raw_{table}"', stack: [], conditions: ["u.tables"] },
      { name: "last", written: '"last"', stack: [], conditions: [] },
    ]);
  });
});

describe("the environment", () => {
  before(loadParser);

  it("is empty unless given, whatever the process has", () => {
    const source = "import os\nx = os.getenv('PATH', 'unset'), os.environ.get('STAGE')";
    assert.equal(run(source).value(), "('unset', None)");
    const given = run(source, { environment: { STAGE: "prod" } });
    assert.equal(given.value(), "('unset', 'prod')");
    assert.deepEqual(
      given.evaluation.variableReads.map((read) => read.name),
      ["PATH", "STAGE"],
    );
  });

  it("loses only the value of a missing variable", () => {
    const { value, evaluation } = withUnknown("x = [os.environ['TOKEN'], 1]");
    assert.equal(value(), "[{TOKEN}, 1]");
    assert.deepEqual(
      evaluation.problems.map((each) => [each.variable, textOf(each.span)]),
      [["TOKEN", "os.environ['TOKEN']"]],
    );
  });

  it("raises KeyError where code catches it", () => {
    assert.equal(withUnknown("try:\n  x = os.environ['A']\nexcept KeyError:\n  x = 1").value(), "1");
  });

  it("fills pydantic settings", () => {
    const source = `
      from pydantic_settings import BaseSettings, SettingsConfigDict
      class Settings(BaseSettings):
          model_config = SettingsConfigDict(env_prefix="app_", env_file=".env")
          port: int = 1
          debug: bool = False
          secret: str
      s = Settings()
      x = [s.port, s.debug, s.secret]`;
    assert.equal(run(source, { environment: { APP_PORT: "80" } }).value(), "[80, False, {APP_SECRET}]");
  });

  it("offers the values that would take another branch", () => {
    const { program, root } = withUnknown(`
      stage = os.getenv("STAGE", "dev").lower()
      if stage == "prod":
          define("only_prod")
      bucket = {"dev": 1, "test": 2}[stage]
      if os.getenv("EXTRA"):
          define("extra")
      url = os.getenv("URL")`);
    const path = join(root, "main.py");
    const alternatives = program
      .alternativeEnvironments((other) => other.evaluateFile(path))
      .map(({ variable, value }) => `${variable}=${value}`);
    assert.deepEqual(alternatives, ["EXTRA=1", "STAGE=prod", "STAGE=test"]);
    const names = (each) => each.evaluateFile(path).records.map((record) => record.name);
    assert.deepEqual([names(program), names(program.withEnvironment({ STAGE: "prod" }))], [[], ["only_prod"]]);
  });
});

describe("the evaluator's limits", () => {
  before(loadParser);

  const cases = {
    "an endless loop": ["while True:\n  x = 1", /steps/],
    "an endless loop that catches everything": [
      "while True:\n  try:\n    x = 1\n  except BaseException:\n    pass",
      /steps/,
    ],
    "an endless generator": ["import itertools\nx = list(itertools.count())", /steps|items/],
    "runaway recursion": ["def f():\n  return f()\nx = f()", /calls nest/],
    "a huge string": ["x = 'a' * 10**12", /items/],
    "a huge range": ["x = list(range(10**12))", /items/],
    "a doubling string": ["x = 'a'\nwhile True:\n  x += x", /items/],
    "a doubling list": ["x = [0]\nwhile True:\n  x += x", /items/],
    "a huge power": ["x = 9 ** 9 ** 9", /bits/],
    "a huge width": ["x = f'{1:9999999999}'", /items/],
    "a tree with shared branches": ["t = ()\nfor _ in range(99):\n  t = (t, t)\nx = {t: 1}", /items|steps/],
    "deeply nested data": ["t = []\nfor _ in range(99999):\n  t = [t]\nx = t == [t]", /nests/],
  };
  for (const [name, [source, message]] of Object.entries(cases)) {
    it(`stop ${name}, and go on`, () => {
      const { evaluation, value } = run(`${source}\nafter = 1`);
      assert.deepEqual(
        evaluation.problems.map((problem) => problem.kind),
        ["limit"],
      );
      assert.match(evaluation.problems[0].message, message as RegExp);
      assert.deepEqual([value()[0], value("after")], ["?", "1"]);
    });
  }

  it("stop a module whose statements together take too many steps", () => {
    const { evaluation, value } = run(`${"x = list(range(2_000_000))\n".repeat(6)}after = 1`);
    assert.deepEqual([evaluation.problems.map(({ kind }) => kind), value("after")], [["limit"], "1"]);
  });

  it("fit 10,000 definitions in one statement", () => {
    const { records, problems } = withUnknown(`
      def make(i, deps=()):
          return define("_".join(["asset", str(i), *[f"{d}" for d in deps]]))
      assets = [make(i, deps=range(3)) for i in range(10_000)]`);
    assert.deepEqual([records.length, problems], [10_000, []]);
  });
});
