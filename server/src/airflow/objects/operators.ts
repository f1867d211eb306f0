/** `BaseOperator`, any provider's operators, and references to their results. */
import { getOrCreate } from "../../collections";
import type { Call } from "../../python/call";
import { PyList, PySet } from "../../python/containers";
import { nativeClass, once } from "../../python/library";
import { type ClassValue, Instance, NativeObject, type Value } from "../../python/values";
import type { Origin } from "../model";
import { constructionOf, originOf } from "../origin";
import { dependencyClass } from "./edges";
import { addTask, members, nodes, readResults, type TaskDraft, taskOf } from "./graph";

/** An `XComArg`. */
export function resultOf(task: TaskDraft | undefined): Instance {
  const result = new Instance(resultClass(), undefined);
  if (task) nodes.set(result, task);
  return result;
}

function joined(self: Instance, call: Call): Value {
  // Whoever takes the list follows every task in it.
  return new PyList([self, ...call.args]);
}

export const resultClass = once((): ClassValue =>
  nativeClass("airflow.sdk.XComArg", Instance, {
    bases: [dependencyClass()],
    methods: {
      __init__(self, call) {
        const task = taskOf(call.arg(0, "operator"));
        if (task) nodes.set(self, task);
        return null;
      },
      __getitem__: (self) => self,
      __str__: (self) => `{{ task_instance.xcom_pull(task_ids='${taskOf(self)?.id}') }}`,
      map: (self) => self,
      zip: joined,
      concat: joined,
    },
    properties: { operator: (self, call) => taskOf(self)?.value ?? call.runtime.unknown("its task is not known") },
  }),
);

function classNames(cls: ClassValue): string[] {
  return cls.mro.map((each) => each.name);
}

/** `Operator.partial(...)`, waiting for `expand`. */
class PartialOperator extends NativeObject {
  readonly cls = partialClass();

  constructor(
    readonly operator: ClassValue,
    readonly origin: Origin,
  ) {
    super();
  }
}

function expand({ operator, origin }: PartialOperator, call: Call): Value {
  const mapped = originOf(call, "expand", ["kwargs"]);
  const value = new Instance(operator, undefined);
  addTask(call.runtime, value, {
    origin: { ...origin, arguments: new Map([...origin.arguments, ...mapped.arguments]) },
    classes: classNames(operator),
    placedAt: call.span,
    mappedAt: call.span,
  });
  return value;
}

const partialClass = once((): ClassValue =>
  nativeClass("airflow.sdk.OperatorPartial", PartialOperator, { methods: { expand, expand_kwargs: expand } }),
);

function relatives(side: "upstream" | "downstream", form: "list" | "ids"): (self: Instance) => Value {
  return (self) => {
    const tasks = [...(taskOf(self)?.[side] ?? [])];
    return form === "list" ? new PyList(tasks.map((task) => task.value)) : new PySet(tasks.map((task) => task.id));
  };
}

function adding(side: "inlets" | "outlets", returnsSelf: boolean): (self: Instance, call: Call) => Value {
  return (self, call) => {
    const before = call.runtime.getAttribute(self, side) ?? new PyList([]);
    call.runtime.setAttribute(self, side, new PyList([...members(before), ...members(call.arg(0, side))]));
    return returnsSelf ? self : null;
  };
}

const baseOperatorClass = once((): ClassValue =>
  nativeClass("airflow.sdk.BaseOperator", Instance, {
    bases: [dependencyClass()],
    methods: {
      __init__(self, call) {
        const origin = constructionOf(self, call, self.cls.name);
        const task = addTask(call.runtime, self, { origin, classes: classNames(self.cls), placedAt: origin.call });
        // A subclass may keep an argument for itself.
        for (const value of self.call?.kwargs.values() ?? [])
          readResults(call.runtime, task, { value, span: call.span });
        return null;
      },
      add_inlets: adding("inlets", false),
      add_outlets: adding("outlets", false),
      __lt__: adding("inlets", true),
      __gt__: adding("outlets", true),
      __getattr__(self, call) {
        const name = call.text(0);
        const passed = taskOf(self)?.origin.arguments.get(name);
        if (!passed && (name === "outlets" || name === "inlets")) {
          const empty = new PyList([]);
          self.attributes.set(name, empty);
          return empty;
        }
        return passed ? passed.value : call.runtime.unknown(`${self.cls.name}.${name} is not modelled`);
      },
    },
    properties: {
      dag: (self, call) => taskOf(self)?.dag?.value ?? call.runtime.unknown("the task has no DAG yet"),
      output: (self) => resultOf(taskOf(self)),
      upstream_list: relatives("upstream", "list"),
      downstream_list: relatives("downstream", "list"),
      upstream_task_ids: relatives("upstream", "ids"),
      downstream_task_ids: relatives("downstream", "ids"),
    },
    classMethods: { partial: (cls, call) => new PartialOperator(cls, originOf(call, cls.name)) },
  }),
);

const operatorClasses = new Map<string, ClassValue>();

/** An operator of Airflow's or of a provider's, of which only the name is known. */
export function operatorClass(name: string): ClassValue {
  if (name === "BaseOperator") return baseOperatorClass();
  const isSensor = /Sensor(Async)?$/.test(name);
  return getOrCreate(operatorClasses, name, () =>
    nativeClass(`airflow.operators.${name}`, Instance, {
      bases: [isSensor ? operatorClass("BaseSensorOperator") : baseOperatorClass()],
    }),
  );
}
