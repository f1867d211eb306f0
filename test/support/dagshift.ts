import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { resolve } from "node:path";
import { LspClient } from "./lspClient";
import { writeProject } from "./project";

export const NOW = "2027-01-02T12:00:00Z";
export const CLI = resolve("server/dist/cli.cjs");
export const EXAMPLE = resolve("examples/bikeshare");

export function copyOfExample() {
  const root = writeProject();
  cpSync(EXAMPLE, root, { recursive: true });
  return root;
}

/** Runs the built command. */
export function dagshift(args: string[], { cwd = undefined, env = {}, nodeFlags = [] } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [...nodeFlags, CLI, "--now", NOW, ...args], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** Gives a function that starts the built server. After each test the servers are stopped, and must have logged no error. */
export function useServers() {
  const started: LspClient[] = [];
  afterEach(async () => {
    for (const client of started.splice(0)) {
      assert.equal(await client.stop(), 0);
      assert.deepEqual(
        client.receivedOf("window/logMessage").filter(({ type }) => type === 1),
        [],
      );
    }
  });
  return (folders: string[], options = {}) => {
    const client = new LspClient([process.execPath, CLI, "lsp", "--stdio", "--now", NOW], folders);
    started.push(client);
    return client.initialize(options);
  };
}
