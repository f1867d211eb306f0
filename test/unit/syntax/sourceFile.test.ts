import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bodyOf, bodySpanOf, bodyTextOf, docstringOf } from "../../../server/src/python/syntax/body";
import { commentsOf } from "../../../server/src/python/syntax/comments";
import { decodePython } from "../../../server/src/python/syntax/decode";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { parseExpression, SourceFile } from "../../../server/src/python/syntax/sourceFile";
import { offsetAt, outerSpan, rangeOf, textOf } from "../../../server/src/python/syntax/span";
import { walk } from "../../../server/src/python/syntax/walk";
import { plain } from "./plain";
import { VALID } from "./samples";

const parse = (text): any => new SourceFile("a.py", text).statements;
const summary = (statements) =>
  statements.map((each) => (each.kind === "Invalid" ? `!${each.names}` : (each.name ?? each.kind)));
function invalids(text) {
  const found = [];
  walk(parse(text), (node) => void (node.kind === "Invalid" && found.push(node)));
  return found;
}

describe("Python source files", () => {
  before(loadParser);

  describe("edits", () => {
    const text =
      'import a\n\ndef make():\n    @asset\n    def inner():\n        return 1\n    return inner\n\nclass C:\n    x = 1\n    def m(self):\n        "Doc."\n\nlast = f(k=2)\n';
    function edit(from, to) {
      const file = new SourceFile("a.py", text);
      const before: any = file.statements;
      plain(before);
      const { skeletonChanged, changedBodies, changedSteps } = file.update(text.replace(from, to));
      return { file, before, changes: [skeletonChanged, summary(changedBodies), summary(changedSteps)] };
    }

    it("keep every node outside the edited body, and move it", () => {
      const { file, before, changes } = edit("return 1", "y = 2\n        return y");
      assert.deepEqual(changes, [false, ["inner", "make"], ["inner"]]);
      assert.equal(file.statements, before);
      assert.deepEqual(rangeOf(before[3].value.keywords[0].argSpan).start, { line: 14, character: 9 });
      assert.equal(textOf(bodySpanOf(bodyOf(before[1])[0] as any)), "y = 2\n        return y");
    });

    it("to comments and blank lines change nothing", () => {
      const { before, changes } = edit("    x = 1\n", "    x = 1  # one\n\n    # two\n");
      assert.deepEqual(changes, [false, [], []]);
      assert.equal(textOf(before[2].body[1]), 'def m(self):\n        "Doc."');
    });

    it("to a statement replace it and those around it only", () => {
      const { file, before, changes } = edit("x = 1", "x = 2");
      assert.deepEqual(changes, [true, [], []]);
      assert.deepEqual(
        file.statements.map((each, index) => each === before[index]),
        [true, true, false, true],
      );
      assert.equal((file.statements[2] as any).body[1], before[2].body[1]);
    });

    it("give a body a new array only when its text changes", () => {
      const file = new SourceFile("a.py", text);
      const make: any = file.statements[1];
      const body = bodyOf(make);
      file.update(`z = 0\n${text}`);
      assert.equal(bodyOf(make), body);
      file.update(text.replace("return 1", "return 2"));
      assert.notEqual(bodyOf(make), body);
    });

    it("give the same tree as a fresh parse", async () => {
      const insertions = [
        "",
        "\n",
        "    ",
        "(",
        ")",
        '"""',
        "'",
        ":",
        "#",
        "\\",
        "\r",
        "x = 1\n",
        "def g():\n",
        "else:",
        "@d\n",
        "f'{",
      ];
      const change = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...insertions), fc.boolean());
      const sources = fc.array(fc.constantFrom(text, ...VALID), { minLength: 1, maxLength: 3 });
      const property = fc.property(sources, fc.array(change, { maxLength: 8 }), (parts, changes) => {
        const file = new SourceFile("a.py", parts.join("\n"));
        for (const [place, length, insertion, readsBodies] of changes) {
          const before = file.statements;
          if (readsBodies) assert.deepEqual(plain(before), plain(parse(file.text)));
          const at = place % (file.text.length + 1);
          const { skeletonChanged } = file.update(file.text.slice(0, at) + insertion + file.text.slice(at + length));
          assert.equal(skeletonChanged, file.statements !== before);
        }
        assert.deepEqual(plain(file.statements), plain(parse(file.text)));
      });
      await fc.assert(property, { seed: 7, numRuns: 300 });
    });

    it("joins a stray indented line to the comment before it", () => {
      const file = new SourceFile("a.py", "x = 1\n# one\n two\n");
      assert.equal(file.statements.length, 2);
      file.update("x = 1\n# one two\n");
      assert.equal(file.statements.length, 1);
    });
  });

  describe("a half-typed statement costs only itself", () => {
    const halves = {
      "x = f(a,": "!x",
      "x = [\n    1,\n    g(2,\n]": "!x",
      "x = 'abc": "!x",
      'x = """abc': "!x",
      "x = f'{a": "!x",
      "x = a.": "!x",
      "def g(a)\n    return a": "!g",
      "def g(a,\n    return a": "!g",
      "@asset(\ndef g():\n    pass": "!g",
      "class K:": "!K",
      "from m import (a, b as c": "!a,c",
      "if a\n    y = 1\nelse:\n    z = 2": "!y,z",
      ")": "!",
    };
    for (const [half, expected] of Object.entries(halves)) {
      it(JSON.stringify(half), () => {
        for (const doc of ['"""Don\'t."""', '"""\n    Text.\n    """']) {
          const around = (name) => `def ${name}():\n    ${doc}\n    return (1)\n`;
          const statements = parse(`${around("a")}${half}\nv = 1\n${around("b")}${around("c")}`);
          assert.deepEqual(summary(statements), ["a", expected, "Assign", "b", "c"]);
        }
      });
    }

    it("inside a class or a function", () => {
      const [cls, fn] = parse("class A:\n    x = (\n    y = 1\ndef f():\n    g(1,\n    return 2\n");
      assert.deepEqual(
        [summary(cls.body), summary(bodyOf(fn))],
        [
          ["!x", "Assign"],
          ["!", "Return"],
        ],
      );
    });
  });

  it("reads the syntax of Python 3.12 to 3.14", () => {
    const [nested, template, alias, generic, attempt] = parse(
      'f"{d["k"]:{w["x"]}} {f"{1}"}"\nt"a{b!r}"\ntype A[T: int = bool, *Ts = *tuple[int], **P = [int]] = list[T]\n' +
        "class C[T = int](B): pass\ntry: a\nexcept A, B: b\n",
    );
    assert.equal(textOf(nested.value.values[0].value), 'd["k"]');
    assert.deepEqual([template.value.kind, template.value.values[1].conversion], ["TemplateStr", "r"]);
    assert.deepEqual(
      [...alias.typeParams, ...generic.typeParams].map((each) => [
        each.name,
        each.category,
        each.bound?.id,
        textOf(each.default),
      ]),
      [
        ["T", "TypeVar", "int", "bool"],
        ["Ts", "TypeVarTuple", undefined, "*tuple[int]"],
        ["P", "ParamSpec", undefined, "[int]"],
        ["T", "TypeVar", undefined, "int"],
      ],
    );
    assert.deepEqual(attempt.handlers[0].type.elts.map(textOf), ["A", "B"]);
  });

  it("refuses what is past a limit, and reads on", () => {
    const blocks =
      Array.from({ length: 500 }, (_, depth) => `${" ".repeat(depth)}if a:\n`).join("") + " ".repeat(500) + "b";
    const cases = [
      [`x = ${"(".repeat(5000)}${")".repeat(5000)}`, /brackets nest more than 200/],
      [`x = ${"a + ".repeat(5000)}a`, /nests more than 400/],
      [`x = ${"-".repeat(5000)}a`, /nests more than 400/],
      [`if a: b\n${"elif a: b\n".repeat(5000)}`, /more than 400 branches/],
      [blocks, /blocks nest more than 100/],
    ] as const;
    for (const [text, reason] of cases) {
      const [invalid, ...others] = invalids(`${text}\ny = 1\n`);
      assert.match(invalid.reason, reason);
      assert.deepEqual([invalid.cause, others, parse(`${text}\ny = 1\n`)[1].kind], ["limit", [], "Assign"]);
    }
    assert.match(invalids("#".repeat(5_000_001))[0].reason, /longer than 5,000,000/);
  });

  it("locates after a byte order mark and emoji, with any line ends", () => {
    const file = new SourceFile("a.py", "\uFEFFa = 1\rb = 2\r\nc = '😀', d\n");
    const { start } = rangeOf((file.statements[2] as any).value.elts[1]);
    assert.deepEqual(start, { line: 2, character: 10 });
    assert.equal(file.text[offsetAt(file, start)], "d");
  });

  it("keeps grouping parentheses apart from an expression", () => {
    const { left } = parseExpression(" ((a + b)) * c") as any;
    assert.deepEqual([textOf(left), textOf(outerSpan(left))], ["a + b", "((a + b))"]);
    assert.equal(parseExpression("a = 1"), null);
  });

  it("finds comments, docstrings and body text", () => {
    const file = new SourceFile(
      "a.py",
      "# one\ndef f(a,  # two\n):\n    'Doc # no'\n    x  # three\ndef g(): 'a' + b\n",
    );
    const [f, g]: any = file.statements;
    assert.deepEqual(
      commentsOf(file).map(({ start, text }) => [start, text]),
      [
        [0, "# one"],
        [16, "# two"],
        [47, "# three"],
      ],
    );
    assert.deepEqual([docstringOf(f), docstringOf(g), bodyTextOf(g)], ["Doc # no", null, "'a' + b"]);
  });

  it("honours a declared encoding", () => {
    const last = (head, ...bytes) => decodePython(Buffer.from([...Buffer.from(head), ...bytes])).at(-1);
    assert.equal(last("# -*- coding: latin_1 -*-\n", 0x80), "\x80");
    assert.equal(last("#!/bin/python\r\n# vim: fileencoding=cp1252\r\n", 0x80), "€");
    assert.equal(last("# coding=cp932\n", 0x82, 0xa0), "あ");
    assert.equal(last("x = 1\n# coding: latin-1\n", 0xc3, 0xa9), "é");
    assert.equal(decodePython(Buffer.from("\uFEFFx")), "x");
    assert.throws(() => last("# coding: klingon\n"), /klingon/);
  });
});
