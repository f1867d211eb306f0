/** The functions and classes of `dagster.components`. */
import { dirname, join } from "node:path";
import type { Members } from "../../python/library";
import { baseModel } from "../../python/modules/pydantic";
import { absolute, pathText } from "../../python/stdlib/paths";
import { type ClassValue, FunctionValue, ModuleValue, type Native, type Value } from "../../python/values";
import { type Args, unknownFor } from "../api/args";
import { api, decorator, markerClass, Options, optionsClass } from "../api/objects";
import { defsModuleIn } from "../locations/declared";
import { contextAt, loadContextClass, resolutionContextClass } from "./context";
import { COMPONENT_LOADER, loadDefsFolder } from "./defsFolder";
import { TEMPLATE_VAR } from "./yamlComponent";

function loadPackage(args: Args, module: Value | undefined, stopsAtDefinitions: boolean, projectRoot?: string): Value {
  if (!(module instanceof ModuleValue)) return unknownFor(module, args.call.span);
  return loadDefsFolder(args, module.directory ?? module.path, { stopsAtDefinitions, projectRoot });
}

/** The nearest `dg.toml` or `pyproject.toml` that describes a project names its defs package. */
function loadFromProject(args: Args): Value {
  const { runtime } = args;
  const start = absolute(
    runtime,
    pathText(runtime, args.get(args.oneOf("path_within_project", "project_root")) ?? null),
  );
  for (let folder = start; runtime.inWorkspace(folder) && folder !== dirname(folder); folder = dirname(folder)) {
    for (const name of ["dg.toml", "pyproject.toml"]) {
      const module = defsModuleIn(name, runtime.readText(join(folder, name)) ?? "");
      if (module) return loadPackage(args, runtime.importModule(module), false, folder);
    }
  }
  // The project file may lie above the folder that was opened.
  const beside = join(dirname(runtime.callerModule.path), "defs");
  if (runtime.fileKind(beside) === "directory") return loadDefsFolder(args, beside, { stopsAtDefinitions: false });
  return runtime.unknown("no dg.toml or pyproject.toml in the workspace names a defs package");
}

function marking(name: string, attribute: string): Native {
  return decorator(name, "fn", (_, fn) => {
    if (fn instanceof FunctionValue) fn.attributes.set(attribute, true);
    return fn;
  });
}

function resolverClass(): ClassValue {
  const preset = (name: string): Native => api(`Resolver.${name}`, "fn", (args) => new Options(cls, args));
  const cls: ClassValue = optionsClass("Resolver", "fn", {
    statics: { default: preset("default"), passthrough: preset("passthrough"), from_model: preset("from_model") },
  });
  return cls;
}

export function componentsApi(): Members {
  return {
    Component: markerClass("Component"),
    Resolvable: markerClass("Resolvable"),
    Model: markerClass("Model", baseModel()),
    Resolver: resolverClass(),
    ComponentLoadContext: loadContextClass(),
    ResolutionContext: resolutionContextClass(),
    template_var: marking("template_var", TEMPLATE_VAR),
    component_instance: marking("component_instance", COMPONENT_LOADER),
    load_from_defs_folder: api("load_from_defs_folder", "", loadFromProject),
    load_defs: api("load_defs", "defs_root project_root terminate_autoloading_on_keyword_files", (args) =>
      loadPackage(args, args.get("defs_root"), args.flag("terminate_autoloading_on_keyword_files", true)),
    ),
    build_component_defs: api("build_component_defs", "components_root", (args) =>
      loadPackage(args, args.runtime.importPath(pathText(args.runtime, args.get("components_root") ?? null)), true),
    ),
    build_defs_for_component: api("build_defs_for_component", "component", ({ runtime, call }) => {
      const folder = runtime.workingDirectory;
      const tree = { folder, projectRoot: folder, build: () => runtime.unknown("it is loaded outside a defs folder") };
      return runtime.call(runtime.getAttribute(call.arg(0, "component"), "build_defs"), [
        contextAt(runtime, tree, folder, call.span),
      ]);
    }),
  };
}
