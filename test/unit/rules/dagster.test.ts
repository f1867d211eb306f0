import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../server/src/packageFile";
import { displayPath } from "../../../server/src/paths";
import { rangeOf, textOf } from "../../../server/src/python/syntax/span";
import { DAGSTER_RULES } from "../../../server/src/rules/dagster/registry";
import { EQUIVALENCES } from "../../../server/src/rules/equivalences";
import { ruleIndex, rulePage } from "../../../server/src/rules/pages";
import { RULES } from "../../../server/src/rules/registry";
import { unusedAccept } from "../../../server/src/rules/unusedAccept";
import { casesOf, placeOf } from "./fixtures";
import { findingsOf } from "./support";

describe("rules on Dagster code", () => {
  for (const { name, example, severities } of [...DAGSTER_RULES, unusedAccept]) {
    describe(name, () => {
      it("fires on the example of its page", async () => {
        const { diagnostics } = await findingsOf(example.before);
        const own = diagnostics.filter(({ rule }) => rule === name);
        assert.ok(own.length > 0 && own.every(({ severity }) => severities.includes(severity)));
        assert.deepEqual(
          diagnostics.filter(({ rule }) => rule === "unresolved" && rule !== name),
          [],
        );
        assert.ok(rulePage(name).includes(example.before["definitions.py"].trim()));
      });

      for (const { title, files, marks } of casesOf(name)) {
        it(title, async () => {
          const { diagnostics, analysis } = await findingsOf(files);
          const own = diagnostics.filter(({ rule }) => rule === name);
          const found = own.map(({ span, severity, subjects, message }, index) => {
            const { start } = rangeOf(span);
            const file = displayPath(analysis.root, span.unit.file.path);
            const place = placeOf(
              file,
              start.line,
              start.character,
              start.character + textOf(span).split("\n")[0].length,
            );
            const fragment = marks[index]?.fragment;
            return {
              place,
              severity,
              subjects,
              fragment: fragment !== undefined && message.includes(fragment) ? fragment : message,
            };
          });
          assert.deepEqual(found, marks);
          // A case must not be quiet merely because it could not be read.
          const unresolved = diagnostics.filter(({ rule }) => rule === "unresolved").map(({ message }) => message);
          if (name !== "unresolved" && !title.includes("unknown")) assert.deepEqual(unresolved, []);
          for (const row of analysis.plan.rows) {
            assert.doesNotMatch(
              [row.source, row.target, ...row.deltas.map(({ text }) => text)].join(" "),
              /undefined|NaN|\[object/,
            );
          }
          for (const { rows = [] } of own.filter(({ rule }) => rule !== "unused-accept")) {
            assert.ok(
              rows.every(({ deltas }) => deltas.some(({ rule }) => rule === name)),
              "the table keeps what is reported",
            );
          }
        });
      }
    });
  }

  it("lists each rule once in the index, and refuses an unknown page", () => {
    for (const { name } of RULES) assert.equal(ruleIndex().split(`[${name}]`).length, 2);
    assert.throws(() => rulePage("on-corn"), /no rule named "on-corn"/);
  });

  it("has its pages in docs/rules as `npm run docs` writes them", () => {
    const folder = packageFile("docs/rules");
    const written = new Map([
      ["README.md", ruleIndex()],
      ...RULES.map(({ name }) => [`${name}.md`, rulePage(name)] as const),
    ]);
    assert.deepEqual(readdirSync(folder).sort(), [...written.keys()].sort());
    for (const [name, page] of written)
      assert.equal(readFileSync(join(folder, name), "utf8"), page, `${name} is out of date`);
  });

  it("has an equivalence for every rule about a construct, and none for a rule that does not exist", () => {
    const named = new Set(EQUIVALENCES.flatMap(({ rule }) => rule ?? []));
    assert.deepEqual([...named, "unresolved"].sort(), DAGSTER_RULES.map(({ name }) => name).sort());
  });
});
