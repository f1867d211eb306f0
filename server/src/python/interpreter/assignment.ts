/** Binding, updating and deleting targets. */
import { PyList } from "../containers";
import { pyError } from "../errors";
import type { AugAssign, Expression } from "../syntax/ast";
import type { Span } from "../syntax/span";
import { Unknown, type Value } from "../values";
import { deleteAttribute, getAttribute, setAttribute } from "./attributes";
import { merge } from "./branches";
import { evaluate } from "./expressions";
import type { Frame } from "./frame";
import { deleteItem, getItem, setItem } from "./items";
import { drain } from "./iteration";
import { inPlace } from "./operators";
import type { Run } from "./run";

/** `source` is where the value was written. */
export function assign(frame: Frame, target: Expression, value: Value, source?: Span): void {
  if (target.kind === "Name") return frame.scope.assign(target.id, value);
  const { run } = frame;
  if (target.kind === "Tuple" || target.kind === "List") return unpack(frame, target, target.elts, value);
  if (target.kind !== "Attribute" && target.kind !== "Subscript") return;
  const owner = evaluate(frame, target.value);
  const key = target.kind === "Subscript" ? evaluate(frame, target.slice) : null;
  run.span = target;
  try {
    if (target.kind === "Attribute") setAttribute(run, owner, target.attr, value);
    else setItem(run, owner, key, value, source);
  } catch (thrown) {
    run.recover(thrown, target);
  }
}

function unpack(frame: Frame, span: Span, targets: readonly Expression[], value: Value): void {
  const { run } = frame;
  const star = targets.findIndex((target) => target.kind === "Starred");
  let values: Value[];
  try {
    values = spread(run, value, targets.length, star);
  } catch (thrown) {
    const unknown = run.recover(thrown, span);
    values = targets.map(() => unknown.derive());
  }
  targets.forEach((target, index) => {
    assign(frame, target.kind === "Starred" ? target.value : target, values[index] ?? null);
  });
}

/** One value for each of `count` targets, of which the one at `star` takes what is left over. */
function spread(run: Run, value: Value, count: number, star: number): Value[] {
  if (value instanceof Unknown) {
    const options = value.alternatives?.map((each) => run.attempt(() => spread(run, each, count, star)));
    const fitting = options?.filter((each) => Array.isArray(each)) ?? [];
    if (fitting.length === 0) throw value;
    return Array.from({ length: count }, (_, index) =>
      merge(
        fitting.map((each) => each[index] ?? null),
        value,
      ),
    );
  }
  const { items, doubt } = drain(run, value);
  if (doubt) throw doubt;
  const needed = star < 0 ? count : count - 1;
  if (items.length < needed) {
    const expected = star < 0 ? needed : `at least ${needed}`;
    throw pyError("ValueError", `not enough values to unpack (expected ${expected}, got ${items.length})`);
  }
  if (star >= 0) items.splice(star, 0, new PyList(items.splice(star, items.length - needed)));
  else if (items.length > count) throw pyError("ValueError", `too many values to unpack (expected ${count})`);
  return items;
}

export function augment(frame: Frame, statement: AugAssign): void {
  const { run } = frame;
  const { target } = statement;
  const updated = (current: Value): Value => {
    const operand = evaluate(frame, statement.value);
    run.span = statement;
    try {
      return inPlace(run, statement.op, current, operand);
    } catch (thrown) {
      return run.recover(thrown, statement);
    }
  };
  if (target.kind === "Name") return frame.scope.assign(target.id, updated(evaluate(frame, target)));
  if (target.kind !== "Attribute" && target.kind !== "Subscript") return;
  const owner = evaluate(frame, target.value);
  const key = target.kind === "Subscript" ? evaluate(frame, target.slice) : null;
  try {
    if (target.kind === "Subscript") setItem(run, owner, key, updated(getItem(run, owner, key)));
    else setAttribute(run, owner, target.attr, updated(getAttribute(run, owner, target.attr)));
  } catch (thrown) {
    run.recover(thrown, target);
  }
}

export function remove(frame: Frame, target: Expression): void {
  const { run, scope } = frame;
  try {
    if (target.kind === "Tuple" || target.kind === "List") for (const each of target.elts) remove(frame, each);
    else if (target.kind === "Attribute") deleteAttribute(run, evaluate(frame, target.value), target.attr);
    else if (target.kind === "Subscript") deleteItem(run, evaluate(frame, target.value), evaluate(frame, target.slice));
    // A name that is deleted only under an unknown condition may still be there.
    else if (target.kind === "Name" && !run.doubtSince(scope.serial) && !scope.delete(target.id)) {
      throw pyError("NameError", `name '${target.id}' is not defined`);
    }
  } catch (thrown) {
    run.recover(thrown, target);
  }
}
