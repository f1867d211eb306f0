import assert from "node:assert/strict";
import * as fc from "fast-check";
import { loadFormatter } from "../../../server/src/emit/python/format";
import { Names, identifierFor } from "../../../server/src/emit/python/identifiers";
import { Imports } from "../../../server/src/emit/python/imports";
import * as py from "../../../server/src/emit/python/literals";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { SourceFile, parseExpression } from "../../../server/src/python/syntax/sourceFile";

const AWKWARD = [
  '"',
  '"""',
  "'",
  "\\",
  "\n",
  "\r",
  "\0",
  "{{ x }}",
  "#",
  "\u2028",
  "\u202e",
  "\ud800",
  "é",
  "😀",
  "a",
  " ",
];
const texts = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 8 }).map((parts) => parts.join(""));
const holds = (check: (text: string) => void) => fc.assert(fc.property(texts, check), { seed: 1, numRuns: 300 });

describe("Python literals", () => {
  before(loadParser);

  it("reads back as the same string", async () => {
    await holds((text) => {
      assert.equal((parseExpression(py.pyString(text)) as any).value, text);
    });
  });

  it("lets no text out of a comment", async () => {
    await holds((text) => assert.deepEqual(new SourceFile("a.py", py.pyComment(`${text}x = 1`)).statements, []));
  });

  it("spells nested values, durations and instants", () => {
    const imports = new Imports();
    assert.equal(py.pyLiteral({ a: [1, null, true, -Infinity] }), '{"a": [1, None, True, float("-Infinity")]}');
    assert.deepEqual(
      [0, 90, 7200, 172_800].map((seconds) => py.pyTimedelta(seconds, imports)),
      ["timedelta(0)", "timedelta(seconds=90)", "timedelta(hours=2)", "timedelta(days=2)"],
    );
    assert.equal(
      py.pyDatetime(Date.parse("2027-03-04T00:05Z"), imports),
      "datetime(2027, 3, 4, 0, 5, tzinfo=timezone.utc)",
    );
  });
});

describe("Python names", () => {
  before(loadParser);

  it("makes a name of any text", async () => {
    await holds((text) => assert.equal(parseExpression(identifierFor(text))?.kind, "Name"));
    assert.deepEqual(["raw/orders", "2fa", "class", "ﬁle"].map(identifierFor), [
      "raw_orders",
      "_2fa",
      "class_",
      "file",
    ]);
  });

  it("keeps apart texts that give one name", () => {
    const names = new Names(["a_b_2"]);
    assert.deepEqual(
      ["a-b", "a.b", "a/b"].map((text) => names.claim(text)),
      ["a_b", "a_b_3", "a_b_4"],
    );
  });
});

describe("the formatter", () => {
  it("formats as Ruff does, and refuses what is not Python", async () => {
    const format = await loadFormatter();
    assert.equal(format("x=[1,\n'a']"), 'x = [1, "a"]\n');
    assert.throws(() => format("def ("));
  });
});
