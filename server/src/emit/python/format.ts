import { readFile } from "node:fs/promises";
import { packageFile } from "../../packageFile";

/** Formats as `ruff format` does with its defaults. Throws on text that is not Python. */
type Formatter = (source: string) => string;

let loading: Promise<Formatter> | undefined;

/** Ruff is several megabytes, so it is loaded only once there is code to format. */
export function loadFormatter(): Promise<Formatter> {
  return (loading ??= load());
}

async function load(): Promise<Formatter> {
  const ruff = await import("@astral-sh/ruff-wasm-web");
  await ruff.default({ module_or_path: await readFile(packageFile("server/dist/ruff.wasm")) });
  const workspace = new ruff.Workspace({}, ruff.PositionEncoding.Utf16);
  return (source) => workspace.format(source);
}
