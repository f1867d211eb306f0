/** List, tuple, set and dict displays, and comprehensions. */
import { updateDict } from "../builtins/dict";
import { PyDict, PyIterator, PyList, PySet, PyTuple } from "../containers";
import type {
  Comprehension,
  Dict,
  DictComp,
  Expression,
  GeneratorExp,
  List,
  ListComp,
  SetComp,
  SetDisplay,
  Tuple,
} from "../syntax/ast";
import type { Span } from "../syntax/span";
import { Unknown, type Value } from "../values";
import { assign } from "./assignment";
import { Completion } from "./branches";
import { all } from "./comparisons";
import { evaluate, test } from "./expressions";
import { Frame } from "./frame";
import { drain, iterate } from "./iteration";
import { nothing } from "./statements";

export interface Spread {
  readonly items: Value[];
  readonly spans: readonly (Span | undefined)[];
  readonly doubt: Unknown | undefined;
}

/** Evaluates a display's items or a call's positional arguments, starred ones included. */
export function evaluateItems(frame: Frame, nodes: readonly Expression[]): Spread {
  const items: Value[] = [];
  let spans: (Span | undefined)[] | undefined;
  let doubt: Unknown | undefined;
  for (const node of nodes) {
    if (node.kind !== "Starred") {
      items.push(evaluate(frame, node));
      spans?.push(node);
      continue;
    }
    spans ??= nodes.slice(0, items.length);
    const inner = drainExpression(frame, node.value);
    frame.run.checkSize(items.length + inner.items.length);
    doubt ??= inner.doubt;
    for (const [index, item] of inner.items.entries()) {
      items.push(item);
      spans.push(inner.spans?.[index] ?? node);
    }
  }
  return { items, spans: spans ?? nodes, doubt };
}

function drainExpression(frame: Frame, node: Expression): PyList {
  const { run } = frame;
  const value = evaluate(frame, node);
  try {
    return drain(run, value);
  } catch (thrown) {
    return drain(run, run.recover(thrown, node));
  }
}

export function evaluateSequence(frame: Frame, node: List | Tuple | SetDisplay): Value {
  const { items, spans, doubt } = evaluateItems(frame, node.elts);
  if (node.kind === "Set") return new PySet(items).doubting(doubt);
  const sequence = node.kind === "List" ? new PyList(items) : new PyTuple(items);
  sequence.spans = spans;
  sequence.doubt = doubt;
  return sequence;
}

export function evaluateDict(frame: Frame, node: Dict): PyDict {
  const dict = new PyDict();
  node.values.forEach((valueNode, index) => {
    const key = node.keys[index];
    if (key) return dict.set(evaluate(frame, key), evaluate(frame, valueNode), valueNode);
    const more = evaluate(frame, valueNode);
    try {
      updateDict(frame.run, dict, more);
    } catch (thrown) {
      dict.doubting(frame.run.recover(thrown, valueNode));
    }
  });
  return dict;
}

export function evaluateComprehension(outer: Frame, node: ListComp | SetComp | DictComp | GeneratorExp): Value {
  const frame = new Frame(outer.run, outer.scope.child("comprehension"));
  if (node.kind === "DictComp") {
    const pair = (): Value => new PyTuple([evaluate(frame, node.key), evaluate(frame, node.value)]);
    const { items, doubt } = drain(frame.run, comprehend(outer, frame, node.generators, pair));
    const dict = new PyDict().doubting(doubt);
    for (const item of items)
      if (item instanceof PyTuple) dict.set(item.items[0] ?? null, item.items[1] ?? null, node.value);
    return dict;
  }
  const iterator = comprehend(outer, frame, node.generators, () => evaluate(frame, node.elt));
  if (node.kind === "GeneratorExp") return iterator;
  const list = drain(frame.run, iterator);
  return node.kind === "ListComp" ? list : new PySet(list.items).doubting(list.doubt);
}

interface Loop {
  readonly clause: Comprehension;
  readonly iterator: PyIterator;
  /** The unknown filter or collection that the current item of this loop, or of an outer one, came through. */
  doubt: Unknown | undefined;
}

/** An item that passes an unknown filter is kept, and makes the result doubtful. */
function comprehend(outer: Frame, frame: Frame, clauses: readonly Comprehension[], element: () => Value): PyIterator {
  const { run } = frame;
  const loops: Loop[] = [];
  const open = (clause: Comprehension, where: Frame): void => {
    loops.push({ clause, iterator: iterate(run, evaluate(where, clause.iter)), doubt: undefined });
  };
  const next = (): Value | undefined => {
    for (let loop = loops.at(-1); loop; loop = loops.at(-1)) {
      const { clause, iterator } = loop;
      const item = iterator.next();
      result.doubt ??= iterator.doubt;
      if (item === undefined) {
        loops.pop();
        continue;
      }
      run.spend(1);
      assign(frame, clause.target, item);
      const passes = clause.ifs.length === 0 || all(clause.ifs, (filter) => test(frame, filter));
      if (passes === false) continue;
      loop.doubt = passes instanceof Unknown ? passes : (iterator.doubt ?? loops.at(-2)?.doubt);
      result.doubt ??= loop.doubt;
      const inner = clauses[loops.length];
      if (inner) open(inner, frame);
      else {
        const value = loop.doubt ? uncertainly(frame, clause, loop.doubt, element) : element();
        if (value !== undefined) return value;
      }
    }
    return undefined;
  };
  const result: PyIterator = new PyIterator(next);
  if (clauses[0]) open(clauses[0], outer);
  return result;
}

/** Undefined if it raises. */
function uncertainly({ run }: Frame, span: Span, unknown: Unknown, element: () => Value): Value | undefined {
  let value: Value | undefined;
  const compute = (): Completion => {
    value = element();
    return Completion.Normal;
  };
  run.branches.fork({ span, unknown, holds: true }, compute, nothing, true);
  return value;
}
