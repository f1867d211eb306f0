/** `os.environ` and `os.getenv`. */
import { asDict } from "../builtins/dict";
import { keyError } from "../builtins/exceptions";
import type { Call } from "../call";
import { PyDict } from "../containers";
import { Run, runOf } from "../interpreter/run";
import { type Members, nativeClass } from "../library";
import type { Runtime } from "../runtime";
import { Instance, Unknown, type Value } from "../values";

export function unsetVariable(runtime: Runtime, variable: string): Unknown {
  return new Unknown(`the environment variable ${variable} is not set`, runtime.span, { variable });
}

export function noteDefault(runtime: Runtime, variable: string, value: Value | undefined): void {
  if (runtime instanceof Run && value !== undefined)
    runtime.loader.environment.exploration?.noteDefault(variable, value);
}

function getenv(call: Call): Value {
  const name = call.text(0, "key");
  const absent = call.optional(1, "default") ?? null;
  noteDefault(call.runtime, name, absent);
  return call.runtime.variable(name) ?? absent;
}

/** Other modules see the change, so they and the writer depend on the order in which they run. */
function write(run: Run, name: string, value: Value | undefined): null {
  const { loader, evaluation } = run;
  if (!evaluation.isKept) return null;
  const earlier = loader.environment.writes.get(name);
  loader.tie(earlier?.writer ?? evaluation, evaluation);
  if (!earlier) {
    for (const each of loader.evaluations)
      if (each.variableReads.some((read) => read.name === name)) loader.tie(each, evaluation);
  }
  loader.environment.writes.set(name, { value: run.conditions.at(-1)?.unknown.derive() ?? value, writer: evaluation });
  return null;
}

/** The variables that are assumed. A real process has more, so it is in doubt. */
function snapshot(call: Call): PyDict {
  const run = runOf(call);
  const entries = [...run.loader.environment.assumed.keys()].map((name): [Value, Value] => [
    name,
    run.variable(name) ?? null,
  ]);
  return new PyDict(entries).doubting(run.unknown("the whole environment is not known"));
}

export function environmentMembers(): Members {
  const ofSnapshot = (method: string) => (_self: Instance, call: Call) =>
    call.runtime.call(call.runtime.getAttribute(snapshot(call), method));
  const environ = nativeClass("os._Environ", Instance, {
    methods: {
      get: (_self, call) => getenv(call),
      __getitem__(_self, call) {
        const variable = call.text(0);
        const value = call.runtime.variable(variable);
        if (value === undefined) throw Object.assign(keyError(call.runtime, variable), { variable });
        return value;
      },
      __contains__(_self, call) {
        const value = call.runtime.variable(call.text(0));
        return value instanceof Unknown ? value.derive() : value !== undefined;
      },
      __setitem__: (_self, call) => write(runOf(call), call.text(0), call.arg(1)),
      __delitem__: (_self, call) => write(runOf(call), call.text(0), undefined),
      __iter__: (_self, call) => call.runtime.iterate(snapshot(call)),
      setdefault(_self, call) {
        const value = call.runtime.variable(call.text(0));
        if (value !== undefined) return value;
        write(runOf(call), call.text(0), call.arg(1));
        return call.arg(1);
      },
      pop(_self, call) {
        const value = getenv(call);
        write(runOf(call), call.text(0), undefined);
        return value;
      },
      update(_self, call) {
        const run = runOf(call);
        const entries = [...asDict(run, call.optional(0) ?? new PyDict()).entries(), ...call.kwargs];
        for (const [name, value] of entries) if (typeof name === "string") write(run, name, value);
        return null;
      },
      copy: (_self, call) => snapshot(call),
      keys: ofSnapshot("keys"),
      values: ofSnapshot("values"),
      items: ofSnapshot("items"),
    },
  });
  // `putenv` changes only what child processes see.
  return { environ: new Instance(environ, undefined), getenv, putenv: () => null };
}
