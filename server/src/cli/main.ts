import { terminalText } from "../escape";
import { messageOf, oneOf, UserError } from "../userError";
import { VERSION } from "../version";
import { COMMON_FLAGS, parseArguments, type FlagName, type Flags } from "./arguments";
import { HELP } from "./help";

interface Command {
  readonly flags: readonly FlagName[];
  /** Loaded on demand, so that no command pays for another's code. `run` gives the exit status. */
  load(): Promise<{ run(argument: string | undefined, flags: Flags): Promise<number> }>;
}

const COMMANDS = {
  check: { flags: ["format", "complete", "baseline", "write-baseline"], load: () => import("./check") },
  report: { flags: ["format", "out"], load: () => import("./report") },
  convert: { flags: ["out", "dry-run"], load: () => import("./convert") },
  simulate: {
    flags: ["format", "from", "to", "preset", "only", "history", "run-minutes", "late", "fail", "twice"],
    load: () => import("./simulate"),
  },
  inventory: { flags: ["format"], load: () => import("./inventory") },
  explain: { flags: [], load: () => import("./explain") },
  lsp: { flags: ["stdio", "clientProcessId"], load: () => import("./lsp") },
} satisfies Record<string, Command>;

async function main(args: string[]): Promise<number> {
  const { flags, words } = parseArguments(args);
  const [word, argument, extra] = words;
  if (flags.help || flags.version || word === "help") {
    process.stdout.write(flags.version ? `${VERSION}\n` : HELP);
    return 0;
  }
  if (word === undefined) throw new UserError("name a command, such as: dagshift check .  (see dagshift --help)");
  const name = oneOf(word, Object.keys(COMMANDS) as (keyof typeof COMMANDS)[], "the command");
  const command: Command = COMMANDS[name];
  if (extra !== undefined) throw new UserError(`${name} takes one argument, but was also given ${extra}`);
  const allowed = new Set<string>([...COMMON_FLAGS, ...command.flags]);
  const stray = Object.keys(flags).find((flag) => !allowed.has(flag));
  if (stray) throw new UserError(`--${stray} is not an option of ${name}; see dagshift --help`);
  return (await command.load()).run(argument, flags);
}

function fail(error: unknown): void {
  // The system's own errors, such as a full disk, already say all that a user can act on.
  const expected = error instanceof UserError || (error instanceof Error && "syscall" in error);
  const detail =
    !expected && error instanceof Error ? `internal error: ${error.stack}` : terminalText(messageOf(error));
  process.stderr.write(`dagshift: ${detail}\n`);
  process.exitCode = 2;
}

// A reader such as `head` may stop listening.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
main(process.argv.slice(2)).then((status) => (process.exitCode ??= status), fail);
