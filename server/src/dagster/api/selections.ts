/** `AssetSelection`, and what Dagster accepts in its place. */
import { PySet } from "../../python/containers";
import { type Members, once } from "../../python/library";
import { type ClassValue, type Native, Unknown, unwrap, type Value } from "../../python/values";
import { assetGraphOf } from "../locations/assets";
import type { Argument } from "../model";
import { parseSelection, tagSelection } from "../selection/parse";
import { Resolver } from "../selection/resolve";
import { type Attribute, combine, type Selection, spell } from "../selection/selection";
import { type Args, unknownFor } from "./args";
import { AssetsDefinition } from "./assetsDefinition";
import { AssetCheckKey, AssetKey, KeyedDefinition, partsOf, userKeysOf } from "./keys";
import { api, as, dagsterClass, DagsterObject, type Method, method, positional } from "./objects";
import { checkTreeSize } from "./treeSize";

export class AssetSelection extends DagsterObject {
  constructor(readonly selection: Selection) {
    super();
    checkTreeSize("a selection", selection, partsOfSelection);
  }

  get cls(): ClassValue {
    return selectionClass();
  }

  override hashKey(): string {
    return `AssetSelection ${spell(this.selection)}`;
  }
}

function partsOfSelection(selection: Selection): readonly Selection[] {
  if ("operands" in selection) return selection.operands;
  if (selection.op === "subtract") return [selection.left, selection.right];
  return "child" in selection ? [selection.child] : [];
}

/** From a selection, a string, a definition, or a collection of strings, keys or definitions. */
export function selectionOf(args: Args, argument: Argument, sources = false): Selection {
  const value = unwrap(argument.value);
  if (value instanceof AssetSelection) return value.selection;
  if (value instanceof KeyedDefinition || value instanceof AssetKey) return keysSelection("keys", [argument]);
  if (typeof value === "string") {
    const why = (): Unknown => new Unknown(`Dagster cannot read the selection "${value}"`, argument.span);
    return parseSelection(value, sources) ?? { op: "unknown", why: why() };
  }
  const items = args.itemsOf(argument, "the selection");
  if (items[0]?.value === argument.value) return { op: "unknown", why: unknownFor(value, argument.span) };
  const strings = items.filter((item) => typeof unwrap(item.value) === "string");
  if (strings.length === 0) return keysSelection("keys", items);
  return combine(
    "or",
    items.map((item) => selectionOf(args, item)),
  );
}

function keysSelection(op: "keys" | "checks_for", items: readonly Argument[]): Selection {
  const keys = items.flatMap((item) => {
    // A definition whose key is unknown is still in the graph, under its placeholder.
    const isDefinition = unwrap(item.value) instanceof KeyedDefinition;
    return userKeysOf(item).flatMap((key) => {
      if (key.isMember && key.unknown) return [key.text, key.unknown];
      return isDefinition || key.group ? key.text : (key.unknown ?? key.text);
    });
  });
  return withUnknowns({ op, keys: keys.filter((key) => typeof key === "string") }, keys);
}

function withUnknowns(selection: Selection, terms: readonly (string | Unknown)[]): Selection {
  const why = terms.find((term) => term instanceof Unknown);
  return why ? combine("or", [selection, { op: "unknown", why }]) : selection;
}

function termOf(argument: Argument): string | Unknown {
  const key = new AssetKey(partsOf(argument));
  return key.unknown ?? key.text;
}

function byAttribute(name: Attribute, terms: readonly (string | Unknown)[], sources: boolean): Selection {
  return withUnknowns(
    { op: "attribute", name, terms: terms.filter((term) => typeof term === "string"), sources },
    terms,
  );
}

function fromText(args: Args, name: string, select: (text: string) => Selection): Selection {
  const text = args.textOrUnknown(name) ?? "";
  return text instanceof Unknown ? { op: "unknown", why: text } : select(text);
}

function checksSelection(args: Args): Selection {
  const items = positional(args.call).map(({ value, span }) => {
    const checks = as(AssetsDefinition, value)?.checkKeys ?? (value instanceof AssetCheckKey ? [value] : undefined);
    if (!checks) return { op: "unknown", why: unknownFor(value, span) } satisfies Selection;
    const named = checks.map(({ asset, name }) => ({ asset: asset.text, name: typeof name === "string" ? name : "" }));
    return { op: "checks", checks: named } satisfies Selection;
  });
  return combine("or", items);
}

const sourcesIn = (args: Args): boolean => args.flag("include_sources");

/** Each static method: its positional parameters, and what it selects. */
const CONSTRUCTORS: Readonly<Record<string, readonly [string, (args: Args) => Selection]>> = {
  all: ["include_sources", (args) => ({ op: "all", sources: sourcesIn(args) })],
  all_asset_checks: ["", () => ({ op: "all_checks" })],
  assets: ["", (args) => keysSelection("keys", positional(args.call))],
  keys: ["", (args) => keysSelection("keys", positional(args.call))],
  checks_for_assets: ["", (args) => keysSelection("checks_for", positional(args.call))],
  checks: ["", checksSelection],
  groups: ["", (args) => byAttribute("group", positional(args.call).map(termOf), sourcesIn(args))],
  key_prefixes: ["", (args) => byAttribute("prefix", positional(args.call).map(termOf), sourcesIn(args))],
  kind: ["kind include_sources", (args) => byAttribute("kind", [termOf(args.argument("kind"))], sourcesIn(args))],
  owner: ["owner", (args) => byAttribute("owner", [termOf(args.argument("owner"))], true)],
  key_substring: [
    "key_substring include_sources",
    (args) =>
      fromText(args, "key_substring", (text) => {
        return { op: "wildcard", name: "key", pattern: `*${text}*`, sources: sourcesIn(args) };
      }),
  ],
  tag: [
    "key value include_sources",
    (args) =>
      fromText(args, "key", (key) =>
        fromText(args, "value", (text) => tagSelection(`${key}=${text}`, sourcesIn(args))),
      ),
  ],
  tag_string: [
    "string include_sources",
    (args) => fromText(args, "string", (text) => tagSelection(text, sourcesIn(args))),
  ],
  from_string: ["string include_sources", (args) => selectionOf(args, args.argument("string"), sourcesIn(args))],
  from_coercible: ["selection", (args) => selectionOf(args, args.argument("selection"))],
};

function traversal(op: "upstream" | "downstream"): Method<AssetSelection> {
  return method(`AssetSelection.${op}`, "depth include_self", ({ selection }: AssetSelection, args) => {
    const depth = args.numberOrUnknown("depth") ?? Infinity;
    if (depth instanceof Unknown) return new AssetSelection({ op: "unknown", why: depth });
    return new AssetSelection({ op, child: selection, depth, includeSelf: args.flag("include_self", true) });
  });
}

function chained(op: "sinks" | "roots" | "materializable" | "neighbors" | "upstream_sources") {
  return (self: AssetSelection): Value => new AssetSelection({ op, child: self.selection });
}

function operator(join: (self: Selection, other: Selection) => Selection): Method<AssetSelection> {
  return method("AssetSelection", "other", (self: AssetSelection, args) => {
    return new AssetSelection(join(self.selection, selectionOf(args, args.argument("other"))));
  });
}

/** The keys that a selection picks among these assets, or why they cannot be known. */
export function resolveAmong(selection: Selection, assets: readonly Value[]): ReadonlySet<string> | Unknown {
  const resolver = new Resolver(assetGraphOf(assets));
  const keys = resolver.keys(selection);
  return resolver.unknown ?? keys;
}

/** A set of keys for project code. It is in doubt if some assets are opaque or could not be read. */
function selectedKeys(selection: Selection, { assets, doubt }: AssetGraphObject): Value {
  const texts = resolveAmong(selection, assets);
  if (texts instanceof Unknown) return texts;
  const defined = new Map(
    assets.flatMap((each) => (each instanceof KeyedDefinition ? each.keys : [])).map((key) => [key.text, key]),
  );
  const keys = Array.from(texts, (text) => defined.get(text) ?? new AssetKey(text.split("/")));
  return new PySet(keys).doubting(doubt ?? keys.find((key) => key.unknown)?.unknown);
}

/** What `resolve_asset_graph` gives. */
export class AssetGraphObject extends DagsterObject {
  constructor(
    readonly assets: readonly Value[],
    readonly doubt = assets.find((each) => each instanceof Unknown),
  ) {
    super();
  }

  get cls(): ClassValue {
    return graphClass();
  }
}

function graphOf(args: Args, name: string): AssetGraphObject {
  return as(AssetGraphObject, args.get(name)) ?? new AssetGraphObject(args.items(name).map((item) => item.value));
}

const graphClass = once((): ClassValue => {
  const all = (sources: boolean) => (self: AssetGraphObject) => selectedKeys({ op: "all", sources }, self);
  return dagsterClass("AssetGraph", AssetGraphObject, {
    statics: { from_assets: api("AssetGraph.from_assets", "assets", (args) => graphOf(args, "assets")) },
    properties: { all_asset_keys: all(true), materializable_asset_keys: all(false) },
    methods: { get_all_asset_keys: all(true) },
  });
});

const selectionClass = once((): ClassValue => {
  const statics = Object.entries(CONSTRUCTORS).map(([name, [parameters, select]]): [string, Native] => [
    name,
    api(`AssetSelection.${name}`, parameters, (args) => {
      const selection = select(args);
      return new AssetSelection(
        withUnknowns(
          selection,
          args.gaps.map((gap) => gap.why),
        ),
      );
    }),
  ]);
  return dagsterClass("AssetSelection", AssetSelection, {
    statics: Object.fromEntries(statics),
    methods: {
      upstream: traversal("upstream"),
      downstream: traversal("downstream"),
      sinks: chained("sinks"),
      roots: chained("roots"),
      sources: chained("roots"),
      materializable: chained("materializable"),
      required_multi_asset_neighbors: chained("neighbors"),
      upstream_source_assets: chained("upstream_sources"),
      without_checks: (self) =>
        new AssetSelection({ op: "subtract", left: self.selection, right: { op: "all_checks" } }),
      __or__: operator((self, other) => combine("or", [self, other])),
      __ror__: operator((self, other) => combine("or", [other, self])),
      __and__: operator((self, other) => combine("and", [self, other])),
      __rand__: operator((self, other) => combine("and", [other, self])),
      __sub__: operator((left, right) => ({ op: "subtract", left, right })),
      __str__: (self) => spell(self.selection),
      resolve: method("AssetSelection.resolve", "all_assets", (self, args) =>
        selectedKeys(self.selection, graphOf(args, "all_assets")),
      ),
    },
  });
});

export function selectionsApi(): Members {
  return { AssetSelection: selectionClass(), AssetGraph: graphClass() };
}
