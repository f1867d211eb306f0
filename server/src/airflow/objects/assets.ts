/** `Asset`, aliases, references, and the conditions that `|` and `&` make of them. */
import type { Call } from "../../python/call";
import { Container } from "../../python/containers";
import { pyError } from "../../python/errors";
import { nativeClass, NOT_IMPLEMENTED, once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { type ClassValue, Instance, Unknown, type Value } from "../../python/values";
import type { Argument, Origin } from "../model";
import { constructionOf, expressionAt, given, originOf } from "../origin";
import { normaliseUri } from "../uri";

/** Recorded for each `Asset(...)` or `@asset` that runs. */
export class AssetDraft {
  readonly kind = "asset";

  constructor(
    readonly name: string | Unknown,
    readonly writtenUri: string | Unknown,
    readonly origin: Origin,
  ) {}
}

export type AssetState =
  | AssetDraft
  | { readonly kind: "alias"; readonly origin: Origin }
  | { readonly kind: "ref"; readonly origin: Origin }
  | { readonly kind: "any" | "all"; readonly operands: readonly Argument[] };

const states = new WeakMap<Instance, AssetState>();

export function assetStateOf(value: Value | undefined): AssetState | undefined {
  return value instanceof Instance ? states.get(value) : undefined;
}

function make(cls: ClassValue, state: AssetState): Instance {
  const instance = new Instance(cls, undefined);
  states.set(instance, state);
  return instance;
}

export function conditionValue(kind: "any" | "all", operands: readonly Argument[]): Instance {
  return make(kind === "any" ? assetAnyClass() : assetAllClass(), { kind, operands });
}

function combine(kind: "any" | "all", reflected: boolean): (self: Instance, call: Call) => Value {
  return (self, call) => {
    const other = call.arg(0);
    if (!assetStateOf(other) && !(other instanceof Unknown)) return NOT_IMPLEMENTED;
    const node = expressionAt(call.span);
    const [left, right] = node?.kind === "BinOp" ? [node.left, node.right] : [call.span, call.span];
    return conditionValue(kind, [
      { value: reflected ? other : self, span: left },
      { value: reflected ? self : other, span: right },
    ]);
  };
}

const baseClass = once((): ClassValue =>
  nativeClass("airflow.sdk.BaseAsset", Instance, {
    methods: {
      __or__: combine("any", false),
      __ror__: combine("any", true),
      __and__: combine("all", false),
      __rand__: combine("all", true),
    },
  }),
);

function textOrUnknown(runtime: Runtime, value: Value): string | Unknown {
  if (value instanceof Container) return runtime.unknown("the name or URI of an asset is not text");
  return value instanceof Unknown ? value : runtime.str(value);
}

export function declare(self: Instance, runtime: Runtime, name: Value, uri: Value, origin: Origin): void {
  const draft = new AssetDraft(textOrUnknown(runtime, name), textOrUnknown(runtime, uri), origin);
  const { writtenUri } = draft;
  states.set(self, draft);
  self.attributes.set("name", draft.name);
  self.attributes.set("uri", typeof writtenUri === "string" ? normaliseUri(writtenUri, "3.3") : writtenUri);
  for (const field of ["group", "extra", "watchers"]) {
    self.attributes.set(field, given(origin, field)?.value ?? runtime.unknown(`the asset's ${field} is not given`));
  }
  runtime.record(draft);
}

function assetClassNamed(api: string, bases: readonly ClassValue[]): ClassValue {
  return nativeClass(`airflow.sdk.${api}`, Instance, {
    bases,
    methods: {
      __init__(self, call) {
        // Airflow 2's Dataset takes (uri, extra).
        const isAirflow2 = api === "Dataset" && typeof call.args[1] !== "string" && !call.kwargs.has("uri");
        const origin = constructionOf(self, call, api, isAirflow2 ? ["uri", "extra"] : ["name", "uri"]);
        const name = given(origin, "name")?.value ?? call.doubt;
        const uri = given(origin, "uri")?.value ?? call.doubt ?? name;
        if (uri === undefined) throw pyError("TypeError", `${api}() requires either 'name' or 'uri'`);
        declare(self, call.runtime, name ?? uri, uri, origin);
        return null;
      },
    },
    statics: { ref: (call) => make(baseClass(), { kind: "ref", origin: originOf(call, "Asset.ref") }) },
  });
}

export const assetClass = once(() => assetClassNamed("Asset", [baseClass()]));
export const datasetClass = once(() => assetClassNamed("Dataset", [assetClass()]));

export const aliasClass = once(() =>
  nativeClass("airflow.sdk.AssetAlias", Instance, {
    bases: [baseClass()],
    methods: {
      __init__(self, call) {
        states.set(self, { kind: "alias", origin: constructionOf(self, call, "AssetAlias", ["name"]) });
        self.attributes.set("name", call.arg(0, "name"));
        return null;
      },
    },
  }),
);

function conditionClass(name: string, kind: "any" | "all"): ClassValue {
  return nativeClass(`airflow.sdk.${name}`, Instance, {
    bases: [baseClass()],
    methods: {
      __init__(self, call) {
        const values = call.doubt ? [...call.args, call.doubt] : call.args;
        const operands = values.map((value, index) => ({ value, span: call.argSpans[index] ?? call.span }));
        states.set(self, { kind, operands });
        return null;
      },
    },
  });
}

export const assetAnyClass = once(() => conditionClass("AssetAny", "any"));
export const assetAllClass = once(() => conditionClass("AssetAll", "all"));
