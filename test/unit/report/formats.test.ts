import assert from "node:assert/strict";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { csvReport } from "../../../server/src/report/csv";
import { findingsForGitHub, findingsText } from "../../../server/src/report/findingsText";
import { htmlReport } from "../../../server/src/report/html";
import { markdownTable } from "../../../server/src/report/markdown";
import { findingsAsSarif } from "../../../server/src/report/sarif";
import { timelineHtml } from "../../../server/src/report/timeline";

const rowNamed = (text): any => ({
  kind: "asset",
  name: text,
  dagId: "d",
  class: "JUDG",
  source: text,
  target: text,
  deltas: [text],
  status: "accepted",
  unfinished: [],
  accepted: [],
  stopped: false,
  location: "shop",
  file: "a.py",
  line: 1,
});
const PIECES = [..."`|*_[]()<>&#~!$\\\"'=+-@ ab", "{{ ds }}", "<script>", "&lt;", "``", "](http://x)", "é"];
const awkwardText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((pieces) => `x${pieces.join("")}x`);
const HOUR = 3_600_000;

describe("users' text in reports", () => {
  it("comes out of a Markdown renderer as it went in", async () => {
    const markdown = new MarkdownIt({ html: true });
    const property = fc.property(awkwardText, (text) => {
      const cells = markdown
        .parse(markdownTable([rowNamed(text)]), {})
        .filter(({ type }) => type === "inline")
        .slice(9);
      const pieces = (cell) => cell.children.map(({ type, content }) => [type, content]);
      assert.equal(cells.length, 9);
      assert.deepEqual(pieces(cells[0]), [["code_inline", text]]);
      assert.deepEqual(pieces(cells[7]), [["text", text]]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("stays in its cell in CSV, and is never a formula", () => {
    const [quoted, formula] = parse(csvReport([rowNamed('a,"b"\nc'), rowNamed("=SUM(A1)")]), {
      columns: true,
    }) as any[];
    assert.equal(quoted.name, 'a,"b"\nc');
    assert.equal(formula.name, "'=SUM(A1)");
  });

  it("makes no element or attribute in HTML", () => {
    const text = `"><img src=x onerror='alert(1)'>`;
    const trigger = {
      rowId: "r",
      name: text,
      dagId: null,
      assumptions: [],
      lanes: { dagster: [{ at: 1, key: text }] },
    };
    const html = htmlReport(text, [rowNamed(text)], {
      from: 0,
      to: HOUR,
      triggers: [trigger, { ...trigger, unsupported: text }],
    });
    assert.doesNotMatch(html, /<img|<script|onerror='/);
    assert.match(html, /&#60;img src=x/);
  });

  it("starts no line or workflow command of its own", () => {
    const start = { line: 0, character: 0 };
    const message = "a\n::error::100%\u001b[2J";
    const findings: any = [
      { rule: "r", severity: "warning", file: "a,b.py", range: { start, end: start }, message, related: [] },
    ];
    assert.equal(
      findingsForGitHub(findings, (file) => file),
      "::warning file=a%2Cb.py,line=1,endLine=1,col=1,endColumn=1,title=r::a%0A::error::100%25\u001b[2J\n",
    );
    assert.equal(
      findingsText(findings, (file) => file).split("\n")[0],
      "a,b.py:1:1: warning [r] a\\n::error::100%\\u001b[2J",
    );
  });
});

describe("a timeline", () => {
  it("says in words how each lane differs", () => {
    const run = { at: 6 * HOUR, key: null };
    const naive = [
      { at: HOUR, key: null, mark: "extra" },
      { ...run, mark: "missing" },
    ] as const;
    const html = timelineHtml(
      { from: 0, to: 24 * HOUR },
      { rowId: "r", name: "n", dagId: null, assumptions: [], lanes: { dagster: [run], airflow: [run], naive } },
    );
    const verdicts = [...html.matchAll(/class="verdict \w+">([^<]*)/g)].map((match) => match[1]);
    assert.deepEqual(verdicts, ["1 run", "1 run, as in Dagster", "1 run: 1 missing, 1 extra"]);
    assert.match(html, /<svg x="25.00%"/);
  });

  it("stays small for a year of runs, and still counts them all", () => {
    const dagster = Array.from({ length: 8760 }, (_, hour) => ({ at: hour * HOUR, key: null }));
    const html = timelineHtml(
      { from: 0, to: 8760 * HOUR },
      { rowId: "r", name: "n", dagId: null, assumptions: [], lanes: { dagster } },
    );
    assert.match(html, /8,760 runs/);
    assert.equal(html.match(/class="mark/g).length, 400);
  });
});

describe("a place in SARIF", () => {
  const start = { line: 0, character: 0 };
  const finding: any = { rule: "unresolved", severity: "hint", message: "", related: [], range: { start, end: start } };
  const uriOf = (path) =>
    JSON.parse(findingsAsSarif([finding], () => path)).runs[0].results[0].locations[0].physicalLocation.artifactLocation
      .uri;

  it("is a relative URI", () => assert.equal(uriOf("mes données/a#1.py"), "mes%20donn%C3%A9es/a%231.py"));

  it("is a file URI where the path has no relative form, as on another drive", () => {
    assert.equal(fileURLToPath(uriOf(resolve("mes données/a.py"))), resolve("mes données/a.py"));
  });
});
