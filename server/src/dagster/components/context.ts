/** The contexts that Dagster hands to a component. */
import { resolve } from "node:path";
import type { Call } from "../../python/call";
import { once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { pathValue } from "../../python/stdlib/pathlib";
import { pathText, withForwardSlashes } from "../../python/stdlib/paths";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, NativeFunction, type Value } from "../../python/values";
import { dagsterClass, DagsterObject } from "../api/objects";
import { Templates } from "./templates";

/** The defs folder that is being loaded. */
export interface Tree {
  readonly folder: string;
  readonly projectRoot: string;
  /** The definitions of the component at a path. */
  build(runtime: Runtime, path: string): Value;
}

export class LoadContext extends DagsterObject {
  constructor(
    readonly tree: Tree,
    readonly path: string,
    readonly templates: Templates,
  ) {
    super();
  }

  get cls(): ClassValue {
    return loadContextClass();
  }
}

export class ResolutionContext extends DagsterObject {
  constructor(readonly templates: Templates) {
    super();
  }

  get cls(): ClassValue {
    return resolutionContextClass();
  }
}

/** `env.NAME` and `env("NAME")`. */
class EnvScope extends DagsterObject {
  get cls(): ClassValue {
    return envClass();
  }
}

const envClass = once((): ClassValue => {
  const read = (_: EnvScope, call: Call): Value =>
    call.runtime.variable(call.text(0, "key")) ?? call.optional(1, "default") ?? null;
  return dagsterClass("EnvScope", EnvScope, { methods: { __getattr__: read, __call__: read } });
});

const buildAt = ({ tree }: LoadContext, call: Call): Value =>
  tree.build(
    call.runtime,
    resolve(tree.folder, pathText(call.runtime, call.args[0] ?? [...call.kwargs.values()][0] ?? null)),
  );

export function contextAt(
  runtime: Runtime,
  tree: Tree,
  path: string,
  span: Span,
  variables: Iterable<readonly [string, Value]> = [],
): LoadContext {
  const dagster = runtime.importModule("dagster");
  const names = new Map<string, Value>([
    ["env", new EnvScope()],
    ["dg", dagster],
    ["datetime", runtime.importModule("datetime")],
    ["automation_condition", runtime.getAttribute(dagster, "AutomationCondition")],
    ["project_root", withForwardSlashes(tree.projectRoot)],
    ...variables,
  ]);
  const context = new LoadContext(tree, path, new Templates(runtime, span, names));
  names.set("context", context);
  names.set("build_defs_at_path", new NativeFunction("build_defs_at_path", (call) => buildAt(context, call)));
  return context;
}

export const loadContextClass = once((): ClassValue =>
  dagsterClass("ComponentLoadContext", LoadContext, {
    properties: {
      path: ({ path }, { runtime }) => pathValue(runtime, path),
      project_root: ({ tree }, { runtime }) => pathValue(runtime, tree.projectRoot),
      defs_module_path: ({ tree }, { runtime }) => pathValue(runtime, tree.folder),
      resolution_context: ({ templates }) => new ResolutionContext(templates),
    },
    methods: {
      build_defs: buildAt,
      build_defs_at_path: buildAt,
      load_defs_relative_python_module: ({ path }, call) =>
        call.runtime.importPath(resolve(path, pathText(call.runtime, call.arg(0, "path")))) ??
        call.runtime.unknown("that module is not in the workspace"),
    },
  }),
);

export const resolutionContextClass = once((): ClassValue =>
  dagsterClass("ResolutionContext", ResolutionContext, {
    methods: {
      resolve_value: ({ templates }, call) => templates.resolve(call.arg(0, "val")),
      at_path: (self) => self,
      with_scope: ({ templates }, call) => new ResolutionContext(templates.with(call.kwargs)),
      resolve_source_relative_path: ({ templates }, call) => {
        const file = templates.span.unit.file.path;
        return pathValue(call.runtime, resolve(file, "..", pathText(call.runtime, call.arg(0, "value"))));
      },
    },
  }),
);
