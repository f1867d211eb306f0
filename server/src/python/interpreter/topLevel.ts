/** Runs a module's statements, or a task, so that one failure loses only what depends on it. */
import { messageOf } from "../../userError";
import { PyList } from "../containers";
import { LimitExceeded, PyError } from "../errors";
import { runningAs } from "../heap";
import type { Loader } from "../loading/loader";
import type { Tracked } from "../loading/tracked";
import type { Runtime } from "../runtime";
import { withForwardSlashes } from "../stdlib/paths";
import type { Statement } from "../syntax/ast";
import { boundNames } from "../syntax/scopes";
import { type Span, spanAt } from "../syntax/span";
import { Namespace, NativeObject, Unknown } from "../values";
import { Frame } from "./frame";
import { ModuleBody } from "./moduleBody";
import { Run } from "./run";
import { execute } from "./statements";

export function runModule(loader: Loader, evaluation: Tracked, isFile: boolean): void {
  const { module, scope } = evaluation;
  const run = new Run(loader, evaluation, startOf(loader, module.path, isFile));
  // The module had to exist before its run could.
  Object.assign(module, { owner: run });
  runningAs(run, () => {
    const { attributes, name, path, directory } = module;
    attributes.set("__name__", name);
    attributes.set("__doc__", null);
    attributes.set("__file__", isFile ? withForwardSlashes(path) : null);
    attributes.set("__package__", directory ? name : name.slice(0, Math.max(name.lastIndexOf("."), 0)));
    if (directory) attributes.set("__path__", new PyList([withForwardSlashes(directory)]));
    if (!isFile) {
      // A bare folder may only happen to have a library's name.
      if (!name.includes(".")) module.starImports.push(new Unknown("it is a library", run.span, { symbol: name }));
      return;
    }
    const statements = loader.parts.sources.get(path)?.statements;
    if (!statements) return run.report("limit", "the file cannot be read, or is too large", run.span);
    const [first] = statements;
    if (first?.kind === "Expr" && first.value.kind === "Constant" && first.value.type === "str") {
      attributes.set("__doc__", first.value.value);
    }
    const frame = new Frame(run, scope);
    const body = new ModuleBody(run, (statement) => executeTopLevel(frame, statement));
    body.runAll(statements);
    evaluation.amend = (edited) => runningAs(run, () => body.amend(edited));
  });
}

function executeTopLevel(frame: Frame, statement: Statement): void {
  try {
    execute(frame, statement);
    frame.run.branches.closeTails(0);
  } catch (thrown) {
    abandon(frame, statement, reportFailure(frame.run, thrown));
  }
}

export function runTask<T>(loader: Loader, evaluation: Tracked, work: (runtime: Runtime) => T): T | undefined {
  const { path } = evaluation.module;
  const run = new Run(loader, evaluation, startOf(loader, path, path.endsWith(".py")));
  return runningAs(run, () => {
    try {
      return work(run);
    } catch (thrown) {
      reportFailure(run, thrown);
      return undefined;
    }
  });
}

export function reportFailure(run: Run, thrown: unknown): Unknown {
  run.branches.closeTails(0);
  if (thrown instanceof PyError) return run.reportError(thrown, run.span);
  if (thrown instanceof Unknown) return thrown.derive();
  const limit = limitMessage(thrown);
  const message = limit ? `evaluation stopped: ${limit}` : `internal error: ${messageOf(thrown)}`;
  run.report(limit ? "limit" : "library", message, limit ? run.statement : run.span);
  return new Unknown(message, run.statement);
}

function limitMessage(thrown: unknown): string | undefined {
  if (thrown instanceof LimitExceeded) return thrown.message;
  if (!(thrown instanceof RangeError)) return undefined;
  return thrown.message.includes("call stack") ? "it nests too deeply" : "it builds too large a value";
}

/** Makes a failed statement's targets unknown. A block keeps the functions and objects that it had already defined. */
function abandon({ scope }: Frame, statement: Statement, unknown: Unknown): void {
  const isBlock = statement.kind !== "ClassDef" && ("body" in statement || statement.kind === "Match");
  for (const name of boundNames([statement])) {
    const value = scope.variables.get(name);
    if (!isBlock || !(value instanceof Namespace || value instanceof NativeObject)) scope.assign(name, unknown);
  }
}

function startOf(loader: Loader, path: string, isFile: boolean): Span {
  return spanAt((isFile ? loader.parts.sources.get(path) : undefined) ?? { path, text: "" }, 0, 0);
}
