/** An integration's translator class, through which a project sets the keys, groups and conditions of its assets. */
import type { Call } from "../../python/call";
import { PyError } from "../../python/errors";
import { nativeClass, once } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { type ClassValue, FunctionValue, Instance, Unknown, type Value } from "../../python/values";
import { Args } from "../api/args";
import { AssetKey } from "../api/keys";
import { as } from "../api/objects";
import { blankSpec, replaceAttributes, Spec, type SpecDraft, specProperty } from "../api/specs";
import { defaultKey, field, textField } from "./dbtManifest";

/** Each method that a project may override, and the attribute that it gives. */
const GETTERS: Readonly<Record<string, string>> = {
  get_asset_key: "key",
  get_group_name: "group_name",
  get_owners: "owners",
  get_tags: "tags",
  get_partitions_def: "partitions_def",
  get_freshness_policy: "freshness_policy",
  get_auto_materialize_policy: "auto_materialize_policy",
  get_automation_condition: "automation_condition",
};

/** One asset that is being translated. */
export interface Subject {
  /** What the integration itself would make of it. */
  readonly spec: SpecDraft;
  /** What the getters are passed. */
  readonly properties: Value;
  /** What `get_asset_spec` is passed, where that is more than `properties`. */
  readonly specArguments?: readonly Value[];
  /** Finds the asset that the project's code asks about, if that is another. */
  readonly lookUp?: (args: readonly Value[]) => Subject | undefined;
}

const subjects = (): Subject[] => [];

function subjectFor(runtime: Runtime, args: readonly Value[]): Subject {
  const current = runtime.state(subjects).at(-1);
  if (current) return current.lookUp?.(args) ?? current;
  // The project calls its translator itself, with a dbt node or with a manifest and an id.
  const [first = null, id] = args;
  const properties =
    (typeof id === "string" ? (field(first, "nodes", id) ?? field(first, "sources", id)) : first) ?? null;
  if (textField(properties, "resource_type") === undefined) {
    throw (
      args.find((each) => each instanceof Unknown) ??
      runtime.unknown("what this translator makes of that is not modelled")
    );
  }
  return { spec: blankSpec(new AssetKey(defaultKey(properties)), Args.of("AssetSpec", runtime, [])), properties };
}

function overridden(translator: Instance, name: string): FunctionValue | undefined {
  const method = translator.cls.lookup(name);
  return method instanceof FunctionValue ? method : undefined;
}

/** An exception gives an unknown: the data that the method expects may not be there. */
function callMethod(runtime: Runtime, translator: Instance, method: FunctionValue, args: readonly Value[]): Value {
  const result = runtime.attempt(() => runtime.call(method, [translator, ...args]));
  return result instanceof PyError
    ? runtime.unknown(`${method.name} raises ${result.type}: ${result.message}`)
    : result;
}

function fromGetters(runtime: Runtime, translator: Instance, { spec, properties }: Subject): SpecDraft {
  return Object.entries(GETTERS).reduce((draft, [name, attribute]) => {
    const method = overridden(translator, name);
    if (!method || (attribute === "key" && spec.opaque)) return draft;
    const value = callMethod(runtime, translator, method, [properties]);
    const span = method.node.kind === "FunctionDef" ? method.node.nameSpan : method.node;
    return value === null ? draft : replaceAttributes(draft, Args.of(name, runtime, [[attribute, value]], span));
  }, spec);
}

export const translatorClass = once((): ClassValue => {
  const getters = Object.entries(GETTERS).map(([name, attribute]) => {
    const get = (_: Instance, { runtime, args, kwargs }: Call): Value => {
      return specProperty(subjectFor(runtime, [...args, ...kwargs.values()]).spec, attribute);
    };
    return [name, get] as const;
  });
  return nativeClass("dagster.IntegrationTranslator", Instance, {
    methods: {
      ...Object.fromEntries(getters),
      __init__: (self, call) => {
        self.attributes.set("settings", call.optional(0, "settings") ?? null);
        return null;
      },
      __getattr__: (_, call) => call.runtime.unknown(`a translator's ${call.text(0)} is not modelled`),
      get_asset_spec: (self, { runtime, args, kwargs }) =>
        new Spec(fromGetters(runtime, self, subjectFor(runtime, [...args, ...kwargs.values()]))),
    },
  });
});

/** What the project's translator makes of one asset. An opaque group keeps its name, and what is known of the rest. */
export function translate(runtime: Runtime, translator: Value | undefined, subject: Subject): SpecDraft {
  if (!(translator instanceof Instance)) return subject.spec;
  const open = runtime.state(subjects);
  open.push(subject);
  try {
    const method = overridden(translator, "get_asset_spec");
    const result = method && callMethod(runtime, translator, method, subject.specArguments ?? [subject.properties]);
    const draft =
      result === undefined ? fromGetters(runtime, translator, subject) : (as(Spec, result)?.draft ?? subject.spec);
    const { key, opaque, provider, origin, gaps } = subject.spec;
    if (opaque) return { ...draft, key, opaque, provider, origin, gaps };
    const args = Args.of("get_asset_spec", runtime, []);
    if (result !== undefined && !as(Spec, result)) args.gap("the attributes", { value: result, span: origin.name });
    return { ...draft, provider, origin, gaps: [...draft.gaps, ...args.gaps] };
  } finally {
    open.pop();
  }
}
