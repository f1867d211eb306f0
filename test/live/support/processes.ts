import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Polls until `probe` gives something truthy, and returns it. `explain` adds to the message if it never does. */
export async function until<T>(what: string, probe: () => T | Promise<T>, { seconds = 240, explain = () => "" } = {}) {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(500)) {
    const found = await probe();
    if (found) return found as NonNullable<T>;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}\n${explain()}`);
  }
}

/** Long-running programs, each in a process group of its own so that its workers stop with it. */
export class Services {
  private readonly running = new Map<string, ChildProcess>();
  private readonly killAll = () => {
    for (const { pid } of this.running.values()) {
      try {
        process.kill(-pid, "SIGKILL");
      } catch {
        // It has already ended.
      }
    }
  };
  private readonly interrupted = () => process.exit(130);

  constructor(private readonly logFolder: string) {
    process.on("exit", this.killAll).on("SIGINT", this.interrupted).on("SIGTERM", this.interrupted);
  }

  /** Its output goes to `<name>.log`. Standard input and descriptor 3 are pipes. */
  start(name: string, program: string, args: string[], env = process.env) {
    const log = openSync(`${this.logFolder}/${name}.log`, "a");
    const child = spawn(program, args, { env, cwd: this.logFolder, detached: true, stdio: ["pipe", log, log, "pipe"] });
    this.running.set(name, child);
    return child;
  }

  /** The name of one that has died, if any has. */
  dead() {
    return [...this.running].find(([, child]) => child.exitCode !== null || child.signalCode !== null)?.[0];
  }

  stop() {
    this.killAll();
    process.off("exit", this.killAll).off("SIGINT", this.interrupted).off("SIGTERM", this.interrupted);
  }
}
