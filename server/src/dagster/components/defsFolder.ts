/** Loading a defs folder: every module and component below it. */
import { join, resolve } from "node:path";
import { displayPath } from "../../paths";
import { PyList } from "../../python/containers";
import type { Runtime } from "../../python/runtime";
import { FunctionValue, Unknown, unwrap, type Value } from "../../python/values";
import { Args } from "../api/args";
import { Definitions, definitionsOf, isLoadable, merge } from "../api/definitions";
import { loadFrom } from "../api/loaders";
import { LazyDefinitions } from "../api/repositories";
import { contextAt, type Tree } from "./context";
import { yamlDefinitions } from "./yamlComponent";

/** Set on a function by `@component_instance`. */
export const COMPONENT_LOADER = "__dagster_component_loader_fn";

const COMPONENT_FILES = ["defs.yaml", "defs.yml", "component.yaml"];

export interface FolderOptions {
  /** As `load_defs` does: a folder that has a `definitions.py` contributes only that file. */
  readonly stopsAtDefinitions: boolean;
  readonly projectRoot?: string;
}

export function loadDefsFolder(args: Args, folder: string, options: FolderOptions): Definitions {
  const tree = new DefsTree(folder, options.projectRoot ?? args.runtime.workingDirectory, options.stopsAtDefinitions);
  return merged(args.reread(), [tree.build(args.runtime, folder)]);
}

function merged(args: Args, values: readonly Value[]): Definitions {
  return merge(
    args,
    values.map((value) => ({ value, span: value instanceof Unknown ? value.span : args.call.span })),
  );
}

class DefsTree implements Tree {
  /** The paths that are being built. */
  private readonly open = new Set<string>();

  constructor(
    readonly folder: string,
    readonly projectRoot: string,
    private readonly stopsAtDefinitions: boolean,
  ) {}

  /** Each file and folder is kept apart, so that an edit runs only its own component again. */
  build(caller: Runtime, path: string): Value {
    if (this.open.has(path)) return caller.unknown("components depend on each other in a circle");
    this.open.add(path);
    try {
      const key = ["defs", this.folder, this.projectRoot, this.stopsAtDefinitions, path].join("\0");
      const built = caller.memo(key, (runtime) => {
        const values = path.endsWith(".py") ? this.fromFile(runtime, path) : this.fromFolder(runtime, path);
        return merged(Args.of("Definitions", runtime, []), values);
      });
      return built ?? caller.unknown(`${displayPath(this.projectRoot, path)} could not be loaded`);
    } finally {
      this.open.delete(path);
    }
  }

  private fromFolder(runtime: Runtime, folder: string): Value[] {
    const entries = runtime.listDirectory(folder) ?? [];
    const has = (file: string): boolean => entries.some(({ name }) => name === file);
    const children = (): Value[] =>
      entries
        .filter(
          ({ name, kind }) =>
            !name.startsWith(".") && (kind === "directory" ? name !== "__pycache__" : name.endsWith(".py")),
        )
        .map(({ name }) => this.build(runtime, join(folder, name)));
    const contents = (only?: string): Value =>
      only ? this.build(runtime, resolve(folder, only)) : merged(Args.of("Definitions", runtime, []), children());
    const yaml = COMPONENT_FILES.find(has);
    if (yaml) return yamlDefinitions(runtime, this, join(folder, yaml), contents);
    const stops = this.stopsAtDefinitions && has("definitions.py") && !has("component.py");
    return stops ? [contents("definitions.py")] : children();
  }

  /** A module that has a `Definitions`, or `@definitions` functions, contributes only those. */
  private fromFile(runtime: Runtime, path: string): Value[] {
    const module = runtime.importPath(path);
    if (!module) return [];
    const values = [...module.attributes.values()].flatMap((value) =>
      value instanceof PyList ? value.items.slice(0, 1) : [value],
    );
    const distinct = [...new Set(values.map((value) => unwrap(value) ?? null))];
    const isDefinitions = (value: Value): boolean =>
      value instanceof Definitions || (value instanceof Unknown && !!value.alternatives?.some(isDefinitions));
    const eager = distinct.filter(isDefinitions);
    if (eager.length > 0) return eager;
    const context = (): Value => contextAt(runtime, this, path, runtime.span);
    const lazy = distinct.filter((value) => value instanceof LazyDefinitions);
    if (lazy.length > 0) return lazy.map((each) => each.load(runtime, context));
    const loaders = distinct.filter(
      (value) => value instanceof FunctionValue && value.attributes.has(COMPONENT_LOADER),
    );
    const components = loaders.map((loader) =>
      runtime.call(runtime.getAttribute(runtime.call(loader, [context()]), "build_defs"), [context()]),
    );
    const reader = Args.of("Definitions", runtime, []);
    return [...components, definitionsOf(reader, loadFrom(reader, [module], isLoadable, "the definitions"))];
  }
}
