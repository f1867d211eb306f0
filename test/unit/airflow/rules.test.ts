import assert from "node:assert/strict";
import { AIRFLOW_RULES } from "../../../server/src/rules/airflow/registry";
import { analyse } from "../../support/analyse";
import { CASES } from "./cases";
import { type Files, findingsOf, fixed } from "./support";

const mapFiles = (files: Files, change: (text: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, name.endsWith(".py") ? change(text) : text]));

async function assertCured(files: Files, rule: string) {
  const analysis = await analyse(files);
  const problems = analysis.files.flatMap((path) =>
    analysis.program.evaluateFile(path).problems.map(({ message }) => message),
  );
  assert.deepEqual(
    [...problems, ...findingsOf(analysis, rule).map(({ message }) => message)],
    [],
    Object.values(files).join("\n"),
  );
}

describe("rules on Airflow code", () => {
  for (const { name, example, severities } of AIRFLOW_RULES) {
    describe(name, () => {
      it("fires on its example, and not once that is cured or fixed", async () => {
        const findings = findingsOf(await analyse(example.before), name);
        assert.ok(
          findings.length > 0 &&
            findings.every(({ severity, subjects }) => severities.includes(severity) && subjects.length > 0),
        );
        if (example.after) await assertCured(example.after, name);
        if (["cron-and-asset", "depends-on-past-ignored"].includes(name)) return;
        const result = await fixed(example.before, name);
        await assertCured(result, name);

        const asSaved = (text: string) => text.replaceAll("    ", "\t").replaceAll("\n", "\r\n");
        const isOld = ([file]: [string, string]) => file in example.before;
        const saved = Object.entries(await fixed(mapFiles(example.before, asSaved), name));
        assert.deepEqual(
          saved.filter(isOld),
          Object.entries(mapFiles(result, asSaved)).filter(isOld),
          "with tabs and CRLF",
        );
      });

      for (const { title, files, finds, message, fix } of CASES.filter(({ rule }) => rule === name)) {
        it(title, async () => {
          const findings = findingsOf(await analyse(files), name);
          assert.deepEqual(
            findings.map(({ severity, text }) => `${severity}: ${text}`),
            finds,
          );
          if (message) assert.match(findings[0].message, message);
          if (!fix) return;
          const result = await fixed(files, name);
          const text = Object.values(result).join("\n");
          assert.ok(text.includes(fix), text);
          await assertCured(result, name);
        });
      }
    });
  }
});
