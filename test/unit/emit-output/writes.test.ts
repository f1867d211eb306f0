import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { leftoverDags, planWrites, writeOutput } from "../../../server/src/emit/output";
import { DATA_CHECKSUMS, checksumLine } from "../../../server/src/emit/output/plannedWrites";
import { displayPath } from "../../../server/src/paths";
import { stamped } from "../../../server/src/plan/provenance";
import { UserError } from "../../../server/src/userError";
import { writeProject } from "../../support/project";

const generated = (path: string, code: string) => ({
  path,
  content: stamped("# Generated.\n", `\n${code}\n`, (text) => `# ${text}`),
  sources: [],
});

function convert(folder: string, files) {
  const writes = planWrites(folder, files);
  writeOutput(folder, writes);
  return writes.map(({ action }) => action);
}

function contentsOf(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  return names.map((name) => [
    displayPath(folder, join(folder, name)),
    statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), "utf8"),
  ]);
}

describe("writing the output folder", () => {
  const [first, second] = [generated("dags/a.py", "x = 1"), generated("dags/a.py", "x = 2")];

  it("creates, then leaves alone, then updates", () => {
    const folder = join(writeProject(), "new/out");
    assert.deepEqual(
      [first, first, second].flatMap((file) => convert(folder, [file])),
      ["create", "unchanged", "update"],
    );
    assert.deepEqual(contentsOf(folder), [
      ["dags", false],
      ["dags/a.py", second.content],
    ]);
  });

  for (const [what, content] of Object.entries({
    "an edited body": first.content.replace("x = 1", "x = 5"),
    "an added comment": `${first.content}# mine\n`,
    "an edited header": `# mine\n${first.content}`,
    "a file that was never generated": "x = 1\n",
    "an empty file": "",
  }))
    it(`keeps ${what}`, () => {
      const folder = writeProject({ "dags/a.py": content });
      assert.deepEqual(convert(folder, [second]), ["kept-edited"]);
      assert.equal(readFileSync(join(folder, "dags/a.py"), "utf8"), content);
    });

  it("does not take what Git and editors do to a file for an edit", () => {
    const folder = writeProject({ "dags/a.py": `\uFEFF${first.content.trimEnd().replaceAll("\n", "\r\n")}` });
    assert.deepEqual(
      [first, second].flatMap((file) => convert(folder, [file])),
      ["unchanged", "update"],
    );
  });

  it("updates a data file only while it is as it was written", () => {
    const folder = writeProject();
    const data = (...bytes: number[]) => {
      const content = Uint8Array.from(bytes);
      return [{ path: "d.bin", content, sources: [] }, generated(DATA_CHECKSUMS, checksumLine("d.bin", content))];
    };
    assert.deepEqual(
      [data(1), data(2)].map((files) => convert(folder, files)[0]),
      ["create", "update"],
    );
    writeFileSync(join(folder, "d.bin"), "mine");
    assert.deepEqual(
      [data(3), data(4)].map((files) => convert(folder, files)[0]),
      ["kept-edited", "kept-edited"],
    );
  });

  it("leaves the folder as it was when a later file cannot be written", () => {
    const folder = writeProject({ "dags/a.py": first.content });
    const writes = planWrites(folder, [second, generated("include/deep/b.py", ""), generated("c.py", "")]);
    mkdirSync(join(folder, "c.py"));
    const before = contentsOf(folder);
    assert.throws(() => writeOutput(folder, writes), /Nothing was written.*c\.py is in the way/);
    assert.deepEqual(contentsOf(folder), before);
  });

  it("leaves no folder behind when the first conversion fails", () => {
    const folder = join(writeProject(), "new/out");
    assert.throws(() => convert(folder, [first, generated(`dags/${"x".repeat(300)}.py`, "")]), UserError);
    assert.equal(existsSync(join(folder, "..")), false);
  });

  it("keeps an edit that was made after the writes were planned", () => {
    const folder = writeProject({ "dags/a.py": first.content });
    const writes = planWrites(folder, [second]);
    writeFileSync(join(folder, "dags/a.py"), "mine");
    assert.throws(() => writeOutput(folder, writes), /has changed meanwhile/);
    assert.equal(readFileSync(join(folder, "dags/a.py"), "utf8"), "mine");
  });

  for (const path of ["../a.py", "dags/../../a.py", "/a.py", "dags\\..\\a.py", ""])
    it(`refuses the path ${JSON.stringify(path)}`, () => {
      assert.throws(() => convert(join(writeProject(), "out"), [generated(path, "")]), /not a path inside/);
    });

  for (const [link, target] of [
    ["dags", ""],
    ["dags/a.py", "a.py"],
  ])
    it(`writes nothing through a link at ${link}`, () => {
      const [folder, elsewhere] = [writeProject(), writeProject()];
      mkdirSync(join(folder, link, ".."), { recursive: true });
      symlinkSync(join(elsewhere, target), join(folder, link));
      assert.throws(() => convert(folder, [first]), /symbolic link/);
      assert.deepEqual(readdirSync(elsewhere), []);
    });

  it("names the generated DAG files that are no longer made", () => {
    const folder = writeProject({ "dags/a.py": first.content, "dags/old.py": first.content, "dags/mine.py": "" });
    assert.deepEqual(leftoverDags(folder, [second]), ["dags/old.py"]);
  });
});
