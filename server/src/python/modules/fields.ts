/** The annotated fields of dataclasses, named tuples and pydantic models. */
import { ellipsis } from "../builtins/objects";
import { concatenate, joined, type Text } from "../builtins/text";
import type { Call } from "../call";
import { nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { dottedName } from "../syntax/walk";
import {
  type ClassValue,
  type FieldDeclaration,
  GenericAlias,
  type Instance,
  NativeObject,
  type Value,
} from "../values";

export interface Field {
  readonly name: string;
  readonly declaration: FieldDeclaration;
  readonly default: Value | undefined;
  /** Its `default_factory`. */
  readonly factory: Value | undefined;
  /** The `field(...)` or `Field(...)` call that describes it. */
  readonly options: Call | undefined;
  /** The class that declares it. */
  readonly owner: ClassValue;
}

/** What `dataclasses.field` and `pydantic.Field` return. */
export class FieldOptions extends NativeObject {
  readonly cls = optionsClass();

  constructor(readonly call: Call) {
    super();
  }
}

const optionsClass = once((): ClassValue => nativeClass("dataclasses.Field", FieldOptions));

const cache = new WeakMap<ClassValue, readonly Field[]>();

/** Inherited fields first. Class variables are left out. */
export function fieldsOf(cls: ClassValue): readonly Field[] {
  const fields = new Map<string, Field>();
  for (const owner of cls.mro.toReversed()) for (const field of ownFields(owner)) fields.set(field.name, field);
  return [...fields.values()];
}

export function ownFields(owner: ClassValue): readonly Field[] {
  let fields = cache.get(owner);
  if (!fields) {
    const declared = [...owner.declarations].filter(([, declaration]) => outerName(declaration) !== "ClassVar");
    cache.set(owner, (fields = declared.map(([name, declaration]) => describe(owner, name, declaration))));
  }
  return fields;
}

/** The last word of an annotation before any subscript, which spares evaluating it: `typing.ClassVar[int]`. */
export function outerName({ annotation }: FieldDeclaration): string | undefined {
  const head = annotation.kind === "Subscript" ? annotation.value : annotation;
  const name = head.kind === "Constant" && head.type === "str" ? head.value.split("[")[0] : dottedName(head);
  return name?.slice(name.lastIndexOf(".") + 1);
}

function describe(owner: ClassValue, name: string, declaration: FieldDeclaration): Field {
  const assigned = owner.attributes.get(name);
  const annotated =
    outerName(declaration) === "Annotated" ? declaration.scope.annotation(declaration.annotation) : null;
  const candidates = [assigned, ...(annotated instanceof GenericAlias ? annotated.args : [])];
  const options = candidates.find((each) => each instanceof FieldOptions)?.call;
  const given = assigned === undefined || assigned instanceof FieldOptions ? options?.optional(0, "default") : assigned;
  const factory = options?.kwargs.get("default_factory") ?? undefined;
  return { name, declaration, default: given === ellipsis() ? undefined : given, factory, options, owner };
}

export function defaultOf(runtime: Runtime, field: Field): Value | undefined {
  return field.factory === undefined ? field.default : runtime.call(field.factory);
}

export function valuesOf(runtime: Runtime, instance: Instance, names: readonly string[]): Value[] {
  return names.map((name) => runtime.getAttribute(instance, name));
}

/** `Name(a=1, b=2)`. */
export function fieldsRepr(
  runtime: Runtime,
  instance: Instance,
  names: readonly string[],
  title = instance.cls.name,
): Text {
  const shown = names.map((name) =>
    concatenate(runtime, [`${name}=`, runtime.repr(runtime.getAttribute(instance, name))]),
  );
  return concatenate(runtime, [`${title}(`, joined(runtime, shown, ", "), ")"]);
}
