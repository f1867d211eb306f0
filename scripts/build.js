import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { writeNotices } from "./notices.js";

const WASM = {
  "node_modules/tree-sitter-python/tree-sitter-python.wasm": "grammars/tree-sitter-python.wasm",
  "node_modules/web-tree-sitter/web-tree-sitter.wasm": "grammars/web-tree-sitter.wasm",
  "node_modules/@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm": "server/dist/ruff.wasm",
};

// Names are kept, so that a stack trace in a bug report can be read.
const common = { bundle: true, metafile: true, minifyWhitespace: true, minifySyntax: true, logLevel: "warning" };

for (const folder of ["server/dist", "client/dist"]) rmSync(folder, { recursive: true, force: true });
for (const [from, to] of Object.entries(WASM)) cpSync(from, to);

const results = await Promise.all([
  build({
    ...common,
    entryPoints: { cli: "server/src/cli/main.ts", worker: "server/src/lsp/worker.ts" },
    outdir: "server/dist",
    platform: "node",
    target: "node20",
    format: "esm",
    // Each command loads only its own code.
    splitting: true,
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  }),
  build({
    ...common,
    entryPoints: ["client/src/extension.ts"],
    outfile: "client/dist/extension.cjs",
    platform: "node",
    target: "node20",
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

writeNotices([...Object.keys(WASM), ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs))]);
