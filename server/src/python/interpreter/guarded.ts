/** `try` and `with`. */
import { exceptionOf, matchesException } from "../builtins/exceptions";
import { typeName, typeOf } from "../builtins/types";
import { PyError, pyError } from "../errors";
import type { ExceptHandler, Try, With } from "../syntax/ast";
import { NativeMethod, Unknown, type Value } from "../values";
import { assign } from "./assignment";
import { Completion } from "./branches";
import { evaluate } from "./expressions";
import type { Frame, Pause } from "./frame";
import { callSpecial, mayHaveAnything } from "./protocols";
import { executeBlock, executePart } from "./statements";

/** The parts of a `try`. Its handlers are numbered from zero. */
const BODY = -1;
const ELSE = -2;
const FINALLY = -3;

export function executeTry(frame: Frame, statement: Try): Completion {
  const paused = frame.resume();
  if (statement.finalbody.length === 0) return executeHandled(frame, statement, paused);
  const returnedBefore = frame.returned.length;
  const ending =
    paused?.step === FINALLY && paused.pending !== undefined
      ? paused.pending
      : catching(() => executeHandled(frame, statement, paused));
  if (ending === Completion.Suspend) return ending;
  const returnedInside = frame.returned.length - returnedBefore;
  const completion = executeBlock(frame, statement.finalbody);
  if (completion === Completion.Suspend) frame.pause({ step: FINALLY, pending: ending });
  else if (completion !== Completion.Normal) frame.returned.splice(returnedBefore, returnedInside);
  if (completion !== Completion.Normal) return completion;
  if (ending instanceof PyError) throw ending;
  return ending;
}

function executeHandled(frame: Frame, statement: Try, paused: Pause | undefined): Completion {
  if (paused?.pending instanceof PyError) return executeHandler(frame, statement, paused.step, paused.pending);
  if (paused?.step !== ELSE) {
    const handlerFor = (error: PyError): number => statement.handlers.findIndex((each) => handles(frame, each, error));
    const ending = guarding(
      frame,
      (error) => handlerFor(error) >= 0,
      () => executePart(frame, statement.body, BODY),
    );
    if (ending instanceof PyError) return executeHandler(frame, statement, handlerFor(ending), ending);
    if (ending !== Completion.Normal) return ending;
  }
  return executePart(frame, statement.orelse, ELSE);
}

function handles({ scope }: Frame, { type }: ExceptHandler, error: PyError): boolean {
  return !type || matchesException(error, scope.evaluate(type));
}

function executeHandler(frame: Frame, statement: Try, index: number, error: PyError): Completion {
  const { run, scope } = frame;
  const handler = statement.handlers[index];
  if (!handler) throw error;
  if (handler.name) scope.assign(handler.name.name, exceptionOf(error));
  run.handling.push(error);
  try {
    const completion = executeBlock(frame, handler.body);
    if (completion === Completion.Suspend) frame.pause({ step: index, pending: error });
    return completion;
  } finally {
    run.handling.pop();
    if (handler.name) scope.delete(handler.name.name);
  }
}

export function executeWith(frame: Frame, statement: With, index = 0): Completion {
  const item = statement.items[index];
  if (!item) return executeBlock(frame, statement.body);
  const { run } = frame;
  let manager = frame.resume()?.manager;
  if (manager === undefined) {
    manager = evaluate(frame, item.contextExpr);
    run.span = item.contextExpr;
    let entered: Value;
    try {
      entered = enter(frame, manager);
    } catch (thrown) {
      manager = entered = run.recover(thrown, item.contextExpr);
    }
    if (item.optionalVars) assign(frame, item.optionalVars, entered);
  }
  const swallows = maySwallow(manager);
  let ending: Completion | PyError;
  try {
    ending = guarding(
      frame,
      () => swallows,
      () => executeWith(frame, statement, index + 1),
    );
  } catch (limit) {
    // A library's open block must not outlive a statement that was stopped.
    if (!swallows) callSpecial(run, manager, "__exit__", [null, null, null]);
    throw limit;
  }
  if (ending === Completion.Suspend) {
    frame.pause({ step: index, manager });
    return ending;
  }
  run.span = item.contextExpr;
  if (!(ending instanceof PyError)) {
    callSpecial(run, manager, "__exit__", [null, null, null]);
    return ending;
  }
  const exception = exceptionOf(ending);
  const swallowed = callSpecial(run, manager, "__exit__", [exception.cls, exception, null]);
  if (swallowed !== undefined && run.truth(swallowed) === true) return Completion.Normal;
  throw ending;
}

function enter({ run }: Frame, manager: Value): Value {
  if (manager instanceof Unknown) return manager.derive({ origin: manager.origin });
  const entered = callSpecial(run, manager, "__enter__", []);
  if (entered !== undefined) return entered;
  const unknown = mayHaveAnything(run, manager, "__enter__");
  if (unknown) return unknown;
  throw pyError("TypeError", `'${typeName(manager)}' object does not support the context manager protocol`);
}

/** Of the libraries' context managers, only contextlib's catch exceptions. */
function maySwallow(manager: Value): boolean {
  const exit = manager instanceof Unknown ? undefined : typeOf(manager).lookup("__exit__");
  return exit instanceof NativeMethod ? exit.name.startsWith("contextlib.") : exit !== undefined;
}

function guarding(frame: Frame, catches: (error: PyError) => boolean, work: () => Completion): Completion | PyError {
  frame.run.guards.push(catches);
  try {
    return catching(work);
  } finally {
    frame.run.guards.pop();
  }
}

function catching(work: () => Completion): Completion | PyError {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof PyError) return thrown;
    throw thrown;
  }
}
