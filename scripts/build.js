import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const WASM = {
  "tree-sitter-python/tree-sitter-python.wasm": "grammars/tree-sitter-python.wasm",
  "web-tree-sitter/web-tree-sitter.wasm": "grammars/web-tree-sitter.wasm",
  "@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm": "server/dist/ruff.wasm",
};

rmSync("server/dist", { recursive: true, force: true });
for (const folder of ["server/dist", "grammars"]) mkdirSync(folder, { recursive: true });
for (const [from, to] of Object.entries(WASM)) copyFileSync(`node_modules/${from}`, to);
