/** `@dag`, `@task`, `@task_group` and `@asset`. */
import { Call } from "../../python/call";
import { PyList } from "../../python/containers";
import { nativeClass, once } from "../../python/library";
import {
  BoundMethod,
  type ClassValue,
  FunctionValue,
  Instance,
  type Native,
  NativeFunction,
  NativeObject,
  Unknown,
  type Value,
} from "../../python/values";
import type { Argument, Origin } from "../model";
import { decorating, given, itemsOf, leavesOf, originOf } from "../origin";
import { assetClass, conditionValue, declare } from "./assets";
import { dagClass, groupClass, makeDag, makeGroup, within } from "./dags";
import { addTask, contextOf, link, type TaskDraft, taskOf } from "./graph";
import { operatorClass, resultOf } from "./operators";

/** The project's function behind a callable. */
export function functionOf(value: Value | undefined): FunctionValue | undefined {
  if (value instanceof BoundMethod) return functionOf(value.callee);
  if (value instanceof Decorated) return functionOf(value.spec.callee);
  return value instanceof FunctionValue ? value : undefined;
}

/** A function, then what it wraps, and so on. */
export function layersOf(outermost: FunctionValue | undefined): FunctionValue[] {
  const layers = new Set(outermost ? [outermost] : []);
  for (const layer of layers) layers.add(functionOf(layer.attributes.get("__wrapped__")) ?? layer);
  return [...layers];
}

function nameOf(call: Call, callee: Value): string | Unknown {
  const name = functionOf(callee)?.name ?? call.runtime.findAttribute(callee, "__name__");
  return typeof name === "string" ? name : call.runtime.unknown("the function's name is not known");
}

/** A decorator that works both bare and with arguments. */
function decorator(
  api: string,
  positional: string[],
  apply: (callee: Value, origin: Origin, call: Call) => Value,
): Native {
  return (call) => {
    const [first] = call.args;
    const isId = positional.length > 0 && (typeof first === "string" || first instanceof Unknown);
    const origin = originOf(call, api, isId ? positional : []);
    const decorate = (inner: Call): Value => {
      const callee = inner.arg(0);
      return apply(callee, decorating(origin, layersOf(functionOf(callee)).at(-1)), inner);
    };
    return first === undefined || isId ? new NativeFunction(`airflow.sdk.${api}`, decorate) : decorate(call);
  };
}

export const dagDecorator = decorator("dag", ["dag_id"], (callee, origin) => {
  return new NativeFunction("airflow.sdk.dag", (call) => {
    const { runtime } = call;
    const fn = layersOf(functionOf(callee)).at(-1);
    const value = new Instance(dagClass(), undefined);
    const id = given(origin, "dag_id")?.value ?? origin.doubt ?? nameOf(call, callee);
    const dag = makeDag(runtime, value, id, origin, fn);
    dag.entered = true;
    // Airflow replaces each argument of the function with a reference to a param of the run.
    const params = (fn?.node.params ?? []).filter(({ category }) => !category.startsWith("var"));
    const references = new Map(params.map(({ name }) => [name, runtime.unknown(`${name} is a param of the run`)]));
    const result = within(contextOf(runtime).dags, dag, () => runtime.call(callee, [], references));
    if (result instanceof Unknown) dag.doubt(result);
    return value;
  });
});

interface DecoratedSpec {
  readonly callee: Value;
  readonly origin: Origin;
  /** The operator that it becomes, or undefined for a task group. */
  readonly operator: string | undefined;
  readonly role: TaskDraft["role"];
  /** From `partial`. */
  readonly fixed: ReadonlyMap<string, Argument>;
}

/** A function under `@task` or `@task_group`. */
class Decorated extends NativeObject {
  readonly cls = decoratedClass();

  constructor(readonly spec: DecoratedSpec) {
    super();
  }

  with(change: Partial<DecoratedSpec>): Decorated {
    return new Decorated({ ...this.spec, ...change });
  }

  withArguments(more: Iterable<readonly [string, Argument]>): Decorated {
    const { origin } = this.spec;
    return this.with({ origin: { ...origin, arguments: new Map([...origin.arguments, ...more]) } });
  }
}

function place({ spec }: Decorated, call: Call, isMapped: boolean): Value {
  const fn = functionOf(spec.callee);
  const parameters = (layersOf(fn).at(-1)?.node.params ?? []).filter(({ category }) =>
    category.startsWith("positional"),
  );
  const names = call.args.map((_, index) => (isMapped ? undefined : parameters[index]?.name) ?? `*${index}`);
  const passed = new Map([...spec.fixed, ...originOf(call, "", names).arguments]);
  const mappedAt = isMapped ? call.span : undefined;
  const name = nameOf(call, spec.callee);
  if (spec.operator === undefined) {
    const value = new Instance(groupClass(), undefined);
    const group = makeGroup(call.runtime, value, given(spec.origin, "group_id")?.value ?? name, spec.origin, mappedAt);
    const inner = isMapped ? mappedCall(call, spec) : call;
    const result = within(contextOf(call.runtime).groups, group, () => call.runtime.invoke(spec.callee, inner));
    // A mapped group follows the tasks whose results it is expanded over.
    const sources = isMapped ? [...originOf(call, "", names).arguments.values()].flatMap((each) => leavesOf(each)) : [];
    for (const source of sources) if (taskOf(source.value)) link(call.runtime, source.value, value);
    return result ?? value;
  }
  const cls = operatorClass(spec.operator);
  const task = addTask(call.runtime, new Instance(cls, undefined), {
    origin: spec.origin,
    classes: cls.mro.map((each) => each.name),
    placedAt: call.span,
    defaultId: typeof name === "string" ? name : name.display,
    fn,
    passed,
    passedDoubt: call.doubt,
    mappedAt,
  });
  task.role = spec.role;
  task.dag?.doubt(call.doubt);
  return resultOf(task);
}

/** Inside a mapped group, an argument is one item of what is expanded over. */
function mappedCall(call: Call, { callee, fixed }: DecoratedSpec): Call {
  const item = call.runtime.unknown("it is an item of a mapped group");
  const names =
    call.args.length > 0 ? (functionOf(callee)?.node.params ?? []).map(({ name }) => name) : call.kwargs.keys();
  const kwargs = new Map<string, Value>(Array.from(names, (name) => [name, item]));
  for (const [name, { value }] of fixed) kwargs.set(name, value);
  return new Call(call.runtime, call.span, [], kwargs);
}

const decoratedClass = once((): ClassValue =>
  nativeClass("airflow.sdk._TaskDecorator", Decorated, {
    methods: {
      __call__: (self, call) => place(self, call, false),
      expand: (self, call) => place(self, call, true),
      expand_kwargs: (self, call) => place(self, call, true),
      override: (self, call) => self.withArguments(originOf(call, "override").arguments),
      partial: (self, call) => self.with({ fixed: new Map([...self.spec.fixed, ...originOf(call, "").arguments]) }),
    },
    properties: {
      function: (self) => self.spec.callee,
      __wrapped__: (self) => self.spec.callee,
      __name__: (self, call) => nameOf(call, self.spec.callee),
    },
  }),
);

function decorated(callee: Value, origin: Origin, operator: string | undefined): Decorated {
  return new Decorated({ callee, origin, operator, role: "work", fixed: new Map() });
}

export const groupDecorator = decorator("task_group", ["group_id"], (fn, origin) => decorated(fn, origin, undefined));

const OPERATORS: Readonly<Record<string, string>> = {
  sensor: "PythonSensor",
  bash: "BashOperator",
  branch: "BranchPythonOperator",
  branch_virtualenv: "BranchPythonVirtualenvOperator",
  branch_external_python: "BranchExternalPythonOperator",
  short_circuit: "ShortCircuitOperator",
  virtualenv: "PythonVirtualenvOperator",
  external_python: "ExternalPythonOperator",
};

function taskVariant(variant: string | undefined): Native {
  const operator = (variant && Object.hasOwn(OPERATORS, variant) && OPERATORS[variant]) || "PythonOperator";
  return decorator(variant ? `task.${variant}` : "task", [], (fn, origin) => decorated(fn, origin, operator));
}

/** `@task.skip_if(condition)` and `@task.run_if(condition)` stand over another task decorator. */
function conditional(variant: string): Native {
  return (call) => {
    const condition = { value: call.arg(0, "condition"), span: call.argSpans[0] ?? call.span };
    return new NativeFunction(`airflow.sdk.task.${variant}`, (inner) => {
      const task = inner.arg(0);
      return task instanceof Decorated ? task.withArguments([[variant, condition]]) : task;
    });
  };
}

export function taskDecorator(): Value {
  const cls = nativeClass("airflow.sdk.task", Instance, {
    methods: {
      __call__: (_self, call) => taskVariant(undefined)(call),
      __getattr__(_self, call) {
        const variant = call.text(0);
        const isCondition = variant === "skip_if" || variant === "run_if";
        return new NativeFunction(
          `airflow.sdk.task.${variant}`,
          isCondition ? conditional(variant) : taskVariant(variant),
        );
      },
    },
  });
  return new Instance(cls, undefined);
}

export function roleDecorator(role: "setup" | "teardown"): Native {
  return decorator(role, [], (callee, origin) =>
    (callee instanceof Decorated ? callee : decorated(callee, origin, "PythonOperator")).with({ role }),
  );
}

/** The one-task DAG that `@asset` and `@asset.multi` make at once. */
function assetDag(call: Call, callee: Value, origin: Origin, defaultId: Value, outlets: Argument): void {
  const { runtime } = call;
  const id = given(origin, "dag_id")?.value ?? defaultId;
  const dag = makeDag(runtime, new Instance(dagClass(), undefined), id, origin, layersOf(functionOf(callee)).at(-1));
  dag.entered = true;
  const task =
    callee instanceof Decorated ? callee : decorated(callee, { ...origin, arguments: new Map() }, "PythonOperator");
  const placing = new Call(runtime, origin.name, []);
  within(contextOf(runtime).dags, dag, () => place(task.withArguments([["outlets", outlets]]), placing, false));
}

const singleAsset = decorator("asset", [], (callee, origin, call) => {
  const asset = new Instance(assetClass(), undefined);
  const name = given(origin, "name")?.value ?? origin.doubt ?? nameOf(call, callee);
  declare(asset, call.runtime, name, given(origin, "uri")?.value ?? origin.doubt ?? name, origin);
  assetDag(call, callee, origin, name, { value: asset, span: origin.name });
  return asset;
});

const multiAsset = decorator("asset.multi", [], (callee, origin, call) => {
  const outlets = given(origin, "outlets") ?? { value: origin.doubt ?? new PyList([]), span: origin.call };
  assetDag(call, callee, origin, nameOf(call, callee), outlets);
  return conditionValue("all", itemsOf(outlets));
});

export function assetDecorator(): Value {
  const cls = nativeClass("airflow.sdk.asset", Instance, {
    methods: { __call__: (_self, call) => singleAsset(call), multi: (_self, call) => multiAsset(call) },
  });
  return new Instance(cls, undefined);
}
