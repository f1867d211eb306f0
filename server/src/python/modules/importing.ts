/** `sys`, `importlib` and `pkgutil`. */
import { resolve } from "node:path";
import { keyError } from "../builtins/exceptions";
import type { Call } from "../call";
import { PyIterator } from "../containers";
import { PyError, pyError } from "../errors";
import { importByName } from "../interpreter/imports";
import { runOf } from "../interpreter/run";
import { type Members, nativeClass } from "../library";
import { pathText, withForwardSlashes } from "../stdlib/paths";
import { Instance, ModuleValue, NativeFunction, Unknown, type Value } from "../values";
import { getFrame } from "./frames";
import { versionInfo } from "./version";
import { simpleNamespace } from "./inspect";
import { namedTupleClass } from "./namedTuple";

/** An edit reaches the module that makes it, and those that import that module. */
function addToPath(call: Call, folders: readonly Value[], isFirst: boolean): null {
  const run = runOf(call);
  const added = folders
    .filter((each) => !(each instanceof Unknown))
    .map((each) => resolve(run.workingDirectory, pathText(run, each)));
  const { sysPath } = run.evaluation;
  run.evaluation.sysPath = [...new Set(isFirst ? [...added, ...sysPath] : [...sysPath, ...added])];
  return null;
}

/** What `sys.modules` would hold, if it is the running module or can be imported. */
function loadedModule(call: Call): Value | undefined {
  const run = runOf(call);
  const name = call.text(0);
  const running = [run.callerModule, run.module, ...run.calls.map(({ callee }) => callee.module)].find(
    (each) => each.name === name,
  );
  const module = running ?? run.attempt(() => importByName(run, name, 0, run.callerModule));
  return module instanceof PyError ? undefined : module;
}

export function sys(): Members {
  const path = nativeClass("sys.path", Instance, {
    methods: {
      append: (_self, call) => addToPath(call, [call.arg(0)], false),
      insert: (_self, call) => addToPath(call, [call.arg(1)], true),
      extend: (_self, call) => addToPath(call, call.runtime.list(call.arg(0)), false),
      __iadd__: (self, call) => addToPath(call, call.runtime.list(call.arg(0)), false) ?? self,
      __contains__: (_self, call) => runOf(call).evaluation.sysPath.includes(call.text(0)),
    },
  });
  const modules = nativeClass("sys.modules", Instance, {
    methods: {
      get: (_self, call) => loadedModule(call) ?? call.optional(1) ?? null,
      __getitem__(_self, call) {
        const module = loadedModule(call);
        if (module === undefined) throw keyError(call.runtime, call.arg(0));
        return module;
      },
      __setitem__: () => null,
      __contains__: (_self, call) =>
        call.text(0) !== "pytest" && call.runtime.unknown(`whether ${call.text(0)} has been imported is not known`),
    },
  });
  return {
    path: new Instance(path, undefined),
    modules: new Instance(modules, undefined),
    _getframe: getFrame,
    version_info: versionInfo(),
    maxsize: 2n ** 63n - 1n,
    exit() {
      throw pyError("SystemExit", "");
    },
  };
}

function importModule(call: Call): Value {
  const run = runOf(call);
  const name = call.text(0, "name");
  const level = name.length - name.replace(/^\.+/, "").length;
  const anchor = level === 0 ? run.callerModule : importByName(run, call.text(1, "package"), 0, run.callerModule);
  return anchor instanceof ModuleValue ? importByName(run, name.slice(level), level, anchor) : anchor.derive();
}

export function importlib(): Members {
  return { import_module: importModule, reload: (call) => call.arg(0), invalidate_caches: () => null };
}

/** A module that is loaded from a file's path is evaluated when it is made, so `exec_module` has nothing left to do. */
export function importlibUtil(): Members {
  const spec = (name: Value, origin: Value): Value =>
    simpleNamespace({
      name,
      origin,
      loader: simpleNamespace({ exec_module: new NativeFunction("exec_module", () => null) }),
    });
  return {
    spec_from_file_location: (call) => spec(call.arg(0, "name"), pathText(call.runtime, call.arg(1, "location"))),
    module_from_spec(call) {
      const { runtime } = call;
      const path = runtime.text(runtime.getAttribute(call.arg(0), "origin"));
      return runtime.importPath(path) ?? runtime.unknown(`${path} is not in the workspace`);
    },
    find_spec(call) {
      const module = call.runtime.attempt(() => importModule(call));
      return module instanceof PyError ? null : spec(call.arg(0), call.runtime.getAttribute(module, "__file__"));
    },
  };
}

function listModules(call: Call, isRecursive: boolean): Value {
  const { runtime } = call;
  const folders = call.optional(0, "path") ?? runtime.unknown("the modules that are installed are not known");
  const info = namedTupleClass(runOf(call), "ModuleInfo", ["module_finder", "name", "ispkg"]);
  const found: Value[] = [];
  const visit = (folder: string, prefix: string): void => {
    for (const { name, isPackage } of runtime.submodules(folder)) {
      found.push(runtime.call(info, [simpleNamespace({ path: withForwardSlashes(folder) }), prefix + name, isPackage]));
      if (isPackage && isRecursive) visit(resolve(folder, name), `${prefix}${name}.`);
    }
  };
  for (const folder of runtime.list(folders)) {
    visit(resolve(runtime.workingDirectory, pathText(runtime, folder)), runtime.text(call.optional(1, "prefix") ?? ""));
  }
  return PyIterator.over(found);
}

export function pkgutil(): Members {
  return {
    iter_modules: (call) => listModules(call, false),
    walk_packages: (call) => listModules(call, true),
    extend_path: (call) => call.arg(0),
  };
}
