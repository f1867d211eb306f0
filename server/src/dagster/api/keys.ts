/** Asset keys and check keys, and what Dagster accepts in their place. */
import { PyList, PyTuple, Sequence } from "../../python/containers";
import { type Members, once } from "../../python/library";
import { parseJson } from "../../python/stdlib/json";
import { type ClassValue, type Native, Unknown, unwrap, type Value } from "../../python/values";
import type { Argument, Key } from "../model";
import { type Args, placeholder, unknownFor } from "./args";
import { api, as, dagsterClass, DagsterObject, Definition, type Draft, listOf, method } from "./objects";

export type KeyPart = string | Unknown;

export class AssetKey extends DagsterObject {
  /** An unknown part is spelled as a placeholder. */
  readonly path: readonly string[];
  readonly text: Key;
  readonly unknown: Unknown | undefined;

  /** `group` names the opaque group that it stands for, whose real keys project code must not see as known. */
  constructor(
    readonly parts: readonly KeyPart[],
    readonly group?: string,
    /** It means one asset of that group, not all. */
    readonly isMember = false,
  ) {
    super();
    this.path = group ? [group] : parts.map((part) => (typeof part === "string" ? part : placeholder(part)));
    this.text = this.path.join("/");
    this.unknown = parts.find((part) => part instanceof Unknown);
  }

  get cls(): ClassValue {
    return assetKeyClass();
  }

  /** As Dagster names ops, inputs and outputs after a key. */
  get identifier(): string {
    return this.path.join("__").replace(/[-.]/g, "_");
  }

  withPrefix(prefix: readonly KeyPart[]): AssetKey {
    return prefix.length > 0 && !this.group ? new AssetKey([...prefix, ...this.parts]) : this;
  }

  override hashKey(): string {
    return `AssetKey ${this.unknown?.serial ?? ""} ${this.path.join("\0")}`;
  }
}

/** A definition that stands for its asset keys where Dagster takes a key. */
export abstract class KeyedDefinition<D extends Draft = Draft> extends Definition<D> {
  abstract get keys(): readonly AssetKey[];
}

/** The parts of a key or prefix: a string is one part, whatever it holds. */
export function partsOf({ value, span }: Argument): KeyPart[] {
  const given = unwrap(value);
  if (given === null) return [];
  if (given instanceof AssetKey) return [...given.parts];
  if (!(given instanceof Sequence)) return [typeof given === "string" ? given : unknownFor(given, span)];
  const parts = given.items.map(unwrap).map((part) => (typeof part === "string" ? part : unknownFor(part, span)));
  return given.doubt && parts.every((part) => typeof part === "string") ? [given.doubt] : parts;
}

/** The keys that a key, a string, a list of parts or a definition stands for. */
export function keysOf(argument: Argument): readonly AssetKey[] {
  const given = unwrap(argument.value);
  if (given instanceof KeyedDefinition) return given.keys;
  return [given instanceof AssetKey ? given : new AssetKey(partsOf(argument))];
}

export function keyOf(argument: Argument): AssetKey {
  return keysOf(argument)[0] ?? new AssetKey([unknownFor(undefined, argument.span)]);
}

/** As `keysOf`, but a string is split at each `/`, as in selections. */
export function userKeysOf(argument: Argument): readonly AssetKey[] {
  const given = unwrap(argument.value);
  return typeof given === "string" ? [new AssetKey(given.split("/"))] : keysOf(argument);
}

/** `key`, or else `key_prefix` followed by this name. */
export function keyFrom(args: Args, name: KeyPart): AssetKey {
  if (args.get("key") !== undefined) return keyOf(args.argument("key"));
  return new AssetKey([...partsOf(args.argument("key_prefix")), name].filter((part) => part !== ""));
}

function known(key: AssetKey, text: string): Value {
  return key.unknown?.derive() ?? text;
}

const fromKey = (name: string, parameter: string, read: typeof keysOf): Native =>
  api(name, parameter, (args) => read(args.argument(parameter))[0] ?? null);

const assetKeyClass = once((): ClassValue => {
  const repr = (self: AssetKey): Value => known(self, `AssetKey([${self.path.map((part) => `'${part}'`).join(", ")}])`);
  const json = (self: AssetKey): Value => known(self, `[${self.path.map((part) => JSON.stringify(part)).join(", ")}]`);
  return dagsterClass("AssetKey", AssetKey, {
    construct: fromKey("AssetKey", "path", keysOf),
    statics: {
      from_user_string: fromKey("AssetKey.from_user_string", "asset_key_string", userKeysOf),
      from_db_string: (call) =>
        keyOf({ value: parseJson(call.runtime, call.text(0, "asset_key_string")), span: call.span }),
      from_coercible: fromKey("AssetKey.from_coercible", "arg", keysOf),
      from_coercible_or_definition: fromKey("AssetKey.from_coercible_or_definition", "arg", keysOf),
    },
    properties: {
      path: (self) => (self.group ? known(self, "") : new PyList([...self.parts])),
      parts: (self) => (self.group ? known(self, "") : new PyTuple([...self.parts])),
    },
    methods: {
      to_user_string: (self) => known(self, self.text),
      to_string: json,
      to_db_string: json,
      __str__: repr,
      __repr__: repr,
      to_python_identifier: method("AssetKey.to_python_identifier", "suffix", (self, args) => {
        const key = new AssetKey([...self.parts, ...partsOf(args.argument("suffix"))]);
        return known(key, key.identifier);
      }),
      with_prefix: method("AssetKey.with_prefix", "prefix", (self, args) =>
        self.withPrefix(partsOf(args.argument("prefix"))),
      ),
      has_prefix: method("AssetKey.has_prefix", "prefix", (self, args) => {
        const prefix = new AssetKey(partsOf(args.argument("prefix")));
        return self.unknown ?? prefix.unknown ?? prefix.path.every((part, index) => part === self.path[index]);
      }),
      // Before 1.9 a key was a named tuple of its path.
      __getitem__: (self, call) => call.runtime.getItem(new PyTuple([new PyList([...self.parts])]), call.arg(0)),
      __lt__: (self, call) =>
        call.runtime.compare(
          "<",
          new PyList([...self.parts]),
          listOf(as(AssetKey, call.arg(0))?.parts ?? [], (part) => part),
        ),
    },
  });
});

export class AssetCheckKey extends DagsterObject {
  constructor(
    readonly asset: AssetKey,
    readonly name: KeyPart,
  ) {
    super();
  }

  get cls(): ClassValue {
    return checkKeyClass();
  }

  override hashKey(): string {
    return `AssetCheckKey ${this.asset.withPrefix([this.name]).hashKey()}`;
  }
}

const checkKeyClass = once((): ClassValue =>
  dagsterClass("AssetCheckKey", AssetCheckKey, {
    construct: api("AssetCheckKey", "asset_key name", (args) => {
      return new AssetCheckKey(keyOf(args.argument("asset_key")), args.textOrUnknown("name") ?? "");
    }),
    properties: { asset_key: (self) => self.asset, name: (self) => self.name },
    methods: {
      to_user_string: ({ asset, name }) => (name instanceof Unknown ? name : known(asset, `${asset.text}:${name}`)),
    },
  }),
);

export function keysApi(): Members {
  return { AssetKey: assetKeyClass(), AssetCheckKey: checkKeyClass() };
}
