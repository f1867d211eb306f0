/** The built-in exceptions, and raising and matching. */
import { PyTuple } from "../containers";
import { PyError, pyError } from "../errors";
import { runningAs } from "../heap";
import type { Run } from "../interpreter/run";
import { nativeClass } from "../library";
import type { Runtime } from "../runtime";
import type { Span } from "../syntax/span";
import { ClassValue, Instance, Unknown, type Value } from "../values";
import { concatenate } from "./text";

/** Each exception's subclasses. */
const HIERARCHY: Readonly<Record<string, string>> = {
  BaseException: "Exception SystemExit KeyboardInterrupt GeneratorExit BaseExceptionGroup",
  Exception: `ArithmeticError AssertionError AttributeError BufferError EOFError ImportError LookupError MemoryError
    NameError OSError ReferenceError RuntimeError StopIteration StopAsyncIteration SyntaxError SystemError TypeError
    ValueError Warning ExceptionGroup`,
  ArithmeticError: "ZeroDivisionError OverflowError FloatingPointError",
  ImportError: "ModuleNotFoundError",
  LookupError: "KeyError IndexError",
  NameError: "UnboundLocalError",
  OSError: `FileNotFoundError FileExistsError PermissionError IsADirectoryError NotADirectoryError TimeoutError
    ConnectionError InterruptedError BlockingIOError ChildProcessError ProcessLookupError`,
  ConnectionError: "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError",
  RuntimeError: "NotImplementedError RecursionError",
  SyntaxError: "IndentationError",
  IndentationError: "TabError",
  ValueError: "UnicodeError",
  UnicodeError: "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError",
  Warning: `UserWarning DeprecationWarning PendingDeprecationWarning FutureWarning RuntimeWarning SyntaxWarning
    ImportWarning ResourceWarning UnicodeWarning BytesWarning EncodingWarning`,
};

const classes = new Map<string, ClassValue>();

function parentOf(name: string): string | undefined {
  return Object.keys(HIERARCHY).find((parent) => HIERARCHY[parent]?.split(/\s+/).includes(name));
}

/** The built-in exception of this name, if there is one. */
export function builtinException(name: string): ClassValue | undefined {
  if (name === "IOError" || name === "EnvironmentError") return exceptionClass("OSError");
  return name === "BaseException" || parentOf(name) ? exceptionClass(name) : undefined;
}

export function exceptionClass(name: string): ClassValue {
  let cls = classes.get(name);
  if (!cls) classes.set(name, (cls = runningAs(undefined, () => makeException(name))));
  return cls;
}

function makeException(name: string): ClassValue {
  if (name !== "BaseException") {
    return nativeClass(name, Instance, {
      bases: [exceptionClass(parentOf(name) ?? "Exception")],
      complete: !name.endsWith("OSError"),
    });
  }
  return nativeClass(name, Instance, {
    complete: true,
    methods: {
      __init__(self, { args }) {
        self.attributes.set("args", new PyTuple([...args]));
        return null;
      },
      __str__(self, { runtime }) {
        const args = argumentsOf(self);
        const [only] = args.items;
        if (only === undefined) return "";
        if (args.items.length > 1) return runtime.repr(args);
        return self.cls.inherits("KeyError") ? runtime.repr(only) : runtime.str(only);
      },
      __repr__(self, { runtime }) {
        const shown = argumentsOf(self).items.flatMap((each) => [", ", runtime.repr(each)]);
        return concatenate(runtime, [self.cls.name, "(", ...shown.slice(1), ")"]);
      },
      with_traceback: (self) => self,
      add_note: () => null,
    },
    properties: { args: argumentsOf, value: (self) => argumentsOf(self).items[0] ?? null },
    statics: { __cause__: null, __context__: null, __traceback__: null },
  });
}

function argumentsOf(exception: Instance): PyTuple {
  const args = exception.attributes.get("args");
  return args instanceof PyTuple ? args : new PyTuple([...(exception.call?.args ?? [])]);
}

/** A KeyError, whose argument is the key itself. */
class MissingKey extends PyError {
  constructor(
    readonly key: Value,
    shown: string,
  ) {
    super("KeyError", shown);
  }
}

export function keyError(runtime: Runtime, key: Value): PyError {
  return new MissingKey(key, display(runtime.repr(key)));
}

function display(text: string | Unknown): string {
  return typeof text === "string" ? text : text.display;
}

/** The error for a `raise` statement to throw. */
export function raise(run: Run, raised: Value, span: Span, cause?: Value): PyError {
  let exception = raised instanceof ClassValue ? run.call(raised) : raised;
  if (exception instanceof Unknown) {
    const base = exception.origin?.callee ?? exception;
    const cls = new ClassValue(base.symbol ?? "Exception", base.symbol ?? "Exception", [exceptionClass("Exception")]);
    cls.mro = [cls, ...exceptionClass("Exception").mro];
    cls.unknownBases = [base];
    exception = new Instance(cls, exception.origin?.call);
  }
  if (!(exception instanceof Instance)) return pyError("TypeError", "exceptions must derive from BaseException");
  if (cause !== undefined) exception.attributes.set("__cause__", cause);
  const isModelled = exception.cls.inherits("BaseException");
  const error = new PyError(
    exception.cls.name,
    display(run.str(isModelled ? exception : (exception.call?.args[0] ?? ""))),
  );
  error.instance = exception;
  error.span = span;
  return error;
}

/** The object that `except ... as` binds. */
export function exceptionOf(error: PyError): Instance {
  if (!error.instance) {
    error.instance = new Instance(exceptionClass(error.type), undefined);
    const args = error instanceof MissingKey ? [error.key] : [error.message].filter((message) => message !== "");
    error.instance.attributes.set("args", new PyTuple(args));
  }
  return error.instance;
}

/** A library's exception that is not modelled matches only itself, and `Exception`. */
export function matchesException(error: PyError, type: Value): boolean {
  if (type instanceof PyTuple) return type.items.some((each) => matchesException(error, each));
  const cls = error.instance?.cls ?? exceptionClass(error.type);
  if (type instanceof Unknown)
    return cls.unknownBases.some(({ symbol }) => symbol !== undefined && symbol === type.symbol);
  if (!(type instanceof ClassValue)) return false;
  return cls.inherits(type) || (cls.unknownBases.length > 0 && exceptionClass("Exception").inherits(type));
}
