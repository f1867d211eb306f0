/** Loading a defs folder: every module and component below it. */
import { join, resolve } from "node:path";
import { PyList } from "../../python/containers";
import { FunctionValue, Unknown, type Value } from "../../python/values";
import { type Args, unwrap } from "../api/args";
import { Definitions, definitionsOf, isLoadable, LazyDefinitions, merge } from "../api/definitions";
import { loadFrom } from "../api/loaders";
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
  const tree = new DefsTree(args, folder, options);
  return tree.merged([tree.build(folder)]);
}

class DefsTree implements Tree {
  readonly projectRoot: string;
  private readonly built = new Map<string, Value>();

  constructor(
    private readonly args: Args,
    readonly folder: string,
    private readonly options: FolderOptions,
  ) {
    this.projectRoot = options.projectRoot ?? args.runtime.workingDirectory;
  }

  build(path: string): Value {
    let definitions = this.built.get(path);
    if (definitions === undefined) {
      this.built.set(path, this.args.runtime.unknown("components depend on each other in a circle"));
      this.built.set(
        path,
        (definitions = this.merged(path.endsWith(".py") ? this.fromFile(path) : this.fromFolder(path))),
      );
    }
    return definitions;
  }

  merged(values: readonly Value[]): Definitions {
    const { span } = this.args.call;
    return merge(
      this.args.reread(),
      values.map((value) => ({ value, span: value instanceof Unknown ? value.span : span })),
    );
  }

  private fromFolder(folder: string): Value[] {
    const { runtime } = this.args;
    const entries = runtime.listDirectory(folder) ?? [];
    const has = (file: string): boolean => entries.some(({ name }) => name === file);
    const children = (): Value[] =>
      entries
        .filter(
          ({ name, kind }) =>
            !name.startsWith(".") && (kind === "directory" ? name !== "__pycache__" : name.endsWith(".py")),
        )
        .map(({ name }) => this.build(join(folder, name)));
    const yaml = COMPONENT_FILES.find(has);
    if (yaml)
      return yamlDefinitions(runtime, this, join(folder, yaml), (only) =>
        only ? this.build(resolve(folder, only)) : this.merged(children()),
      );
    const stops = this.options.stopsAtDefinitions && has("definitions.py") && !has("component.py");
    return stops ? [this.build(join(folder, "definitions.py"))] : children();
  }

  /** A module that has a `Definitions`, or `@definitions` functions, contributes only those. */
  private fromFile(path: string): Value[] {
    const { runtime, call } = this.args;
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
    const context = (): Value => contextAt(runtime, this, path, call.span);
    const lazy = distinct.filter((value) => value instanceof LazyDefinitions);
    if (lazy.length > 0) return lazy.map((each) => each.load(runtime, context));
    const loaders = distinct.filter(
      (value) => value instanceof FunctionValue && value.attributes.has(COMPONENT_LOADER),
    );
    const components = loaders.map((loader) =>
      runtime.call(runtime.getAttribute(runtime.call(loader, [context()]), "build_defs"), [context()]),
    );
    const reader = this.args.reread();
    return [...components, definitionsOf(reader, loadFrom(reader, [module], isLoadable, "the definitions"))];
  }
}
