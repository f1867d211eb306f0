import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { copyOfExample } from "../support/dagshift";
import { writeProject } from "../support/project";

const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline", "--silent"], { cwd, encoding: "utf8" });

function assertWorks(source) {
  const home = writeProject();
  npm(home, "install", "--global", "--prefix", home, source);
  const project = copyOfExample();
  const run = (...args) => spawnSync(join(home, "bin/dagshift"), args, { cwd: project, encoding: "utf8" });
  assert.match(run("check").stdout, /\[on-cron-inversion\]/);
  assert.match(run("report", "--format", "html").stdout, /class="timeline"/);
  assert.equal(run("convert").stderr, "");
  assert.equal(run("check", "--complete").status, 0);
  assert.ok(existsSync(join(home, "lib/node_modules/dagshift/docs/rules/on-cron-inversion.md")));
}

describe("the command, installed outside the checkout", () => {
  it("runs from npm pack", () => {
    const folder = writeProject();
    assertWorks(join(folder, npm(".", "pack", "--pack-destination", folder).trim()));
  });

  it("runs from a git URL, which holds the last commit", () => {
    assertWorks(`git+${pathToFileURL(".").href}`);
  });
});
