/** `contextlib`. */
import { exceptionOf, matchesException, raise } from "../builtins/exceptions";
import type { Call } from "../call";
import { PyTuple } from "../containers";
import { PyError, pyError } from "../errors";
import { Generator } from "../interpreter/generators";
import { runOf } from "../interpreter/run";
import { type Members, nativeClass, once } from "../library";
import { BoundMethod, type ClassValue, FunctionValue, Instance, NativeObject, Unknown, type Value } from "../values";

/** What `@contextmanager` returns. It binds as a method does. */
class ManagerFactory extends Instance {
  constructor(readonly wrapped: Value) {
    super(factoryClass(), undefined);
    this.attributes.set("__wrapped__", wrapped);
    if (wrapped instanceof FunctionValue) this.attributes.set("__name__", wrapped.name);
  }
}

const factoryClass = once((): ClassValue =>
  nativeClass("contextlib.contextmanager", ManagerFactory, {
    construct: (call) => new ManagerFactory(call.arg(0)),
    methods: {
      __get__: (self, call) => (call.arg(0) === null ? self : new BoundMethod(call.arg(0), self)),
      __call__(self, call) {
        const generator = call.runtime.invoke(self.wrapped, call);
        if (generator instanceof Generator) return new GeneratorManager(generator);
        return generator instanceof Unknown
          ? generator
          : call.runtime.unknown("this context manager is not a generator");
      },
    },
  }),
);

class GeneratorManager extends NativeObject {
  readonly cls = managerClass();

  constructor(readonly generator: Generator) {
    super();
  }
}

const managerClass = once((): ClassValue =>
  nativeClass("contextlib._GeneratorContextManager", GeneratorManager, {
    methods: {
      __enter__({ generator }) {
        const value = generator.next();
        if (value === undefined) throw pyError("RuntimeError", "generator didn't yield");
        return generator.doubt?.derive() ?? value;
      },
      __exit__({ generator }, call) {
        const error = raisedIn(call);
        if (!error) {
          generator.next();
          return false;
        }
        const outcome = call.runtime.attempt(() => generator.throwInto(error));
        if (outcome instanceof PyError && exceptionOf(outcome) !== error.instance) throw outcome;
        return !(outcome instanceof PyError);
      },
    },
  }),
);

/** The exception that `__exit__` was given. */
function raisedIn(call: Call): PyError | undefined {
  return call.arg(1) === null ? undefined : raise(runOf(call), call.arg(1), call.span);
}

function simpleManager(
  name: string,
  enter: (args: readonly Value[]) => Value,
  exit: (args: readonly Value[], call: Call) => Value,
): ClassValue {
  return nativeClass(`contextlib.${name}`, Instance, {
    methods: {
      __enter__: (self) => enter(self.call?.args ?? []),
      __exit__: (self, call) => exit(self.call?.args ?? [], call),
    },
    construct: (call, cls) => new Instance(cls, call),
  });
}

class ExitStack extends Instance {
  readonly entered: Value[] = [];
}

export function contextlib(): Members {
  const first = (args: readonly Value[]): Value => args[0] ?? null;
  return {
    contextmanager: factoryClass(),
    nullcontext: simpleManager("nullcontext", first, () => false),
    closing: simpleManager("closing", first, () => false),
    suppress: simpleManager(
      "suppress",
      () => null,
      (types, call) => {
        const error = raisedIn(call);
        return error !== undefined && matchesException(error, new PyTuple([...types]));
      },
    ),
    ExitStack: nativeClass("contextlib.ExitStack", ExitStack, {
      construct: (call, cls) => new ExitStack(cls, call),
      methods: {
        __enter__: (self) => self,
        enter_context(self, call) {
          self.entered.push(call.arg(0));
          return call.runtime.call(call.runtime.getAttribute(call.arg(0), "__enter__"));
        },
        __exit__({ entered }, { runtime, args }) {
          const answers = entered
            .splice(0)
            .reverse()
            .map((manager) => runtime.call(runtime.getAttribute(manager, "__exit__"), args));
          return answers.includes(true);
        },
      },
    }),
  };
}
