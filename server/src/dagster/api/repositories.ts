/** `@definitions` and `@repository`: the functions from which a code location is loaded. */
import { PyDict } from "../../python/containers";
import { type Members, once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, FunctionValue, type ModuleValue, type Value } from "../../python/values";
import type { Argument } from "../model";
import { Args } from "./args";
import { declaredDefinitions, type Definitions, definitionsOf, loadablesIn } from "./definitions";
import { decorated } from "./functions";
import { api, dagsterClass, DagsterObject, decorator } from "./objects";

/** A function under `@definitions`, which runs when its location loads. */
export class LazyDefinitions extends DagsterObject {
  constructor(
    private readonly fn: Value,
    readonly home: ModuleValue,
    readonly span: Span,
  ) {
    super();
  }

  get cls(): ClassValue {
    return lazyClass();
  }

  load(runtime: Runtime, context?: () => Value | undefined): Value {
    const takesContext = this.fn instanceof FunctionValue && this.fn.node.params.length > 0;
    return runtime.call(
      this.fn,
      takesContext ? [context?.() ?? runtime.unknown("it is loaded outside a defs folder")] : [],
    );
  }
}

const lazyClass = once((): ClassValue =>
  dagsterClass("LazyDefinitions", LazyDefinitions, {
    methods: { __call__: (self, call) => self.load(call.runtime, () => call.optional(0, "context")) },
  }),
);

export class Repository extends DagsterObject {
  constructor(
    readonly name: string,
    readonly definitions: Definitions,
  ) {
    super();
  }

  get cls(): ClassValue {
    return repositoryClass();
  }
}

const repositoryClass = once((): ClassValue =>
  dagsterClass("RepositoryDefinition", Repository, { properties: { name: (self) => self.name } }),
);

/** The function returns a list, which may nest, or a dict of dicts whose values may be functions. */
function repository(args: Args, fn: Value): Value {
  const { runtime } = args;
  const what = "the definitions";
  const { name, origin } = decorated(args, fn);
  const returned = { value: runtime.call(fn), span: origin.name };
  const lazily = (item: Argument): Argument =>
    item.value instanceof FunctionValue ? { ...item, value: runtime.call(item.value) } : item;
  const items =
    returned.value instanceof PyDict
      ? [...args.dictOf(returned, what).values()].flatMap((table) => [...args.dictOf(table, what).values()].map(lazily))
      : args.itemsOf(returned, what);
  return new Repository(
    args.text("name") ?? (typeof name === "string" ? name : ""),
    definitionsOf(args, loadablesIn(args, items, what)),
  );
}

export function repositoriesApi(): Members {
  return {
    RepositoryDefinition: repositoryClass(),
    definitions: decorator(
      "definitions",
      "fn",
      (args, fn) => new LazyDefinitions(fn, args.runtime.module, decorated(args, fn).origin.name),
    ),
    repository: decorator("repository", "fn", repository),
    create_repository_using_definitions_args: api(
      "create_repository_using_definitions_args",
      "name assets schedules sensors jobs resources executor loggers asset_checks",
      (args) => new Repository(args.text("name") ?? "", declaredDefinitions(args)),
    ),
  };
}
