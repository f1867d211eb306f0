/** The code locations that a workspace's configuration files declare. */
import { dirname, join, resolve } from "node:path";
import { load as parseYaml } from "js-yaml";
import { parse as parseToml } from "smol-toml";
import type { Program } from "../../python/program";

/** Where a code location starts. */
export interface Entry {
  /** A Python file, or the folder of a namespace package. */
  readonly path: string;
  readonly attribute?: string;
  readonly name?: string;
  /** If it is a package with no `Definitions`, it is read as a defs folder. */
  readonly autoloads?: boolean;
}

/** A declaration as written: either `module` or `file` is set, and `folder` is what it is relative to. */
interface Declaration {
  readonly folder: string;
  readonly module?: string;
  readonly file?: string;
  readonly attribute?: string;
  readonly name?: string;
  /** A defs package, which is loaded if `module` does not exist. */
  readonly defs?: string;
}

function at(data: unknown, ...path: string[]): unknown {
  return path.reduce(
    (table, name) => (typeof table === "object" && table !== null ? Reflect.get(table, name) : undefined),
    data,
  );
}

function textAt(data: unknown, ...path: string[]): string | undefined {
  const value = at(data, ...path);
  return typeof value === "string" ? value : undefined;
}

function listAt(data: unknown, ...path: string[]): unknown[] {
  const value = at(data, ...path);
  return Array.isArray(value) ? value : [];
}

/** Undefined for a file that Dagster could not read either. Its locations are then found from the code. */
function parsed(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function dgProject(fileName: string, data: unknown): unknown {
  return fileName === "dg.toml" ? at(data, "project") : at(data, "tool", "dg", "project");
}

function defsModule(project: unknown): string | undefined {
  const root = textAt(project, "root_module");
  return textAt(project, "defs_module") ?? (root && `${root}.defs`);
}

/** The defs package that a `dg.toml` or `pyproject.toml` names. */
export function defsModuleIn(fileName: string, text: string): string | undefined {
  return defsModule(dgProject(fileName, parsed(parseToml, text)));
}

function fromToml(folder: string, text: string, fileName: string): Declaration[] {
  if (fileName !== "dg.toml" && !/dagster|\bdg\b/.test(text)) return [];
  const data = parsed(parseToml, text);
  const project = dgProject(fileName, data);
  const tool = at(data, "tool", "dagster");
  const root = textAt(project, "root_module");
  const target = textAt(project, "code_location_target_module") ?? (root && `${root}.definitions`);
  const name = textAt(project, "code_location_name") ?? textAt(tool, "code_location_name");
  return [
    { folder, name, module: target, defs: defsModule(project) },
    {
      folder,
      name,
      module: textAt(tool, "module_name") ?? textAt(tool, "python_package"),
      file: textAt(tool, "python_file"),
    },
    ...listAt(tool, "modules").map((each) => ({ folder, module: textAt(each, "name") })),
  ];
}

function fromWorkspace(folder: string, text: string): Declaration[] {
  return listAt(parsed(parseYaml, text), "load_from").map((item) => {
    const source = at(item, "python_file") ?? at(item, "python_module") ?? at(item, "python_package");
    const target =
      textAt(source) ??
      textAt(source, "relative_path") ??
      textAt(source, "module_name") ??
      textAt(source, "package_name");
    const details = { attribute: textAt(source, "attribute"), name: textAt(source, "location_name") };
    if (at(item, "python_file")) return { ...details, folder, file: target };
    return { ...details, folder: resolve(folder, textAt(source, "working_directory") ?? "."), module: target };
  });
}

function fromCloud(folder: string, text: string): Declaration[] {
  return listAt(parsed(parseYaml, text), "locations").map((item) => {
    const source = at(item, "code_source");
    return {
      folder: resolve(folder, textAt(item, "build", "directory") ?? ".", textAt(item, "working_directory") ?? "."),
      module: textAt(source, "module_name") ?? textAt(source, "package_name"),
      defs: textAt(source, "autoload_defs_module_name"),
      file: textAt(source, "python_file"),
      attribute: textAt(item, "attribute"),
      name: textAt(item, "location_name"),
    };
  });
}

/** In order of authority over a location's name. */
const READERS: Readonly<Record<string, (folder: string, text: string, fileName: string) => Declaration[]>> = {
  "workspace.yaml": fromWorkspace,
  "workspace.yml": fromWorkspace,
  "dagster_cloud.yaml": fromCloud,
  "dg.toml": fromToml,
  "pyproject.toml": fromToml,
};

function configsAbove({ host }: Program, files: readonly string[]): { folder: string; name: string }[] {
  const folders = new Set<string>();
  for (const file of files) {
    let folder = dirname(file);
    for (; !folders.has(folder) && host.contains(folder); folder = dirname(folder)) folders.add(folder);
  }
  const sorted = [...folders].sort();
  return Object.keys(READERS).flatMap((name) =>
    sorted.filter((folder) => host.kind(join(folder, name)) === "file").map((folder) => ({ folder, name })),
  );
}

function pathOf(program: Program, { folder, module, file }: Declaration): string | undefined {
  if (file) return program.host.kind(resolve(folder, file)) === "file" ? resolve(folder, file) : undefined;
  return module ? program.resolveModule(module, folder) : undefined;
}

/** The locations declared in the folders above these files. A module that is declared twice is one location. */
export function declaredLocations(program: Program, files: readonly string[]): Entry[] {
  const entries = new Map<string, Entry>();
  for (const { folder, name: fileName } of configsAbove(program, files)) {
    const text = program.host.read(join(folder, fileName));
    for (const declaration of typeof text === "string" ? (READERS[fileName]?.(folder, text, fileName) ?? []) : []) {
      const direct = pathOf(program, declaration);
      const path = direct ?? pathOf(program, { folder: declaration.folder, module: declaration.defs });
      const { attribute, name } = declaration;
      const id = `${path}:${attribute ?? ""}`;
      if (path) entries.set(id, { path, attribute, name: entries.get(id)?.name ?? name, autoloads: !direct });
    }
  }
  return [...entries.values()];
}
