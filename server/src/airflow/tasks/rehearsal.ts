/** Asks the evaluator what a hand-written sensor answers, given made-up asset events. */
import type { Call } from "../../python/call";
import { PyDict, PyList } from "../../python/containers";
import { pyError } from "../../python/errors";
import { nativeClass, once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { DateTime } from "../../python/stdlib/dates/values";
import { parseExpression } from "../../python/syntax/sourceFile";
import {
  type ClassValue,
  FunctionValue,
  Instance,
  NativeFunction,
  NativeObject,
  Unknown,
  type Value,
} from "../../python/values";
import { parseIso } from "../../zones";
import type { AirflowDag, AirflowTask, AssetTarget } from "../model";
import { targetOf } from "../read/assets";
import { taskCode } from "./code";

/** A scheduled run, and the history that it finds. */
export interface Scene {
  readonly tick: number;
  /** Also the start of the data interval. Undefined for a run that has none. */
  readonly logicalDate: number | undefined;
  /** The instants of an asset's events, oldest first. */
  eventsOf(target: AssetTarget): readonly number[];
}

/** Undefined when the answer depends on anything else, or the sensor raises. */
export function passesIn(scene: Scene, dag: AirflowDag, task: AirflowTask): boolean | undefined {
  const { fn } = task;
  const expression = parseExpression("rehearse()");
  if (!fn || !expression || task.wrappers.length > 0) return undefined;
  taskCode(task); // Notes the files on which the answer depends.
  const rehearse = new NativeFunction("rehearse", ({ runtime }) =>
    verdictOf(runtime, callWith(runtime, fn, task, contextOf(runtime, scene, dag, task))),
  );
  const answer = fn.scope.with(new Map([["rehearse", rehearse]])).evaluate(expression);
  return typeof answer === "boolean" ? answer : undefined;
}

function callWith(runtime: Runtime, fn: FunctionValue, task: AirflowTask, context: Map<string, Value>): Value {
  const { params } = fn.node;
  const takesAll = params.some(({ category }) => category === "varKeyword");
  const keywords = new Map([...context].filter(([name]) => takesAll || params.some((each) => each.name === name)));
  for (const [name, { value }] of task.passed) keywords.set(name, value);
  const whole = new PyDict();
  for (const [name, value] of context) runtime.setItem(whole, name, value);
  const current = new Map([["get_current_context", new NativeFunction("get_current_context", () => whole)]]);
  return runtime.call(new FunctionValue(fn.node, fn.scope.with(current), fn.defaults), [], keywords);
}

function verdictOf(runtime: Runtime, result: Value): Value {
  const made = result instanceof Unknown ? result.origin : undefined;
  const isWrapped = made?.callee.symbol?.endsWith(".PokeReturnValue");
  return runtime.truth(made && isWrapped ? made.call.arg(0, "is_done") : result);
}

function contextOf(runtime: Runtime, scene: Scene, dag: AirflowDag, task: AirflowTask): Map<string, Value> {
  const { tick, logicalDate } = scene;
  const date = (at: number): Value => (logicalDate === undefined ? null : moment(runtime, at));
  const dates = {
    logical_date: date(logicalDate ?? tick),
    data_interval_start: date(logicalDate ?? tick),
    data_interval_end: date(tick),
  };
  const eventsOf = (call: Call): Value => {
    const key = call.arg(0);
    const target =
      typeof key === "number" ? task.inlets[key]?.target : targetOf({ value: key, span: call.span }, dag.release);
    if (!target || target.kind === "unknown") throw runtime.unknown("the asset is not known");
    return new Events(scene.eventsOf(target));
  };
  const accessors = nativeClass("airflow.sdk.InletEventsAccessors", Instance, {
    methods: { __getitem__: (_, call) => eventsOf(call) },
  });
  return new Map([
    ...(logicalDate === undefined ? [] : Object.entries(dates)),
    ["dag_run", record({ ...dates, run_after: moment(runtime, tick), run_type: "scheduled" })],
    ["inlet_events", new Instance(accessors, undefined)],
  ]);
}

function moment(runtime: Runtime, at: number): Value {
  const datetime = runtime.importModule("datetime");
  const utc = runtime.getAttribute(runtime.getAttribute(datetime, "timezone"), "utc");
  const from = runtime.getAttribute(runtime.getAttribute(datetime, "datetime"), "fromtimestamp");
  return runtime.call(from, [Math.floor(at / 1000), utc]);
}

const recordClass = once(() => nativeClass("airflow.sdk.Record", Instance));

/** An object whose other attributes are unknown. */
function record(fields: Record<string, Value>): Instance {
  const made = new Instance(recordClass(), undefined);
  for (const [name, value] of Object.entries(fields)) made.attributes.set(name, value);
  return made;
}

/** Airflow's `InletEventsAccessor`, whose filters change it in place. */
class Events extends NativeObject {
  after = -Infinity;
  before = Infinity;
  isAscending = true;
  limit = Infinity;

  constructor(private readonly instants: readonly number[]) {
    super();
  }

  get cls(): ClassValue {
    return eventsClass();
  }

  list(runtime: Runtime): PyList {
    const kept = this.instants.filter((at) => at >= this.after && at <= this.before);
    const ordered = (this.isAscending ? kept : kept.toReversed()).slice(0, this.limit);
    return new PyList(ordered.map((at) => record({ timestamp: moment(runtime, at) })));
  }
}

function boundOf(call: Call, name: string): number {
  const value = call.arg(0, name);
  if (value instanceof DateTime) return value.instant;
  const parsed = parseIso(call.runtime.text(value));
  if (!parsed) throw pyError("ValueError", "not a date");
  return parsed.wall - (parsed.offset ?? 0);
}

const eventsClass = once((): ClassValue =>
  nativeClass("airflow.sdk.InletEventsAccessor", Events, {
    methods: {
      after: (self, call) => Object.assign(self, { after: boundOf(call, "after") }),
      before: (self, call) => Object.assign(self, { before: boundOf(call, "before") }),
      limit: (self, call) => Object.assign(self, { limit: call.integer(0, "limit") }),
      ascending: (self, { args, kwargs }) =>
        Object.assign(self, { isAscending: (args[0] ?? kwargs.get("ascending")) !== false }),
      __len__: (self, { runtime }) => self.list(runtime).items.length,
      __iter__: (self, { runtime }) => runtime.iterate(self.list(runtime)),
      __getitem__: (self, call) => call.runtime.getItem(self.list(call.runtime), call.arg(0)),
    },
  }),
);
