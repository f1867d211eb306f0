/** pydantic's validators, of both its versions. They can change a model's values, so they are run. */
import { MethodWrapper } from "../builtins/objects";
import type { Call } from "../call";
import { PyDict } from "../containers";
import type { Runtime } from "../runtime";
import { type ClassValue, FunctionValue, type Instance, NativeFunction, Unknown, type Value } from "../values";
import type { Field } from "./fields";
import { simpleNamespace } from "./inspect";

type Kind = "field" | "legacyField" | "model" | "legacyModel";

interface Validator {
  readonly kind: Kind;
  readonly fn: FunctionValue;
  readonly options: Call;
  readonly isBefore: boolean;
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
    const mode = options.kwargs.get("mode");
    const isBefore = mode === "before" || options.kwargs.get("pre") === true;
    const takesClass =
      decorated instanceof MethodWrapper ? decorated.cls.name === "classmethod" : fn?.node.params[0]?.name === "cls";
    if (fn && mode !== "wrap") validators.set(fn, { kind, fn, options, isBefore, takesClass });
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
    ({ isBefore, options: { args } }) => isBefore && (args.length === 0 || args.includes(name) || args.includes("*")),
  );
}

export function validateInput(runtime: Runtime, cls: ClassValue, data: Value): Value {
  const before = validatorsOf(cls).filter(
    ({ kind, isBefore }) => isBefore && (kind === "model" || kind === "legacyModel"),
  );
  return before.reduceRight((sofar, { fn, takesClass }) => runtime.call(fn, takesClass ? [cls, sofar] : [sofar]), data);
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
  const apply = (value: Value, { fn, kind, takesClass }: Validator): Value => {
    if (value instanceof Unknown) return value;
    const data = new PyDict(model.attributes);
    const context = kind === "field" ? simpleNamespace({ data, field_name: field.name }) : data;
    const args = takesClass ? [model.cls, value] : [value];
    const takesContext = fn.node.params.filter((param) => param.category === "positional").length > args.length;
    return runtime.call(fn, takesContext ? [...args, context] : args);
  };
  const raw = own.filter((each) => each.isBefore).reduceRight(apply, given);
  return own.filter((each) => !each.isBefore).reduce(apply, checksDefault ? convert(raw) : raw);
}

export function validateModel(runtime: Runtime, model: Instance): void {
  for (const { kind, fn, isBefore } of validatorsOf(model.cls)) {
    if (kind === "model" && !isBefore) runtime.call(fn, [model]);
    if (kind !== "legacyModel" || isBefore) continue;
    const values = runtime.call(fn, [model.cls, new PyDict(model.attributes)]);
    if (values instanceof PyDict)
      for (const [name, value] of values.entries()) model.attributes.set(runtime.text(name), value);
  }
}
