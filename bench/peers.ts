import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CACHE, engineProgram } from "../test/support/engines";

const AST_PASS = `
import ast, pathlib, sys, warnings
warnings.simplefilter("ignore")
for path in pathlib.Path(sys.argv[1]).rglob("*.py"):
    try:
        for node in ast.walk(ast.parse(path.read_bytes())):
            pass
    except SyntaxError:
        pass
`;

export const astPass = (folder: string) => [engineProgram("dagster"), "-c", AST_PASS, folder];

/** This runs the project, so it is only ever given a generated one, as its working folder. */
export const dagsterLoad = () => [
  engineProgram("dagster"),
  "-c",
  "from generated.definitions import defs; defs.get_repository_def().load_all_definitions()",
];

export const ruffServer = () => [engineProgram("airflow", "ruff"), "server"];

export function pyrightServer() {
  const folder = join(CACHE, "pyright");
  const script = join(folder, "node_modules", "pyright", "langserver.index.js");
  if (!existsSync(script)) execFileSync("npm", ["install", "--silent", "--prefix", folder, "pyright"]);
  return [process.execPath, script, "--stdio"];
}
