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
import { engineFlagsFor } from "./engineFlags";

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
} else {
  // Bytecode is refused if flags are set before it is read.
  for (const flag of engineFlagsFor(process.argv)) setFlagsFromString(flag);
}
// With all output written, there is no need to take the heap apart.
process.once("beforeExit", () => process.exit());
script.runInThisContext()(require, bundle, __dirname, pathToFileURL(bundle).href);
