/** The call stack as `inspect` and `sys` show it. Code uses it to name things after its caller's module. */
import { NamespaceView } from "../builtins/reflection";
import type { Call } from "../call";
import { PyList } from "../containers";
import { type Run, runOf } from "../interpreter/run";
import type { Members } from "../library";
import { withForwardSlashes } from "../stdlib/paths";
import { ClassValue, FunctionValue, type Instance, ModuleValue, type Value } from "../values";
import { simpleNamespace } from "./inspect";
import { namedTupleClass } from "./namedTuple";

const FRAME_INFO = ["frame", "filename", "lineno", "function", "code_context", "index"];

interface StackFrame {
  readonly object: Instance;
  readonly module: ModuleValue;
  readonly name: string;
}

const modulesOfFrames = new WeakMap<object, ModuleValue>();

/** Innermost first, down to the top level of the running module. */
function framesOf(run: Run): StackFrame[] {
  run.spend(run.calls.length);
  let back: Value = run.unknown("the code that imports this module is not known");
  const levels = [{ module: run.module, name: "<module>" }, ...run.calls.map(({ callee }) => callee)];
  const frames = levels.map(({ module, name }) => {
    const f_code = simpleNamespace({ co_filename: withForwardSlashes(module.path), co_name: name });
    const object = simpleNamespace({ f_back: back, f_code, f_globals: new NamespaceView(module) });
    modulesOfFrames.set(object, module);
    back = object;
    return { object, module, name };
  });
  return frames.reverse();
}

export function getFrame(call: Call): Value {
  const depth = call.runtime.integer(call.optional(0) ?? 0);
  return framesOf(runOf(call))[depth]?.object ?? call.runtime.unknown("the code that imports this module is not known");
}

function moduleOf(call: Call): ModuleValue {
  const value = call.arg(0);
  if (value instanceof ModuleValue) return value;
  if (value instanceof FunctionValue) return value.module;
  const module =
    value instanceof ClassValue
      ? value.definition?.scope.module
      : value instanceof Object && modulesOfFrames.get(value);
  if (module) return module;
  throw call.runtime.unknown("the module of this object is not known");
}

export function frameMembers(): Members {
  return {
    currentframe: getFrame,
    getmodule: moduleOf,
    getfile: (call) => withForwardSlashes(moduleOf(call).path),
    stack(call) {
      const run = runOf(call);
      const info = namedTupleClass(run, "FrameInfo", FRAME_INFO);
      const unknown = run.unknown("a frame's place in its file is not modelled");
      const rows = framesOf(run).map(({ object, module, name }) => [
        object,
        withForwardSlashes(module.path),
        unknown,
        name,
        unknown,
        unknown,
      ]);
      return new PyList(rows.map((row) => run.call(info, row)));
    },
  };
}
