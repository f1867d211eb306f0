/** The operators and functions that order tasks. */
import type { Call } from "../../python/call";
import { PyList, Sequence } from "../../python/containers";
import { nativeClass, once } from "../../python/library";
import { type ClassValue, Instance, type Value } from "../../python/values";
import { leavesOfNode, link, members, nodeOf, nodes, rootsOfNode, type TaskDraft, taskOf } from "./graph";

type Method = (self: Instance, call: Call) => Value;

function ordering(selfIsFirst: boolean, returns: "self" | "other" | "nothing"): Method {
  return (self, call) => {
    const other = call.arg(0, "task_or_task_list");
    if (selfIsFirst) link(call.runtime, self, other);
    else link(call.runtime, other, self);
    return { self, other, nothing: null }[returns];
  };
}

function ends(find: typeof rootsOfNode): Method {
  return (self) => {
    const node = nodeOf(self);
    return new PyList(node ? find(node).map((task) => task.value) : []);
  };
}

function markRole(call: Call, value: Value, role: TaskDraft["role"]): void {
  for (const member of members(value)) {
    const task = taskOf(member);
    if (task) task.role = role;
    task?.dag?.doubt(call.runtime.conditions.at(-1)?.unknown);
  }
}

/** The base of operators, results, groups and labels. */
export const dependencyClass = once((): ClassValue =>
  nativeClass("airflow.sdk.DependencyMixin", Instance, {
    methods: {
      __rshift__: ordering(true, "other"),
      __lshift__: ordering(false, "other"),
      __rrshift__: ordering(false, "self"),
      __rlshift__: ordering(true, "self"),
      set_downstream: ordering(true, "nothing"),
      set_upstream: ordering(false, "nothing"),
      as_setup(self, call) {
        markRole(call, self, "setup");
        return self;
      },
      as_teardown(self, call) {
        const setups = call.kwargs.get("setups") ?? new PyList([]);
        markRole(call, self, "teardown");
        markRole(call, setups, "setup");
        link(call.runtime, setups, self);
        return self;
      },
      __enter__(self, call) {
        taskOf(self)?.dag?.doubt(call.runtime.unknown("the edges of a setup and teardown block are not modelled"));
        return self;
      },
      __exit__: () => null,
    },
    properties: { roots: ends(rootsOfNode), leaves: ends(leavesOfNode) },
  }),
);

export function label(call: Call): Value {
  const value = new Instance(dependencyClass(), call);
  nodes.set(value, { kind: "label", before: [], after: [] });
  return value;
}

function neighbours(call: Call): [Value, Value][] {
  const values = call.doubt ? [...call.args, call.doubt] : call.args;
  return values.slice(1).map((value, index) => [values[index] ?? null, value]);
}

/** Two neighbouring lists are joined pair by pair. */
export function chain(call: Call): Value {
  for (const [before, after] of neighbours(call)) {
    if (before instanceof Sequence && after instanceof Sequence && !before.doubt && !after.doubt) {
      before.items.forEach((item, index) => link(call.runtime, item, after.items[index] ?? null));
    } else {
      link(call.runtime, before, after);
    }
  }
  return null;
}

export function chainLinear(call: Call): Value {
  for (const [before, after] of neighbours(call)) link(call.runtime, before, after);
  return null;
}

export function crossDownstream(call: Call): Value {
  link(call.runtime, call.arg(0, "from_tasks"), call.arg(1, "to_tasks"));
  return null;
}
