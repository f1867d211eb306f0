import { normaliseUri } from "../airflow/uri";
import type { Key } from "../dagster/model";
import type { Settings } from "../settings/settings";
import type { AirflowAsset } from "./types";

/** Airflow allows 250 characters, and a relay's suffix must still fit. */
const MAX_ID_LENGTH = 230;

/** A DAG or task id that is also a safe file name. */
export function safeId(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, MAX_ID_LENGTH) || "_";
}

export function idOfKey(key: Key): string {
  return safeId(key.replaceAll("/", "__"));
}

/** The first of `wanted` that is free, or else the last of them with a number. */
export function freeName(wanted: readonly string[], isTaken: (name: string) => boolean): string {
  const free = wanted.find((name) => !isTaken(name));
  if (free !== undefined) return free;
  for (let number = 2; ; number++) {
    const name = `${wanted.at(-1)}_${number}`;
    if (!isTaken(name)) return name;
  }
}

/** Names assets for Airflow, which takes only ASCII, and keeps two names for the parameters of `@asset`. */
export function assetNamer({ uriPrefix, uris, airflowVersion }: Settings): (key: Key) => AirflowAsset {
  const named = new Map<Key, AirflowAsset>();
  const escape = (text: string, unsafe: RegExp): string =>
    text.replace(unsafe, (character) => Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&"));
  return (key) => {
    let asset = named.get(key);
    if (!asset) {
      const name = key === "self" || key === "context" ? `${key}/` : escape(key, /[^ -~]/gu);
      const uri = normaliseUri(uris.get(key) ?? uriPrefix + escape(key, /[^\w./~-]/gu), airflowVersion);
      named.set(key, (asset = { name, uri }));
    }
    return asset;
  };
}

/** An asset that only carries a signal from a relay to the DAG that it serves. */
export function signalAsset(relayId: string): AirflowAsset {
  return { name: `relays/${relayId}`, uri: `dagster://relays/${relayId}` };
}
