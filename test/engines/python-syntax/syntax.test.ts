import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { SourceFile } from "../../../server/src/python/syntax/sourceFile";
import { askEngine } from "../../support/engines";
import { plain } from "../../unit/syntax/plain";
import { INVALID, VALID } from "../../unit/syntax/samples";
import { difference } from "./difference";

const askCPython = (sources) => askEngine("dagster", fileURLToPath(new URL("dump_ast.py", import.meta.url)), sources);
const parse = (source) => plain(new SourceFile("a.py", source).statements);

describe("syntax trees beside CPython's", () => {
  before(loadParser);

  for (const lineEnd of ["\n", "\r\n", "\r"]) {
    it(`have the same nodes, values and places with ${JSON.stringify(lineEnd)} line ends`, () => {
      const sources = VALID.map((source) => source.replaceAll("\n", lineEnd));
      askCPython(sources).forEach((theirs, index) => {
        assert.ok(theirs, `CPython rejects ${sources[index]}`);
        assert.equal(difference(parse(sources[index]), theirs), undefined, sources[index]);
      });
    });
  }

  it("are invalid where CPython finds an error", () => {
    assert.deepEqual(
      askCPython(INVALID),
      INVALID.map(() => null),
    );
    assert.deepEqual(
      INVALID.filter((source) => !JSON.stringify(parse(source)).includes('"Invalid"')),
      [],
    );
  });
});
