/** What all operations share: special methods, descriptors, and values that are one of several. */
import { typeOf } from "../builtins/types";
import { Call } from "../call";
import { PyError } from "../errors";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  Instance,
  NativeMethod,
  NativeObject,
  Unknown,
  type Value,
} from "../values";
import { Completion, merge } from "./branches";
import type { Run } from "./run";

/** What reading a class's attribute gives, through an object or (with `self` undefined) through the class. */
export function bind(run: Run, attribute: Value, self: Value | undefined, cls: ClassValue): Value {
  if (attribute instanceof FunctionValue) return self === undefined ? attribute : new BoundMethod(self, attribute);
  if (attribute instanceof NativeMethod) {
    if (attribute.binding === "classmethod") return new BoundMethod(cls, attribute);
    if (self === undefined) return attribute;
    if (attribute.binding === "method") return new BoundMethod(self, attribute);
    return attribute.run(self, new Call(run, run.span, []));
  }
  if (!(attribute instanceof Instance || attribute instanceof NativeObject)) return attribute;
  const described = callSpecial(run, attribute, "__get__", [self ?? null, cls]);
  return described === undefined ? attribute : described;
}

/** A special method of an object's class, bound to it. Built-in values have none: their operations are direct. */
export function special(run: Run, target: Value, name: string): Value | undefined {
  let cls: ClassValue | undefined;
  if (target instanceof Instance || target instanceof NativeObject) cls = target.cls;
  else if (target instanceof ClassValue) cls = target.metaclass;
  const method = cls?.lookup(name);
  return cls && method ? bind(run, method, target, cls) : undefined;
}

/** Undefined if there is no such method. */
export function callSpecial(run: Run, target: Value, name: string, args: readonly Value[]): Value | undefined {
  const method = special(run, target, name);
  return method === undefined ? undefined : run.call(method, args);
}

/** An unknown, if the object or class derives from something that is not fully modelled and so may have this name. */
export function mayHaveAnything(run: Run, target: Value, name: string): Unknown | undefined {
  if (target instanceof Unknown) return target.derive();
  const cls = target instanceof ClassValue ? target : typeOf(target);
  const cause = cls.unknownBases[0] ?? cls.unknownDecorators[0];
  if (cause) return cause.derive();
  const modelled = cls.mro.find((each) => each.isPartlyModelled);
  if (!modelled) return undefined;
  const library = `${modelled.qualifiedName}.${name}`;
  return new Unknown(`${library} is not modelled`, run.span, { library });
}

/** Applies an operation to each value that an unknown may be. Those for which it raises are ruled out. */
export function overAlternatives(run: Run, unknown: Unknown, operation: (value: Value) => Value): Value {
  const results: Value[] = [];
  const condition = { span: unknown.span, unknown, holds: true };
  const from = (index: number): Completion => {
    const value = unknown.alternatives?.[index];
    if (value === undefined) return Completion.Normal;
    const apply = (): Completion => {
      const result = run.attempt(() => operation(value));
      if (!(result instanceof PyError)) results.push(result);
      return Completion.Normal;
    };
    return index + 1 === unknown.alternatives?.length
      ? apply()
      : run.branches.fork(condition, apply, () => from(index + 1));
  };
  from(0);
  return results.length === 0 ? unknown.derive() : merge(results, unknown);
}
