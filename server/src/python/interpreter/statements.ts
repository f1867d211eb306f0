/** Executes statements. */
import { raise } from "../builtins/exceptions";
import { PyIterator } from "../containers";
import { pyError } from "../errors";
import { LIMITS } from "../limits";
import type { Scope } from "../scope";
import type { AnnAssign, Assert, For, Global, If, Invalid, Nonlocal, Statement, While } from "../syntax/ast";
import type { Span } from "../syntax/span";
import { ClassValue, Unknown } from "../values";
import { assign, augment, remove } from "./assignment";
import { Completion } from "./branches";
import { defineClass } from "./classes";
import { evaluate, test } from "./expressions";
import type { Frame } from "./frame";
import { decorate, defineFunction } from "./functions";
import { Generator } from "./generators";
import { executeTry, executeWith } from "./guarded";
import { executeImport, executeImportFrom } from "./imports";
import { iterate } from "./iteration";
import { executeMatch } from "./patterns";

const BODY = 0;
const ELSE = 1;

export const nothing = (): Completion => Completion.Normal;

export function executeBlock(frame: Frame, block: readonly Statement[]): Completion {
  const { generator } = frame;
  let index = 0;
  if (generator) {
    index = frame.resume()?.step ?? 0;
    const { thrown } = generator;
    if (thrown && generator.pauses.length === 0) {
      generator.thrown = undefined;
      throw thrown;
    }
  }
  for (let statement = block[index]; statement; statement = block[++index]) {
    const completion = execute(frame, statement);
    if (completion === Completion.Suspend) frame.pause({ step: index });
    if (completion !== Completion.Normal) return completion;
    if (generator && frame.isReadyToYield) {
      frame.pause({ step: index + 1 });
      return Completion.Suspend;
    }
  }
  return Completion.Normal;
}

/** Runs one block of a compound statement, noting which if a generator stops in it. */
export function executePart(frame: Frame, block: readonly Statement[], step: number): Completion {
  const completion = executeBlock(frame, block);
  if (completion === Completion.Suspend) frame.pause({ step });
  return completion;
}

export function execute(frame: Frame, statement: Statement): Completion {
  const { run, scope } = frame;
  run.spend(1);
  switch (statement.kind) {
    case "Expr":
      if (statement.value.kind === "YieldFrom") {
        // Its result is not used, so it can be lazy.
        const items = iterate(run, evaluate(frame, statement.value.value));
        frame.generator?.yielded.push(new PyIterator(items.next).doubting(items.doubt ?? yieldDoubt(frame)));
      } else evaluate(frame, statement.value);
      break;
    case "Assign": {
      const value = evaluate(frame, statement.value);
      for (const target of statement.targets) assign(frame, target, value, statement.value);
      break;
    }
    case "AnnAssign":
      declare(frame, statement);
      break;
    case "AugAssign":
      augment(frame, statement);
      break;
    case "FunctionDef":
      scope.assign(
        statement.name,
        decorate(frame, statement, () => defineFunction(frame, statement)),
      );
      break;
    case "ClassDef":
      scope.assign(
        statement.name,
        decorate(frame, statement, () => defineClass(frame, statement)),
      );
      break;
    case "Import":
      executeImport(frame, statement);
      break;
    case "ImportFrom":
      executeImportFrom(frame, statement);
      break;
    case "Return":
      frame.returned.push(statement.value ? evaluate(frame, statement.value) : null);
      return Completion.Return;
    case "If":
      return executeIf(frame, statement);
    case "For":
      return executeFor(frame, statement);
    case "While":
      return executeWhile(frame, statement);
    case "Try":
      return executeTry(frame, statement);
    case "With":
      return executeWith(frame, statement);
    case "Match":
      return executeMatch(frame, statement);
    case "Break":
      return Completion.Break;
    case "Continue":
      return Completion.Continue;
    case "Raise": {
      if (!statement.exc) throw run.handling.at(-1) ?? pyError("RuntimeError", "No active exception to reraise");
      const exception = evaluate(frame, statement.exc);
      throw raise(run, exception, statement, statement.cause ? evaluate(frame, statement.cause) : undefined);
    }
    case "Assert":
      executeAssert(frame, statement);
      break;
    case "Delete":
      for (const target of statement.targets) remove(frame, target);
      break;
    case "Global":
    case "Nonlocal":
      redirect(scope, statement);
      break;
    case "TypeAlias":
      scope.assign(statement.name.id, scope.evaluate(statement.value));
      break;
    case "Invalid":
      return executeInvalid(frame, statement);
    case "Pass":
      break;
  }
  return Completion.Normal;
}

/** The unknown condition under which a generator is yielding, if any. */
export function yieldDoubt({ run, generator }: Frame): Unknown | undefined {
  return generator && run.branches.depth > generator.depth ? run.conditions.at(-1)?.unknown : undefined;
}

function declare(frame: Frame, statement: AnnAssign): void {
  const { scope } = frame;
  const { target, annotation, value } = statement;
  if (scope.namespace instanceof ClassValue && target.kind === "Name") {
    scope.namespace.declarations.set(target.id, { annotation, scope, span: statement });
  }
  if (value) assign(frame, target, evaluate(frame, value), value);
}

function executeIf(frame: Frame, statement: If): Completion {
  const paused = frame.resume();
  const holds = paused ? paused.step === BODY : test(frame, statement.test);
  if (holds === true) return executePart(frame, statement.body, BODY);
  if (holds === false) return executePart(frame, statement.orelse, ELSE);
  return frame.run.branches.fork(
    { span: statement.test, unknown: holds, holds: true },
    () => executeBlock(frame, statement.body),
    () => executeBlock(frame, statement.orelse),
  );
}

/** One turn of a loop that may not happen, or may happen many times. */
function uncertainTurn(frame: Frame, span: Span, unknown: Unknown, turn: () => Completion): Completion {
  return frame.run.branches.fork({ span, unknown, holds: true }, turn, nothing, true);
}

function executeFor(frame: Frame, statement: For): Completion {
  const { run } = frame;
  let paused = frame.resume();
  if (paused?.step === ELSE) return executePart(frame, statement.orelse, ELSE);
  const iterator = paused?.iterator ?? iterateExpression(frame, statement);
  const { depth } = run.branches;
  let turnsLeft: number = iterator instanceof Generator ? LIMITS.uncertainGeneratorTurns : LIMITS.uncertainTurns;
  let mayHaveLeft: Unknown | undefined;
  for (; ; paused = undefined) {
    let completion: Completion;
    const isLast = mayHaveLeft !== undefined && turnsLeft-- === 0;
    if (paused) completion = executeBlock(frame, statement.body);
    else {
      const next = iterator.next();
      if (next === undefined) break;
      const doubt = isLast ? mayHaveLeft : iterator.doubt;
      const item = isLast && doubt ? doubt.derive() : next;
      const turn = (): Completion => {
        assign(frame, statement.target, item);
        return executeBlock(frame, statement.body);
      };
      completion = doubt ? uncertainTurn(frame, statement.iter, doubt, turn) : turn();
    }
    if (completion === Completion.Suspend) frame.pause({ step: BODY, iterator });
    if (completion > Completion.Continue) return leaveLoop(frame, depth, completion);
    if (run.branches.rejoin(depth, Completion.Continue)) mayHaveLeft = run.branches.latest;
    if (isLast) break;
    if (suspendsAfterTurn(frame, statement, iterator)) return Completion.Suspend;
  }
  return finishLoop(frame, statement, depth);
}

function iterateExpression(frame: Frame, { iter }: For): PyIterator {
  const { run } = frame;
  const iterable = evaluate(frame, iter);
  run.span = iter;
  try {
    return iterate(run, iterable);
  } catch (thrown) {
    return iterate(run, run.recover(thrown, iter));
  }
}

function executeWhile(frame: Frame, statement: While): Completion {
  const { branches } = frame.run;
  let paused = frame.resume();
  if (paused?.step === ELSE) return executePart(frame, statement.orelse, ELSE);
  const { depth } = branches;
  const turn = (): Completion => executeBlock(frame, statement.body);
  // Once it may have been left, the number of further turns is unknown.
  let mayHaveLeft: Unknown | undefined;
  for (; ; paused = undefined) {
    const holds = paused ? true : test(frame, statement.test);
    if (holds === false) break;
    const doubt = holds === true ? mayHaveLeft : holds;
    const completion = doubt ? uncertainTurn(frame, statement.test, doubt, turn) : turn();
    if (completion === Completion.Suspend) frame.pause({ step: BODY });
    if (completion > Completion.Continue) return leaveLoop(frame, depth, completion);
    if (branches.rejoin(depth, Completion.Continue)) mayHaveLeft = branches.latest;
    if (doubt) break;
    if (suspendsAfterTurn(frame, statement)) return Completion.Suspend;
  }
  return finishLoop(frame, statement, depth);
}

/** What a generator yielded under an unknown condition is handed over once the turn is done. */
function suspendsAfterTurn(frame: Frame, { body }: For | While, iterator?: PyIterator): boolean {
  if (!frame.isReadyToYield) return false;
  frame.pause({ step: body.length });
  frame.pause({ step: BODY, iterator });
  return true;
}

function leaveLoop(frame: Frame, depth: number, completion: Completion): Completion {
  if (completion === Completion.Suspend) return completion;
  const mayHaveBroken = frame.run.branches.hasTail(depth, Completion.Break, Completion.Continue);
  if (completion === Completion.Return && !mayHaveBroken) return completion;
  frame.run.branches.rejoin(depth, Completion.Break);
  return Completion.Normal;
}

function finishLoop(frame: Frame, statement: For | While, depth: number): Completion {
  const mayHaveBroken = frame.run.branches.hasTail(depth, Completion.Break);
  const completion = executePart(frame, statement.orelse, ELSE);
  if (!mayHaveBroken) return completion;
  frame.run.branches.rejoin(depth, Completion.Break);
  return Completion.Normal;
}

function executeAssert(frame: Frame, statement: Assert): void {
  if (test(frame, statement.test) !== false) return;
  const { run } = frame;
  const message = statement.msg ? run.str(evaluate(frame, statement.msg)) : "";
  run.recover(pyError("AssertionError", typeof message === "string" ? message : message.display), statement);
}

function redirect(scope: Scope, statement: Global | Nonlocal): void {
  if (scope.isModule) return;
  for (const { name } of statement.names) {
    let home = statement.kind === "Global" ? scope.moduleScope : scope.parent;
    while (home?.parent && !home.locals?.has(name) && !home.variables.has(name)) home = home.parent;
    if (home) (scope.redirects ??= new Map()).set(name, home);
  }
}

/** What a half-typed statement would have bound is unknown, and so is what its function returns. */
function executeInvalid(frame: Frame, statement: Invalid): Completion {
  const { run, scope } = frame;
  run.report(statement.cause, statement.reason, statement);
  const unknown = new Unknown(statement.reason, statement);
  for (const name of statement.names) scope.assign(name, unknown);
  if (scope.kind === "function") frame.returned.push(unknown);
  return Completion.Normal;
}
