/** The types that Dagster checks a step's inputs and outputs against, as the evaluator found them. */
import { as, Options } from "../../dagster/api/objects";
import type { Op } from "../../dagster/model";
import { PyDict, Sequence } from "../../python/containers";
import { scopeOf } from "../../python/syntax/scopes";
import type { Span } from "../../python/syntax/span";
import { FunctionValue, GenericAlias, Instance, libraryName, Unknown, type Value } from "../../python/values";

export interface Declared {
  readonly type: Value;
  readonly span: Span;
}

export interface OutputType {
  readonly checked?: Declared;
  /** Dagster also holds a returned `Output` against this, even where another type is declared. */
  readonly annotation?: Declared;
}

/** The name of a class or type that Dagster exports, from whichever of its modules. */
export function dagsterName(type: Value | undefined): string | undefined {
  return /^dagster\.(?:.+\.)?(\w+)$/.exec(libraryName(type) ?? "")?.[1];
}

/** The function whose signature Dagster reads. A decorator hands one on only through `functools.wraps`. */
export function declarationOf({ fn }: Op): FunctionValue | undefined {
  const chain = new Set<Value | undefined>([fn]);
  for (const each of chain) if (each instanceof FunctionValue) chain.add(each.attributes.get("__wrapped__"));
  return [...chain].findLast((each) => each instanceof FunctionValue);
}

export function inputType(op: Op, name: string): Declared | undefined {
  return declaredBy(op, ["ins", "additional_ins"], name) ?? annotationOf(op, name);
}

/** By output name. */
export function outputTypes(op: Op): Map<string, OutputType> {
  const annotations = returnAnnotations(op);
  const { api, arguments: given } = op.origin;
  const ofAsset = api === "asset" ? given.get("dagster_type") : undefined;
  const whole = ofAsset && ofAsset.value !== null ? { type: ofAsset.value, span: ofAsset.span } : undefined;
  const hasSpecs = (given.get("specs")?.value ?? null) !== null;
  return new Map(
    op.outputs.map(({ name }, index) => {
      const annotation = annotations[index];
      const checked = declaredBy(op, ["out", "outs"], name) ?? whole ?? (hasSpecs ? undefined : annotation);
      return [name, { checked, annotation }];
    }),
  );
}

/** The `dagster_type` of the `In` or `Out` of this name, wherever that was made. */
function declaredBy({ origin }: Op, parameters: readonly string[], name: string): Declared | undefined {
  const argument = parameters.map((each) => origin.arguments.get(each)).find((each) => each?.value);
  if (!argument) return undefined;
  const entry = argument.value instanceof PyDict ? argument.value.get(name) : argument.value;
  if (entry instanceof Unknown) return { type: entry, span: argument.span };
  const options = as(Options, entry)?.args;
  if (!options?.has("dagster_type")) return undefined;
  // Given here, None stands for any value.
  const span = options.span("dagster_type");
  return { type: options.get("dagster_type") ?? new Unknown("it is None", span, { symbol: "typing.Any" }), span };
}

/** Of a parameter, or of "return". */
function annotationOf(op: Op, name: string): Declared | undefined {
  const declaration = declarationOf(op);
  if (!declaration || op.fn instanceof Unknown) return undefined;
  const signature = op.fn.attributes.get("__signature__");
  const assigned = op.fn.attributes.get("__annotations__");
  const { node } = declaration;
  const written =
    name === "return" && node.kind === "FunctionDef"
      ? node.returns
      : node.params.find((each) => each.name === name)?.annotation;
  let type: Value | undefined;
  if (signature !== undefined) type = annotationInSignature(signature, name);
  else if (assigned instanceof PyDict) type = assigned.get(name);
  else type = declaration.annotation(name);
  return type === undefined ? undefined : { type, span: written ?? op.origin.name };
}

/** In an `inspect.Signature` that the project has built. */
function annotationInSignature(signature: Value, name: string): Value | undefined {
  const call = signature instanceof Instance ? signature.call : undefined;
  if (!call) return signature;
  if (name === "return") return call.kwargs.get("return_annotation");
  const parameters = call.optional(0, "parameters");
  if (!(parameters instanceof Sequence)) return parameters;
  const calls = parameters.items.map((each) => (each instanceof Instance ? each.call : undefined));
  return calls.find((each) => each?.optional(0, "name") === name)?.kwargs.get("annotation");
}

/** One for each output. Dagster ignores the annotation of a generator. */
function returnAnnotations(op: Op): Declared[] {
  const annotation =
    op.fn instanceof Unknown || scopeOf(op.fn.node).isGenerator ? undefined : annotationOf(op, "return");
  if (!annotation) return [];
  const { type, span } = annotation;
  // Each inline check is one more output, after those of the assets.
  const checks = op.origin.arguments.get("check_specs")?.value;
  const hasChecks = checks instanceof Sequence ? checks.items.length > 0 : Boolean(checks);
  if (op.outputs.length === 1 && !hasChecks) return [annotation];
  const parts = type instanceof GenericAlias && libraryName(type) === "tuple" ? type.args : [];
  return parts.map((part) => ({ type: part, span }));
}
