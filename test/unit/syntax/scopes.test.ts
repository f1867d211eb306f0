import assert from "node:assert/strict";
import { bodyOf } from "../../../server/src/python/syntax/body";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { boundNames, freeNames, referencesTo, scopeOf } from "../../../server/src/python/syntax/scopes";
import { SourceFile } from "../../../server/src/python/syntax/sourceFile";
import { lineOf } from "../../../server/src/python/syntax/span";
import { dottedName, walk } from "../../../server/src/python/syntax/walk";

const parse = (...lines): any => new SourceFile("a.py", lines.join("\n")).statements;
const joined = (names) => [...names].join(" ");

describe("Python scopes", () => {
  before(loadParser);

  it("finds every kind of binding", () => {
    const statements = parse(
      "import a.x, y as b",
      "c, *d = [(e := i) for i in z]",
      "for f in z: del g",
      "with z as h: lambda p: (q := 1)",
      "try: z.attr = 1",
      "except z as j: pass",
      "def k(r): s = 1",
      "class l: t = 1",
      "match z:",
      " case {1: [m, *n], **o}: pass",
    );
    assert.equal(joined(boundNames(statements)), "a b c d e f g h j k l m n o");
  });

  it("sets aside global and nonlocal names, and knows a generator", () => {
    const [outer] = parse("def f(a):", " global g", " g = b = 1", " def inner():", "  nonlocal b", "  b = yield");
    const describeScope = ({ locals, globals, nonlocals, isGenerator }) => [
      joined(locals),
      joined(globals),
      joined(nonlocals),
      isGenerator,
    ];
    assert.deepEqual(describeScope(scopeOf(outer)), ["b inner a", "g", "", false]);
    assert.deepEqual(describeScope(scopeOf(bodyOf(outer)[2] as any)), ["", "", "b", true]);
  });

  it("finds the names that a definition takes from outside", () => {
    assert.equal(
      joined(freeNames(parse("@d", "def f[T](a: T = a) -> R:", " b = [x for x in x if y]", " return a, b, c"))),
      "d a R x y c",
    );
    assert.equal(
      joined(freeNames(parse("class C(B):", " n = n", " m = 1", " k = m", " def f(self): return k"))),
      "B n k",
    );
    assert.equal(joined(freeNames(parse("def f(g):", " def h():", "  global g", "  return g"))), "g");
  });

  it("respects shadowing", () => {
    const [fn] = parse(
      "def f(c):",
      " c.log()",
      " lambda c: c",
      " [c for c in z]",
      " def g(): return f'{c}'",
      " def h(): c = 1",
      " g(c=1).c",
    );
    assert.deepEqual(referencesTo("c", bodyOf(fn)).map(lineOf), [2, 5]);
  });

  it("walks in source order, and skips on request", () => {
    const seen = [];
    walk(parse("def f(): return {a.b: c, d: e(k=g, *h)}, lambda: i"), (node: any) => {
      if (node.kind === "Name" || node.kind === "Attribute") seen.push(dottedName(node));
      return node.kind !== "Lambda" && node.kind !== "Attribute";
    });
    assert.equal(joined(seen), "a.b c d e g h");
  });
});
