import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { askEngine } from "../../support/engines";
import { evaluate } from "../../unit/stdlib/evaluate";
import { FILES, GROUPS } from "./cases";

const SCRIPT = fileURLToPath(new URL("evaluate.py", import.meta.url));
const attempt = (expression, index) =>
  `try: case_${index} = repr((${expression}))\nexcept Exception as error: case_${index} = type(error).__name__`;

describe("Python's libraries beside the real ones", () => {
  before(loadParser);

  for (const [name, { engine, setup, cases }] of Object.entries(GROUPS)) {
    it(name, () => {
      const source = [setup, ...cases.map(attempt)].join("\n");
      const { folder, variable } = evaluate(source, FILES);
      const expected = askEngine(engine, SCRIPT, { folder, source, count: cases.length }, { env: { TZ: "UTC" } });
      const differences = cases.flatMap((expression, index) => {
        const ours = variable(`case_${index}`);
        return ours === expected[index]
          ? []
          : [`${expression}\n  ours   ${ours?.reason ?? ours}\n  theirs ${expected[index]}`];
      });
      assert.ok(differences.length === 0, differences.join("\n"));
    });
  }
});
