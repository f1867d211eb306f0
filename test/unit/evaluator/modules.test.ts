import assert from "node:assert/strict";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { DiskHost } from "../../../server/src/python/diskHost";
import { Program } from "../../../server/src/python/program";
import { loadParser } from "../../../server/src/python/syntax/parser";
import { writeProject } from "../../support/project";
import { ENGINE, open, show } from "./support";

describe("module resolution", () => {
  before(loadParser);

  const cases = {
    "relative imports and re-exports": {
      "p/__init__.py": "from .a import v",
      "p/a.py": "v = 1",
      "p/b/main.py": "from .. import v as x",
    },
    "star imports that honour __all__": {
      "a.py": "__all__ = ['x']\nx = 1",
      "b.py": "__all__ = []\nx = 2",
      "main.py": "from a import *\nfrom b import *",
    },
    "a src layout": { "pyproject.toml": "", "src/p/a.py": "v = 1", "tools/main.py": "import p.a\nx = p.a.v" },
    "a sibling project": {
      "libs/l/pyproject.toml": "",
      "libs/l/src/common/__init__.py": "x = 1",
      "apps/a/main.py": "from common import x",
    },
    "the nearest of two namesakes": {
      "a/p/__init__.py": "x = 2",
      "b/p/__init__.py": "x = 1",
      "b/q/main.py": "from p import x",
    },
    "a cycle": { "a.py": "import main\nv = main.w", "main.py": "w = 1\nfrom a import v as x" },
    "an edit of sys.path": {
      "vendor/deep/tool.py": "x = 1",
      "main.py":
        "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), 'vendor/deep'))\nfrom tool import x",
    },
    "importlib and pkgutil": {
      "p/__init__.py": "",
      "p/a.py": "v = 1",
      "main.py":
        "import importlib, pkgutil, p\n[x] = [importlib.import_module(f'p.{m.name}').v for m in pkgutil.iter_modules(p.__path__)]",
    },
    "a package's data file": {
      "p/__init__.py": "",
      "p/n.txt": "1",
      "main.py": "from importlib.resources import files\nx = int((files('p') / 'n.txt').read_text())",
    },
    "a library, not a sibling of its name": {
      "p/__init__.py": "",
      "p/io/duckdb.py": "connect = None",
      "p/io/main.py": "from duckdb import connect\nx = int(connect is not None)",
    },
  };
  for (const [name, files] of Object.entries(cases)) {
    it(`follows ${name}`, () => {
      const main = Object.keys(files).find((file) => file.endsWith("main.py"));
      const project = open(files);
      assert.deepEqual([project.show(main, "x"), project.evaluate(main).problems], ["1", []]);
    });
  }

  it("names modules from the layout", () => {
    const { program, root } = open({
      "one/pyproject.toml": "",
      "one/src/p/defs/a.py": "",
      "two/q/__init__.py": "",
      "two/q/r/b.py": "",
    });
    const names = ["one/src/p/defs/a.py", "two/q/__init__.py", "two/q/r/b.py"].map((file) =>
      program.moduleName(join(root, file)),
    );
    assert.deepEqual(names, ["p.defs.a", "q", "q.r.b"]);
  });

  it("reads nothing outside the workspace, and survives link loops", () => {
    const outside = writeProject({ "secret.py": "x = 'secret'" });
    const project = open({
      "main.py": "from secret import x\nfrom linked.secret import x as y\nz = open('secret.py').read()",
    });
    symlinkSync(join(outside, "secret.py"), join(project.root, "secret.py"));
    symlinkSync(outside, join(project.root, "linked"));
    symlinkSync(project.root, join(project.root, "loop"));
    symlinkSync("self", join(project.root, "self"));
    assert.deepEqual(project.host.list(project.root), [{ name: "main.py", kind: "file", isLink: false }]);
    assert.deepEqual(
      ["x", "y", "z"].map((name) => project.show("main.py", name)[0]),
      ["?", "?", "?"],
    );
  });

  it("evaluates a buffer that is in no folder", () => {
    const host = new DiskHost([]);
    const path = join(writeProject(), "untitled.py");
    host.setOverlay(path, "x = 1 + 1");
    const program = new Program({ host });
    assert.equal(show(program, program.evaluateFile(path), "x"), "2");
  });
});

describe("incremental evaluation", () => {
  before(loadParser);

  const library = (called: number, idle: number) =>
    `def called():\n    return ${called}\ndef idle():\n    return ${idle}\n`;

  it("evaluates nothing for an edit in a body that was not called", () => {
    const project = open({ "lib.py": library(1, 1), "main.py": "from lib import *\nx = called()" });
    const before = project.evaluate("main.py");
    assert.equal(project.edit("lib.py", library(1, 222)), false);
    assert.equal(project.evaluate("main.py"), before);
  });

  it("evaluates only the callers of an edited body", () => {
    const project = open({
      "lib.py": library(1, 1),
      "main.py": "from lib import *\nx = called()",
      "other.py": "import lib",
    });
    const other = project.evaluate("other.py");
    project.evaluate("main.py");
    assert.equal(project.edit("lib.py", library(2, 1)), true);
    assert.deepEqual([project.show("main.py", "x"), other.isCurrent], ["2", true]);
  });

  it("follows data files, and folders that are deleted", () => {
    const project = open({ "main.py": "import glob\nx = [open(p).read() for p in sorted(glob.glob('data/*'))]" });
    const data = join(project.root, "data");
    const after = (path: string) => (project.program.fileChanged(path), project.show("main.py", "x"));
    assert.equal(project.show("main.py", "x"), "[]");
    mkdirSync(data);
    writeFileSync(join(data, "a"), "1");
    assert.equal(after(join(data, "a")), "['1']");
    writeFileSync(join(data, "a"), "2");
    assert.equal(after(join(data, "a")), "['2']");
    rmSync(data, { recursive: true });
    assert.equal(after(data), "[]");
  });

  it("keeps no dropped evaluation", () => {
    const project = open({ "lib.py": "v = 0", "main.py": "" });
    for (let edit = 0; edit < 200; edit++) {
      project.edit("main.py", `import lib\nx = ${edit}`);
      project.show("main.py", "x");
    }
    assert.equal((project.evaluate("lib.py") as any).dependents.size, 1);
    assert.equal(project.program.evaluations().length, 2);
  });

  it("equals a cold run after any edits", async () => {
    const names = ["a", "b", "c", "p", "p.x", "p.y"];
    const fileOf = (name: string) => (name === "p" ? "p/__init__.py" : `${name.replace(".", "/")}.py`);
    const module = fc.constantFrom(...names);
    const digit = fc.nat(3);
    const line = fc.oneof(
      digit.map((n) => `v = ${n}`),
      digit.map((n) => `def f():\n    return [${n}, v]`),
      module.map((m) => `from ${m} import v`),
      module.map((m) => `from ${m} import *`),
      module.map((m) => `import ${m}\nw = ${m}.f()`),
      module.map((m) => `from ${m} import registry\nw = list(registry)`),
      fc.tuple(module, digit).map(([m, n]) => `import ${m}\n${m}.registry.append(${n})`),
      fc.tuple(module, digit).map(([m, n]) => `import ${m}\n${m}.v = ${n}`),
      digit.map((n) => `os.environ['V'] = '${n}'`),
      fc.constantFrom("w = os.getenv('V')", "define(v)", "w = ("),
    );
    const text = fc
      .array(line, { maxLength: 3 })
      .map((lines) => ["import os", "from engine import define", "v = 9", "registry = []", ...lines, ""].join("\n"));
    const edits = fc.array(fc.tuple(module, fc.option(text, { nil: undefined, freq: 8 })), {
      minLength: 8,
      maxLength: 20,
    });
    const root = writeProject();
    const paths = names.map((name) => join(root, fileOf(name)));
    const snapshot = (program: Program, order: string[]) =>
      program.settle(() =>
        order
          .map((path) => program.evaluateFile(path))
          .map(
            (each) =>
              each && [
                ["v", "w", "registry"].map((name) => each.module.attributes.get(name)).map(describeValue),
                each.records.map((record: any) => record.name),
                each.problems.map((problem) => problem.message),
              ],
          ),
      );
    await fc.assert(
      fc.property(edits, fc.shuffledSubarray(paths, { minLength: paths.length }), (changes, order) => {
        const host = new DiskHost([root]);
        const program = new Program({ host, libraries: [ENGINE] });
        for (const [name, content] of changes) {
          host.setOverlay(join(root, fileOf(name)), content);
          program.fileChanged(join(root, fileOf(name)));
          assert.deepEqual(snapshot(program, order), snapshot(new Program({ host, libraries: [ENGINE] }), order));
        }
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

function describeValue(value) {
  return value?.items?.map(describeValue) ?? value?.reason ?? value;
}
