/** The `match` statement. */
import { isInstance } from "../builtins/types";
import { PyDict, PyList, Sequence } from "../containers";
import type { Match, Pattern } from "../syntax/ast";
import { ClassValue, Unknown, unwrap, type Value } from "../values";
import { Completion } from "./branches";
import { all, any, compare, equals, type Truth } from "./comparisons";
import { evaluate, test } from "./expressions";
import type { Frame } from "./frame";
import { executeBlock, executePart } from "./statements";

type Kind<Name> = Extract<Pattern, { kind: Name }>;

export function executeMatch(frame: Frame, statement: Match): Completion {
  const paused = frame.resume();
  if (paused) return executePart(frame, statement.cases[paused.step]?.body ?? [], paused.step);
  return executeCases(frame, statement, evaluate(frame, statement.subject), 0);
}

function executeCases(frame: Frame, statement: Match, subject: Value, index: number): Completion {
  const candidate = statement.cases[index];
  if (!candidate) return Completion.Normal;
  const { pattern, guard, body } = candidate;
  const rest = (): Completion => executeCases(frame, statement, subject, index + 1);
  let holds = matches(frame, pattern, subject);
  if (holds !== false && guard) holds = all([holds, test(frame, guard)], (each) => each);
  if (holds === true) return executePart(frame, body, index);
  if (holds === false) return rest();
  frame.run.loader.environment.exploration?.noteChoice(holds);
  return frame.run.branches.fork({ span: pattern, unknown: holds, holds: true }, () => executeBlock(frame, body), rest);
}

function matches(frame: Frame, pattern: Pattern, subject: Value): Truth {
  const { run, scope } = frame;
  switch (pattern.kind) {
    case "MatchValue":
      return equals(run, subject, evaluate(frame, pattern.value));
    case "MatchSingleton":
      return run.truth(compare(run, "is", subject, pattern.value));
    case "MatchOr":
      return any(pattern.patterns, (each) => matches(frame, each, subject));
    case "MatchAs":
    case "MatchStar": {
      const holds = pattern.kind === "MatchAs" && pattern.pattern ? matches(frame, pattern.pattern, subject) : true;
      if (holds !== false && pattern.name) scope.assign(pattern.name.name, subject);
      return holds;
    }
    case "MatchSequence":
      return matchesSequence(frame, pattern, unwrap(subject));
    case "MatchMapping":
      return matchesMapping(frame, pattern, unwrap(subject));
    case "MatchClass":
      return matchesClass(frame, pattern, subject);
  }
}

/** Binds the names in some patterns to an unknown, which may or may not match them. */
function matchesUnknown(frame: Frame, patterns: readonly Pattern[], unknown: Unknown): Unknown {
  for (const pattern of patterns) matches(frame, pattern, unknown.derive());
  return unknown.derive();
}

function matchesSequence(frame: Frame, { patterns }: Kind<"MatchSequence">, subject: Value): Truth {
  if (subject instanceof Unknown) return matchesUnknown(frame, patterns, subject);
  if (!(subject instanceof Sequence)) return false;
  if (subject.doubt) return matchesUnknown(frame, patterns, subject.doubt);
  const items = [...subject.items];
  const star = patterns.findIndex((each) => each.kind === "MatchStar");
  if (star >= 0 && items.length >= patterns.length - 1) {
    items.splice(star, 0, new PyList(items.splice(star, items.length - patterns.length + 1)));
  }
  return items.length === patterns.length && all(patterns, (each, index) => matches(frame, each, items[index] ?? null));
}

function matchesMapping(frame: Frame, { keys, patterns, rest }: Kind<"MatchMapping">, subject: Value): Truth {
  const doubt = subject instanceof PyDict ? subject.doubt : subject;
  if (doubt instanceof Unknown) {
    if (rest) frame.scope.assign(rest.name, doubt.derive());
    return matchesUnknown(frame, patterns, doubt);
  }
  if (!(subject instanceof PyDict)) return false;
  const remaining = new PyDict(subject.entries());
  const wanted = keys.map((key) => evaluate(frame, key));
  const holds = all(patterns, (each, index) => {
    const key = wanted[index] ?? null;
    const value = subject.get(key);
    remaining.delete(key);
    return value !== undefined && matches(frame, each, value);
  });
  if (holds !== false && rest) frame.scope.assign(rest.name, remaining);
  return holds;
}

function matchesClass(frame: Frame, pattern: Kind<"MatchClass">, subject: Value): Truth {
  const { run } = frame;
  const cls = evaluate(frame, pattern.cls);
  const isOfClass = isInstance(run, subject, cls);
  const patterns = [...pattern.patterns, ...pattern.kwdPatterns];
  if (isOfClass !== true) return isOfClass && matchesUnknown(frame, patterns, isOfClass);
  const declared = cls instanceof ClassValue ? cls.lookup("__match_args__") : undefined;
  const positional = declared === undefined ? [] : run.list(declared);
  return all(patterns, (each, index) => {
    const name =
      index < pattern.patterns.length ? positional[index] : pattern.kwdAttrs[index - pattern.patterns.length];
    // A built-in type's one positional pattern matches the whole subject.
    const value = typeof name === "string" ? run.findAttribute(subject, name) : subject;
    return value !== undefined && matches(frame, each, value);
  });
}
