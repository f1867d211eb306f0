import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeNotices } from "./notices.js";
import { inAscii, withSharedClasses } from "./tuneBundle.js";

const BUNDLE = "server/dist/bundle.js";
const WASM = {
  "node_modules/tree-sitter-python/tree-sitter-python.wasm": "grammars/tree-sitter-python.wasm",
  "node_modules/web-tree-sitter/web-tree-sitter.wasm": "grammars/web-tree-sitter.wasm",
  "node_modules/@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm": "server/dist/ruff.wasm",
};

// Names are kept, so that a stack trace in a bug report can be read.
const common = { bundle: true, metafile: true, minifyWhitespace: true, minifySyntax: true, logLevel: "warning" };
// The extension runs on the Node inside VS Code, which is older than the command's.
const forNode = { ...common, platform: "node", target: "node22" };

for (const folder of ["server/dist", "client/dist"]) rmSync(folder, { recursive: true, force: true });
for (const [from, to] of Object.entries(WASM)) cpSync(from, to);

const results = await Promise.all([
  build({ ...forNode, entryPoints: ["server/src/launch/main.ts"], outfile: "server/dist/cli.cjs" }),
  build({
    ...forNode,
    entryPoints: ["server/src/launch/bundle.ts"],
    outfile: BUNDLE,
    format: "cjs",
    banner: { js: "(function (require, __filename, __dirname, bundleUrl) {" },
    footer: { js: "})" },
    // The launcher runs the bundle as a script, which has no `import`.
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "bundleUrl" },
    alias: { "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs" },
  }),
  build({
    ...forNode,
    entryPoints: ["client/src/extension.ts"],
    outfile: "client/dist/extension.cjs",
    external: ["vscode"],
  }),
  build({
    ...common,
    entryPoints: ["client/src/panel/main.tsx", "client/src/panel/main.css"],
    outdir: "client/dist/panel",
    target: "chrome130",
    loader: { ".ttf": "file" },
  }),
]);

writeFileSync(BUNDLE, inAscii(withSharedClasses(readFileSync(BUNDLE, "utf8"))));
writeNotices([...Object.keys(WASM), ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs))]);

// The bytecode that the launcher stores is of the functions that these runs reach.
for (const project of ["examples", ...readdirSync("test/fixtures").map((name) => `test/fixtures/${name}`)]) {
  const env = { ...process.env, DAGSHIFT_STORE_BYTECODE: "1" };
  spawnSync(process.execPath, ["server/dist/cli.cjs", "check", project], {
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
}
