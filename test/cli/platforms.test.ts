import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asSpeltOnDisk } from "../../server/src/paths";
import { copyOfExample, dagshift, useServers } from "../support/dagshift";
import { writeProject } from "../support/project";

describe("a path in another case than the disk's", () => {
  const start = useServers();
  const [spelt, misspelt] = ["src/bikeshare/marts.py", "SRC/Bikeshare/Marts.py"];

  it("is never resolved through a link", () => {
    const root = writeProject({ "real/a.py": "" });
    symlinkSync(join(root, "real"), join(root, "link"));
    for (const name of ["real/a.py", "link/a.py", "unsaved.py"])
      assert.equal(asSpeltOnDisk(join(root, name)), join(root, name));
  });

  it("names the same file where the system says so, as Windows and macOS do", async function () {
    const root = copyOfExample();
    if (!existsSync(join(root, misspelt))) this.skip();
    const expected = dagshift(["check", spelt], { cwd: root });
    assert.equal(expected.status, 1);
    assert.equal(dagshift(["check", misspelt], { cwd: root }).stdout, expected.stdout);

    const editor = await start([root.toUpperCase()]);
    const shown = await editor.open(misspelt);
    const { diagnostics } = dagshift(["check", spelt, "--format", "json"], { cwd: root }).json();
    assert.deepEqual(shown.map(({ code }) => code).sort(), diagnostics.map(({ rule }) => rule).sort());
    await editor.settled();
    const marked = [...editor.published].filter(([uri, found]) => /marts/i.test(uri) && found.length > 0);
    assert.deepEqual(
      marked.map(([uri]) => uri),
      [editor.uri(misspelt)],
    );
  });
});

describe("a package built with another Node", () => {
  it("does not load the bytecode that it came with", () => {
    const copy = writeProject();
    cpSync("server/dist", copy, { recursive: true });
    const spy = join(copy, "spy.cjs");
    writeFileSync(
      spy,
      `const vm = require("node:vm");
       vm.Script = class extends vm.Script {
         constructor(code, options) { super(code, options); console.log(options.cachedData ? "cached" : "compiled"); }
       };
       if (process.env.AS_V8) Object.defineProperty(process.versions, "v8", { value: process.env.AS_V8 });`,
    );
    const startWith = (env) =>
      spawnSync(process.execPath, ["--require", spy, join(copy, "cli.cjs"), "--version"], {
        env: { ...process.env, ...env },
        encoding: "utf8",
      }).stdout.split("\n")[0];
    assert.ok(readdirSync(copy).some((name) => name.endsWith(".bytecode")));
    assert.equal(startWith({}), "cached");
    assert.equal(startWith({ AS_V8: `${process.versions.v8}1` }), "compiled");
  });
});
