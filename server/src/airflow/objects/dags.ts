/** `DAG` and `TaskGroup`. */
import { Call } from "../../python/call";
import { PyDict, PyList } from "../../python/containers";
import { nativeClass, once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, type FunctionValue, Instance, Unknown, type Value } from "../../python/values";
import type { Origin } from "../model";
import { constructionOf, entriesOf, given, idText } from "../origin";
import { dependencyClass } from "./edges";
import {
  adopt,
  contextOf,
  DagDraft,
  dags,
  freshId,
  type GroupDraft,
  link,
  members,
  nodeOf,
  nodes,
  noteSuffix,
  placeOf,
  taskOf,
} from "./graph";

export function makeDag(runtime: Runtime, value: Instance, id: Value, origin: Origin, fn?: FunctionValue): DagDraft {
  const dag = new DagDraft(value, idText(id), origin, runtime, fn);
  if (id instanceof Unknown) dag.doubt(id);
  dags.set(value, dag);
  value.attributes.set("dag_id", id);
  runtime.record(dag);
  return dag;
}

/** Runs `work` as the body of `with item:`. */
export function within<T extends DagDraft | GroupDraft, Result>(stack: T[], item: T, work: () => Result): Result {
  stack.push(item);
  try {
    return work();
  } finally {
    stack.pop();
  }
}

function draftOf(self: Instance, call: Call): DagDraft {
  const dag = dags.get(self);
  if (!dag) throw call.runtime.unknown("the DAG was not initialised");
  return dag;
}

function taskNamed(self: Instance, call: Call, id: string): Value {
  return draftOf(self, call).tasks.get(id)?.value ?? call.runtime.unknown(`no task ${id} was found`);
}

function addTasks(self: Instance, call: Call): Value {
  const dag = draftOf(self, call);
  for (const member of members(call.arg(0))) {
    const task = taskOf(member);
    if (task) adopt(call.runtime, dag, task);
  }
  return null;
}

function ends(side: "upstream" | "downstream"): (self: Instance, call: Call) => Value {
  return (self, call) => {
    const tasks = [...draftOf(self, call).tasks.values()];
    return new PyList(tasks.filter((task) => task[side].size === 0).map((task) => task.value));
  };
}

export const dagClass = once((): ClassValue =>
  nativeClass("airflow.sdk.DAG", Instance, {
    methods: {
      __init__(self, call) {
        makeDag(
          call.runtime,
          self,
          call.arg(0, "dag_id"),
          constructionOf(self, call, "DAG", ["dag_id", "description"]),
        );
        return null;
      },
      __enter__(self, call) {
        const dag = draftOf(self, call);
        dag.entered = true;
        contextOf(call.runtime).dags.push(dag);
        return self;
      },
      __exit__(_self, call) {
        contextOf(call.runtime).dags.pop();
        return null;
      },
      __getattr__(self, call) {
        const name = call.text(0);
        const dag = draftOf(self, call);
        const passed = dag.origin.arguments.get(name);
        if (passed) return passed.value;
        return call.runtime.unknown(`DAG.${name} is not modelled`);
      },
      task(self, call) {
        const decorator = call.runtime.getAttribute(call.runtime.importModule("airflow.sdk"), "task");
        const kwargs = new Map([...call.kwargs, ["dag", self]]);
        return call.runtime.invoke(
          decorator,
          new Call(call.runtime, call.span, call.args, kwargs, call.argSpans, call.kwargSpans),
        );
      },
      set_dependency(self, call) {
        link(
          call.runtime,
          taskNamed(self, call, call.text(0, "upstream_task_id")),
          taskNamed(self, call, call.text(1, "downstream_task_id")),
        );
        return null;
      },
      add_task: addTasks,
      add_tasks: addTasks,
      get_task: (self, call) => taskNamed(self, call, call.text(0, "task_id")),
    },
    properties: {
      tasks: (self, call) => new PyList(Array.from(draftOf(self, call).tasks.values(), (task) => task.value)),
      roots: ends("upstream"),
      leaves: ends("downstream"),
      task_ids: (self, call) => new PyList([...draftOf(self, call).tasks.keys()]),
      task_dict: (self, call) => new PyDict(Array.from(draftOf(self, call).tasks, ([id, task]) => [id, task.value])),
    },
  }),
);

export function makeGroup(runtime: Runtime, value: Instance, name: Value, origin: Origin, mappedAt?: Span): GroupDraft {
  const [dag, parent] = placeOf(runtime, origin, "parent_group");
  const id = freshId(dag, (parent?.prefix ?? "") + idText(name));
  const group: GroupDraft = {
    kind: "group",
    dag,
    parent,
    prefix: given(origin, "prefix_group_id")?.value === false ? "" : `${id}.`,
    defaults: new Map([...((parent ?? dag)?.defaults ?? []), ...entriesOf(given(origin, "default_args"))]),
    mappedAt: mappedAt ?? parent?.mappedAt,
    tasks: new Set(),
  };
  if (dag) {
    dag.groupIds.add(id);
    noteSuffix(dag, id);
    if (name instanceof Unknown) dag.doubt(name);
  }
  nodes.set(value, group);
  value.attributes.set("group_id", name instanceof Unknown ? name : id);
  return group;
}

export const groupClass = once((): ClassValue =>
  nativeClass("airflow.sdk.TaskGroup", Instance, {
    bases: [dependencyClass()],
    methods: {
      __init__(self, call) {
        const origin = constructionOf(self, call, "TaskGroup", ["group_id"]);
        makeGroup(call.runtime, self, call.arg(0, "group_id"), origin);
        return null;
      },
      __enter__(self, call) {
        const group = nodeOf(self);
        if (group?.kind === "group") contextOf(call.runtime).groups.push(group);
        return self;
      },
      __exit__(_self, call) {
        contextOf(call.runtime).groups.pop();
        return null;
      },
      iter_tasks(self) {
        const group = nodeOf(self);
        return new PyList(group?.kind === "group" ? Array.from(group.tasks, (task) => task.value) : []);
      },
      __getattr__: (_self, call) => call.runtime.unknown(`TaskGroup.${call.text(0)} is not modelled`),
    },
  }),
);
