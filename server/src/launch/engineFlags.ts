/** V8's defaults suit a program that runs hot for a long time. Its compiler threads would compete with the work. */

/** After the first reading little is parsed, and optimising the parser takes a core and 20 MB. */
const PLAIN_PARSER = ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"];

/** The slow compiler takes up a function only once it has run six times as often as usual. */
const LATE_OPTIMISING = "--invocation-count-for-turbofan=18000";

export function engineFlagsFor(args: readonly string[]): string[] {
  if (args.includes("lsp")) {
    // Each edit leaves old objects behind, and by default V8 lets the heap quadruple before it collects them.
    return [...PLAIN_PARSER, "--no-turbo-inlining", "--heap-growing-percent=30"];
  }
  const isShort = ["check", "inventory", "report"].some((command) => args.includes(command));
  return isShort ? [...PLAIN_PARSER, "--no-turbo-inlining", LATE_OPTIMISING] : [];
}
