#!/usr/bin/env node
/**
 * Starts the bundle. Most of a short run would go into compiling code that runs once, so the build stores the bytecode
 * of a typical run beside the bundle. Any other build of Node finds none, and compiles as usual.
 */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const bundle = join(__dirname, "bundle.js");
// V8's own check passes bytecode from another patch release of Node, and then crashes on it.
const runtime = [process.version, process.versions.v8, process.platform, process.arch].join("-");
const bytecode = join(__dirname, `bundle.${runtime}.bytecode`);

// The bundle is one function, in ASCII, which Latin-1 reads without a copy.
const script = new Script(readFileSync(bundle, "latin1"), {
  filename: bundle,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
});
if (process.env.DAGSHIFT_STORE_BYTECODE) {
  process.on("exit", () => writeFileSync(bytecode, script.createCachedData()));
} else if (process.argv.includes("check") || process.argv.includes("inventory")) {
  // Such a run is over before the costlier optimisations repay their time. Bytecode is refused if flags are set earlier.
  setFlagsFromString("--no-turbo-inlining");
} else if (process.argv.includes("lsp")) {
  // Each edit leaves old objects behind, and by default V8 lets the heap quadruple before it collects them.
  setFlagsFromString("--heap-growing-percent=30");
  // Inlining keeps the compiler's threads busy for the first hundreds of edits, which then wait for a core.
  setFlagsFromString("--no-turbo-inlining");
  // Optimising the parser takes 20 MB, and after the first reading little is parsed.
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
}
script.runInThisContext()(require, bundle, __dirname, pathToFileURL(bundle).href);
