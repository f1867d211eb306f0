/** Evaluates expressions. */
import { convert, formatValue } from "../builtins/format";
import { ellipsis, PySlice } from "../builtins/objects";
import { concatenate } from "../builtins/text";
import { PyIterator } from "../containers";
import { pyError } from "../errors";
import type { Scope } from "../scope";
import type { BoolOp, Compare, Constant, Expression, FormattedValue, IfExp, Name, YieldFrom } from "../syntax/ast";
import { Bytes, Float, Unknown, type Value } from "../values";
import { getAttribute } from "./attributes";
import { merge } from "./branches";
import { evaluateCall } from "./calls";
import { all, any, compare, not, truth, type Truth } from "./comparisons";
import { evaluateComprehension, evaluateDict, evaluateSequence } from "./displays";
import type { Frame } from "./frame";
import { defineFunction } from "./functions";
import { Generator } from "./generators";
import { starImported } from "./imports";
import { getItem } from "./items";
import { drain } from "./iteration";
import { binary, unary } from "./operators";
import { yieldDoubt } from "./statements";

export function evaluate(frame: Frame, node: Expression): Value {
  if (node.kind === "Constant") return constant(frame, node);
  try {
    return node.kind === "Name" ? lookup(frame, node) : evaluateCompound(frame, node);
  } catch (thrown) {
    return frame.run.recover(thrown, node);
  }
}

/** Evaluates a condition. `unknown and False` is false, though its value is unknown. */
export function test(frame: Frame, node: Expression): Truth {
  if (node.kind === "UnaryOp" && node.op === "not") return not(test(frame, node.operand));
  const { run } = frame;
  if (node.kind === "BoolOp") {
    let doubt: Unknown | undefined;
    return (node.op === "and" ? all : any)(node.values, (operand) => {
      // An operand after an unknown one may be guarded by it, so its errors mean nothing.
      const result = doubt ? run.attempt(() => test(frame, operand)) : test(frame, operand);
      if (result instanceof Unknown) doubt = result;
      return typeof result === "boolean" ? result : (doubt ?? false);
    });
  }
  const value = evaluate(frame, node);
  let result: Truth;
  try {
    result = truth(run, value);
  } catch (thrown) {
    result = run.recover(thrown, node);
  }
  if (result instanceof Unknown) run.loader.environment.exploration?.noteChoice(result);
  return result;
}

function constant({ run }: Frame, node: Constant): Value {
  switch (node.type) {
    case "float":
      return new Float(node.value);
    case "bytes":
      return new Bytes(node.value);
    case "Ellipsis":
      return ellipsis();
    case "complex":
      return run.unknown("complex numbers are not modelled");
    default:
      return node.value;
  }
}

function lookup({ run, scope }: Frame, node: Name): Value {
  const { id } = node;
  let value = scope.lookup(id);
  if (value !== undefined) return value;
  if (scope.locals?.has(id)) {
    throw pyError("UnboundLocalError", `cannot access local variable '${id}' where it is not associated with a value`);
  }
  run.span = node;
  value = run.loader.parts.libraries.member("builtins", id);
  if (value === undefined) value = starImported(run, scope.module, id);
  if (value === undefined) throw pyError("NameError", `name '${id}' is not defined`);
  return value;
}

function evaluateCompound(frame: Frame, node: Exclude<Expression, Constant | Name>): Value {
  const { run } = frame;
  switch (node.kind) {
    case "Call":
      return evaluateCall(frame, node);
    case "Attribute": {
      const target = evaluate(frame, node.value);
      run.span = node;
      return getAttribute(run, target, node.attr);
    }
    case "Subscript": {
      const target = evaluate(frame, node.value);
      const key = evaluate(frame, node.slice);
      run.span = node;
      return getItem(run, target, key);
    }
    case "BinOp": {
      const left = evaluate(frame, node.left);
      const right = evaluate(frame, node.right);
      run.span = node;
      return binary(run, node.op, left, right);
    }
    case "UnaryOp": {
      const operand = evaluate(frame, node.operand);
      run.span = node;
      return node.op === "not" ? not(truth(run, operand)) : unary(run, node.op, operand);
    }
    case "JoinedStr":
      return concatenate(
        run,
        node.values.map((part) => (part.kind === "Constant" ? part.value : interpolate(frame, part))),
      );
    case "FormattedValue":
      return interpolate(frame, node);
    case "List":
    case "Tuple":
    case "Set":
      return evaluateSequence(frame, node);
    case "Dict":
      return evaluateDict(frame, node);
    case "ListComp":
    case "SetComp":
    case "DictComp":
    case "GeneratorExp":
      return evaluateComprehension(frame, node);
    case "BoolOp":
      return shortCircuit(frame, node, 0);
    case "Compare":
      return evaluateComparison(frame, node);
    case "IfExp":
      return evaluateConditional(frame, node);
    case "Lambda":
      return defineFunction(frame, node);
    case "NamedExpr": {
      const value = evaluate(frame, node.value);
      outsideComprehensions(frame.scope).assign(node.target.id, value);
      return value;
    }
    case "Slice": {
      const bound = (part: Expression | null): Value => (part ? evaluate(frame, part) : null);
      return new PySlice(bound(node.lower), bound(node.upper), bound(node.step));
    }
    case "Yield": {
      const value = node.value ? evaluate(frame, node.value) : null;
      frame.generator?.yielded.push(PyIterator.over([value]).doubting(yieldDoubt(frame)));
      return null;
    }
    case "YieldFrom":
      return yieldFrom(frame, node);
    case "Starred":
      return evaluate(frame, node.value);
    case "Await":
      return new Unknown("asynchronous code is not evaluated", node);
    case "TemplateStr":
      return new Unknown("template strings are not modelled", node);
  }
}

function interpolate(frame: Frame, node: FormattedValue): string | Unknown {
  const { run } = frame;
  const value = evaluate(frame, node.value);
  const spec = node.formatSpec ? evaluate(frame, node.formatSpec) : "";
  run.span = node;
  return formatValue(run, convert(run, value, node.conversion), run.text(spec));
}

function shortCircuit(frame: Frame, node: BoolOp, index: number): Value {
  const operand = node.values[index];
  if (!operand) return null;
  const value = evaluate(frame, operand);
  const { run } = frame;
  if (value instanceof Unknown && (node.op === "and" || operand.kind === "Compare")) {
    // `getenv("A") or "x"` only supplies a default, which is no choice between definitions.
    run.loader.environment.exploration?.noteChoice(value);
  }
  if (index === node.values.length - 1) return value;
  const goesOn = node.op === "and";
  const holds = truth(run, value);
  const rest = (): Value => shortCircuit(frame, node, index + 1);
  if (typeof holds === "boolean") return holds === goesOn ? rest() : value;
  const stopping =
    value instanceof Unknown ? value.alternatives?.filter((each) => truth(run, each) !== goesOn) : undefined;
  const stop = (): Value => (stopping ? merge(stopping, holds) : value);
  return run.branches.choose({ span: operand, unknown: holds, holds: goesOn }, rest, stop);
}

function evaluateComparison(frame: Frame, node: Compare): Value {
  const { run } = frame;
  let left = evaluate(frame, node.left);
  let result: Value = true;
  let doubt: Unknown | undefined;
  for (const [index, comparator] of node.comparators.entries()) {
    const right = evaluate(frame, comparator);
    run.span = node;
    result = compare(run, node.ops[index] ?? "==", left, right);
    if (result === false) return false;
    if (result instanceof Unknown) doubt = result;
    left = right;
  }
  return doubt ?? result;
}

function evaluateConditional(frame: Frame, node: IfExp): Value {
  const holds = test(frame, node.test);
  if (typeof holds === "boolean") return evaluate(frame, holds ? node.body : node.orelse);
  return frame.run.branches.choose(
    { span: node.test, unknown: holds, holds: true },
    () => evaluate(frame, node.body),
    () => evaluate(frame, node.orelse),
  );
}

function yieldFrom(frame: Frame, node: YieldFrom): Value {
  const source = evaluate(frame, node.value);
  const { items, doubt } = drain(frame.run, source);
  frame.generator?.yielded.push(PyIterator.over(items).doubting(doubt ?? yieldDoubt(frame)));
  if (source instanceof Unknown) return source.derive();
  return source instanceof Generator ? source.result : null;
}

function outsideComprehensions(scope: Scope): Scope {
  return scope.kind === "comprehension" && scope.parent ? outsideComprehensions(scope.parent) : scope;
}
