import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

export function percentile(samples: number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];
}

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each command, from process start to exit. They take turns, so a busy moment hits all alike. */
export async function medianTimes(commands: string[][], rounds: number, cwd?: string) {
  const samples = commands.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, [program, ...args]] of commands.entries()) {
      const run = () => {
        // Either setting would slow one side's start: Python's by compiling, Node's by reading certificates.
        const env = { ...process.env, PYTHONDONTWRITEBYTECODE: undefined, NODE_EXTRA_CA_CERTS: undefined };
        const { status, stderr } = spawnSync(program, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
        if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(" ")} failed: ${stderr}`);
      };
      samples[index].push(await timed(run));
    }
  }
  return samples.map((times) => percentile(times, 0.5));
}

/** Resident memory of a process now, and at its peak, in megabytes. Linux only. */
export function memoryOf(pid: number) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = (field) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) / 1024;
  return { now: megabytes("VmRSS"), peak: megabytes("VmHWM") };
}

export const figure = (value: number) => (value < 20 ? value.toFixed(1) : Math.round(value).toLocaleString("en"));

export function printRow(...cells: string[]) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHeading(title: string, ...columns: string[]) {
  console.log(`\n### ${title}\n`);
  printRow(...columns);
  printRow(...columns.map(() => "---"));
}
