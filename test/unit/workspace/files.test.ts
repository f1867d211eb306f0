import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { displayPath } from "../../../server/src/paths";
import { DEFAULT_SETTINGS } from "../../../server/src/settings/settings";
import { pythonFilesIn } from "../../../server/src/workspace/files";
import { projectRootOf } from "../../../server/src/workspace/root";
import { writeProject } from "../../support/project";

const empty = (...names) => Object.fromEntries(names.map((name) => [name, ""]));
const listed = (root, settings = {}, named = undefined) =>
  pythonFilesIn(root, { ...DEFAULT_SETTINGS, ...settings }, named && join(root, named)).map((path) =>
    displayPath(root, path),
  );

describe("the files of a project", () => {
  it("leaves out environments, tests and hidden folders", () => {
    const root = writeProject(
      empty(
        "a.py",
        "my env/pyvenv.cfg",
        "my env/lib/b.py",
        "conda/conda-meta/x",
        "conda/c.py",
        ".tox/d.py",
        "node_modules/e.py",
        "tests/f.py",
        "shop_tests/g.py",
        "shop/test_h.py",
        "shop/conftest.py",
        "shop/tests.py",
        "shop/données é.py",
      ),
    );
    assert.deepEqual(listed(root), ["a.py", "shop/données é.py", "shop/tests.py"]);
  });

  it("follows .gitignore at every level, and the exclude setting", () => {
    const root = writeProject({
      ...empty("build/a.py", "src/local_b.py", "src/keep/local_c.py", "src/keep/d.py", "d.py", "old/e.py"),
      ".gitignore": "/build\r\nlocal_*.py\r\n",
      "src/keep/.gitignore": "!local_c.py\n/d.py",
    });
    assert.deepEqual(listed(root, { exclude: ["old/"] }), ["d.py", "src/keep/local_c.py"]);
  });

  it("reads generated code even if git ignores it, or its name looks like a test's", () => {
    const root = writeProject({ ...empty("airflow_project/dags/test_scores.py"), ".gitignore": "airflow_project/" });
    assert.deepEqual(listed(root), ["airflow_project/dags/test_scores.py"]);
  });

  it("reads what the user names", () => {
    const root = writeProject(empty("tests/test_a.py", "tests/test_b.py"));
    assert.deepEqual(listed(root, {}, "tests/test_a.py"), ["tests/test_a.py"]);
  });

  it("follows no link, so neither loops nor leaves the project", () => {
    const outside = writeProject(empty("secret.py"));
    const root = writeProject(empty("shop/a.py"));
    symlinkSync(root, join(root, "shop/loop"));
    symlinkSync(outside, join(root, "outside"));
    symlinkSync(join(outside, "secret.py"), join(root, "b.py"));
    assert.deepEqual(listed(root), ["shop/a.py"]);
  });
});

describe("the project around a path", () => {
  const root = writeProject(
    empty(
      ".git/HEAD",
      "shop/pyproject.toml",
      "shop/src/shop/__init__.py",
      "shop/notes/a.py",
      "set/dagshift.toml",
      "set/b/c/pyproject.toml",
      "air/dags/a.py",
      "loose/a.py",
    ),
  );
  const cases = [
    ["shop/src/shop", false, "shop"],
    ["shop/notes", false, "shop/notes"],
    ["shop/notes", true, "shop"],
    ["set/b/c", false, "set"],
    ["air/dags", false, "air"],
    ["loose", true, "loose"],
  ] as const;
  for (const [folder, forFile, expected] of cases) {
    it(`of ${forFile ? "a file in " : ""}${folder} is ${expected}`, () => {
      assert.equal(projectRootOf(join(root, folder), forFile), join(root, expected));
    });
  }
});
