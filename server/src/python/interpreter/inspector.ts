/** Evaluates annotations and other expressions on demand, leaving no problems behind. */
import { PyError } from "../errors";
import { heap, runningAs } from "../heap";
import type { Loader } from "../loading/loader";
import { Tracked } from "../loading/tracked";
import type { Inspector, Scope } from "../scope";
import type { Expression } from "../syntax/ast";
import { parseExpression } from "../syntax/sourceFile";
import type { Span } from "../syntax/span";
import { GenericAlias, libraryName, Unknown, type Value } from "../values";
import { evaluate } from "./expressions";
import { Frame } from "./frame";
import { describeError, Run } from "./run";
import { reportFailure } from "./topLevel";

/** A recursive alias names itself in a string, so strings are followed only this far. */
const FORWARD_REFERENCE_DEPTH = 3;

export function inspectorFor(loader: Loader): Inspector {
  function inspect(scope: Scope, span: Span, work: (frame: Frame) => Value): Value {
    const { running } = heap;
    if (running instanceof Run && running.loader === loader) return work(new Frame(running, scope));
    const run = new Run(loader, new Tracked(scope, loader.edition, false), span);
    return runningAs(run, () => {
      try {
        return work(new Frame(run, scope));
      } catch (thrown) {
        return reportFailure(run, thrown);
      }
    });
  }
  return {
    evaluate: (scope, expression) => inspect(scope, expression, (frame) => quietly(frame, expression, expression)),
    annotation: (scope, expression) =>
      inspect(scope, expression, (frame) =>
        resolveStrings(frame, quietly(frame, expression, expression), expression, 0),
      ),
    starImported(module, name) {
      for (const { symbol } of module.starImports.toReversed()) {
        const member = symbol === undefined ? undefined : loader.parts.libraries.member(symbol, name);
        if (member !== undefined) return member;
      }
      return undefined;
    },
  };
}

function quietly(frame: Frame, expression: Expression, span: Span): Value {
  const { run } = frame;
  const before = run.span;
  const value = run.attempt(() => evaluate(frame, expression));
  run.span = before;
  return value instanceof PyError ? new Unknown(describeError(value), span) : value;
}

function resolveStrings(frame: Frame, value: Value, span: Span, depth: number): Value {
  if (typeof value === "string") {
    const parsed = depth < FORWARD_REFERENCE_DEPTH ? parseExpression(value) : null;
    if (!parsed) return new Unknown(`the annotation ${JSON.stringify(value)} is not a type`, span);
    const named = quietly(frame, parsed, span);
    return named instanceof Unknown
      ? new Unknown(named.reason, span, named)
      : resolveStrings(frame, named, span, depth + 1);
  }
  if (!(value instanceof GenericAlias)) return value;
  const origin = libraryName(value.origin);
  if (origin === "typing.Literal") return value;
  const isType = (index: number): boolean => origin !== "typing.Annotated" || index === 0;
  const args = value.args.map((arg, index) => (isType(index) ? resolveStrings(frame, arg, span, depth) : arg));
  return new GenericAlias(value.origin, args);
}
