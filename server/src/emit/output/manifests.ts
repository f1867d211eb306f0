/** What a project's own manifests say of its dependencies. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import type { FileHost } from "../../python/fileHost";

export interface Declared {
  /** As lines of a requirements file. */
  readonly requirements: readonly string[];
  /** The names of the workspace's own packages, and of those that come from a path, a repository or a private index. */
  readonly elsewhere: ReadonlySet<string>;
  /** The names in its lock files. */
  readonly locked: ReadonlySet<string>;
}

type Table = Readonly<Record<string, unknown>>;

/** The name in a requirement, in the form that package indexes compare. */
export function packageName(requirement: string): string {
  return (/^[\w.-]*/.exec(requirement)?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "-");
}

/** From the manifests in the folders above these files, as far up as the root. */
export function declaredBy({ root, program }: Analysis, sources: readonly string[]): Declared {
  const folders = new Set<string>();
  for (const source of sources)
    for (let folder = dirname(source); isWithin(root, folder) && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  const each = [...folders].sort().map((folder) => declaredIn(folder, program.host));
  return {
    requirements: each.flatMap(({ requirements }) => requirements),
    elsewhere: new Set(each.flatMap(({ elsewhere }) => [...elsewhere])),
    locked: new Set(each.flatMap(({ locked }) => [...locked])),
  };
}

function declaredIn(folder: string, host: FileHost): Declared {
  // To the host, a link that leads out of the project is no file. A lock file may be too large for it to read.
  const read = (name: string): string =>
    host.kindIn(folder, name) === "file" ? new TextDecoder().decode(readFileSync(join(folder, name))) : "";
  const pyproject = parsed(read("pyproject.toml"));
  const { name, dependencies } = tableAt(pyproject, "project");
  const poetry = Object.entries(tableAt(pyproject, "tool", "poetry", "dependencies")).filter(
    ([each]) => each !== "python",
  );
  const lists = [
    Array.isArray(dependencies) ? dependencies.map(String) : [],
    poetry.map(([each, wanted]) => poetryRequirement(each, wanted)),
    installRequires(read("setup.py")),
    read("requirements.txt").split(/\r?\n/),
  ];
  const requirements = (lists.find((lines) => lines.length > 0) ?? [])
    .map((line) => line.replace(/(^|\s)#.*|\s--hash.*|\\$/g, "").trim())
    .filter((line) => /^[A-Za-z0-9][\w.-]*\s*($|[[<>=!~;@(])[^\r\n]*$/.test(line));
  const elsewhere = [
    ...(typeof name === "string" ? [name] : []),
    ...Object.keys(tableAt(pyproject, "tool", "uv", "sources")),
    ...poetry.flatMap(([each, wanted]) =>
      ["path", "git", "url", "source"].some((key) => key in tableAt(wanted)) ? [each] : [],
    ),
  ];
  const locked = Array.from(
    (read("uv.lock") + read("poetry.lock")).matchAll(/^name = "(.+)"/gm),
    ([, each = ""]) => each,
  );
  return { requirements, elsewhere: new Set(elsewhere.map(packageName)), locked: new Set(locked.map(packageName)) };
}

function parsed(toml: string): unknown {
  try {
    return parseToml(toml);
  } catch {
    return {}; // The imports still name the packages.
  }
}

function tableAt(value: unknown, ...path: string[]): Table {
  const table: Table = typeof value === "object" ? { ...value } : {};
  const [key, ...rest] = path;
  return key === undefined ? table : tableAt(table[key], ...rest);
}

function installRequires(setup: string): string[] {
  const listed = /\binstall_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/.exec(setup.replace(/#.*/g, ""))?.[1];
  return Array.from(listed?.matchAll(/"([^"]*)"|'([^']*)'/g) ?? [], (match) => match[1] ?? match[2] ?? "");
}

/** Poetry's `^1.2` allows any later 1, its `^0.2` any later 0.2, and its `~1.2` any later 1.2. */
function poetryRequirement(name: string, wanted: unknown): string {
  const { version = wanted, extras } = tableAt(wanted);
  const subject = Array.isArray(extras) ? `${name}[${extras.join(",")}]` : name;
  if (typeof version !== "string" || version === "*" || version.includes("||")) return subject;
  const [, operator, least = ""] = /^([~^])(\d.*)/.exec(version) ?? [];
  if (!operator) return subject + (/^\d/.test(version) ? `==${version}` : version);
  const parts = least.split(".");
  const fixed = operator === "~" ? 2 : parts.findIndex((part) => part !== "0") + 1 || parts.length;
  return `${subject}>=${least},==${parts.slice(0, fixed).join(".")}.*`;
}
