/** pydantic's validators, of both its versions. They can change a model's values, so they are run. */
import { MethodWrapper } from "../builtins/objects";
import type { Call } from "../call";
import { PyDict } from "../containers";
import type { Runtime } from "../runtime";
import { type ClassValue, FunctionValue, type Instance, NativeFunction, Unknown, type Value } from "../values";
import type { Field } from "./fields";
import { simpleNamespace } from "./inspect";

type Kind = "field" | "legacyField" | "model" | "legacyModel";

export type Mode = "before" | "after" | "plain" | "wrap";

interface Validator {
  readonly kind: Kind;
  readonly fn: FunctionValue;
  readonly options: Call;
  readonly mode: Mode;
  /** A static method, or a plain function whose first parameter is not `cls`, is not given the class. */
  readonly takesClass: boolean;
}

const validators = new WeakMap<FunctionValue, Validator>();

function functionOf(attribute: Value | undefined): FunctionValue | undefined {
  const fn = attribute instanceof MethodWrapper ? attribute.wrapped : attribute;
  return fn instanceof FunctionValue ? fn : undefined;
}

export function declareValidator(kind: Kind, options: Call): Value {
  const mark = (decorated: Value): Value => {
    const fn = functionOf(decorated);
    const given = options.kwargs.get("pre") === true ? "before" : options.kwargs.get("mode");
    const mode = given === "before" || given === "plain" || given === "wrap" ? given : "after";
    const takesClass =
      decorated instanceof MethodWrapper ? decorated.cls.name === "classmethod" : fn?.node.params[0]?.name === "cls";
    if (fn) validators.set(fn, { kind, fn, options, mode, takesClass });
    return decorated;
  };
  return functionOf(options.args[0])
    ? mark(options.arg(0))
    : new NativeFunction("pydantic.validator", (call) => mark(call.arg(0)));
}

const byClass = new WeakMap<ClassValue, Validator[]>();

function validatorsOf(cls: ClassValue): Validator[] {
  let found = byClass.get(cls);
  if (!found) {
    const attributes = new Map(cls.mro.toReversed().flatMap((each) => (each.definition ? [...each.attributes] : [])));
    found = [...attributes.values()].flatMap((attribute) => {
      const fn = functionOf(attribute);
      return (fn && validators.get(fn)) ?? [];
    });
    byClass.set(cls, found);
  }
  return found;
}

/** Whether a validator may turn what is given for a field into something else before its type is looked at. */
export function isPrepared(cls: ClassValue, { name }: Field): boolean {
  return validatorsOf(cls).some(
    ({ mode, options: { args } }) =>
      mode !== "after" && (args.length === 0 || args.includes(name) || args.includes("*")),
  );
}

type Step = (value: Value) => Value;

/** Each validator wraps those declared before it, and decides when they run. */
export function wrapped(inner: Step, mode: Mode, apply: (...args: Value[]) => Value): Step {
  return (value) => {
    if (value instanceof Unknown) return value;
    if (mode === "wrap") return apply(value, new NativeFunction("pydantic.handler", (call) => inner(call.arg(0))));
    if (mode === "before") return inner(apply(value));
    const given = mode === "after" ? inner(value) : value;
    return given instanceof Unknown ? given : apply(given);
  };
}

/** Defaults are validated only on request. */
export function validateField(
  runtime: Runtime,
  model: Instance,
  field: Field,
  given: Value,
  isGiven: boolean,
  convert: (value: Value) => Value,
): Value {
  const checksDefault =
    isGiven ||
    field.options?.kwargs.get("validate_default") === true ||
    model.cls.inherits("pydantic_settings.BaseSettings");
  const own = validatorsOf(model.cls).filter(
    ({ options }) =>
      (options.args.includes(field.name) || options.args.includes("*")) &&
      (checksDefault || options.kwargs.get("always") === true),
  );
  const apply = ({ fn, kind, takesClass }: Validator, values: Value[]): Value => {
    const data = new PyDict(model.attributes);
    const context = kind === "field" ? simpleNamespace({ data, field_name: field.name }) : data;
    const args = takesClass ? [model.cls, ...values] : values;
    const takesContext = fn.node.params.filter((param) => param.category === "positional").length > args.length;
    return runtime.call(fn, takesContext ? [...args, context] : args);
  };
  const innermost: Step = checksDefault ? convert : (value) => value;
  return own.reduce((inner, each) => wrapped(inner, each.mode, (...values) => apply(each, values)), innermost)(given);
}

/** Runs a model's own validators around `setFields`. Those in "before" mode are innermost, wherever they stand. */
export function validateModel(runtime: Runtime, model: Instance, data: Value, setFields: (data: Value) => void): void {
  const own = validatorsOf(model.cls).filter(({ kind }) => kind === "model" || kind === "legacyModel");
  const apply = ({ fn, takesClass }: Validator, ...values: Value[]): Value =>
    runtime.call(fn, takesClass ? [model.cls, ...values] : values);
  let isBuilt = false;
  const build: Step = (given) => {
    isBuilt = true;
    setFields(own.reduceRight((sofar, each) => (each.mode === "before" ? apply(each, sofar) : sofar), given));
    for (const { kind, mode, fn } of own) {
      if (kind !== "legacyModel" || mode === "before") continue;
      const values = runtime.call(fn, [model.cls, new PyDict(model.attributes)]);
      if (values instanceof PyDict)
        for (const [name, value] of values.entries()) model.attributes.set(runtime.text(name), value);
    }
    return model;
  };
  own
    .filter(({ kind, mode }) => kind === "model" && mode !== "before")
    .reduce(
      (inner, each) => wrapped(inner, each.mode, (...values) => apply(each, ...values)),
      build,
    )(data);
  if (!isBuilt) setFields(runtime.unknown(`a validator of ${model.cls.name} supplies its values`));
}
