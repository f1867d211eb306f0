import type { Key } from "../../dagster/model";
import type { Span } from "../../python/syntax/span";
import type { Delta, Scene } from "../types";

export type { Scene };

export interface Place {
  readonly span: Span;
  readonly message: string;
}

/** A delta, and what its rule needs in order to report it in the editor. */
export interface Note extends Delta {
  /** The code at fault. A note without it is only for the table. */
  readonly span?: Span;
  /** Where `text` says what is left after our translation: the trap that the obvious one walks into. */
  readonly warning?: string;
  readonly related?: readonly Place[];
  /** If not the row itself. */
  readonly subjects?: readonly string[];
  /** The obvious translation silently changes what runs, in a rule where it mostly does not. */
  readonly isGrave?: boolean;
}

const MAX_PLACES = 10;

/** Links to the definitions of these assets. */
export function placesOf(keys: readonly Key[], scene: Scene, role: string): Place[] {
  const places: Place[] = [];
  for (const key of keys.slice(0, MAX_PLACES)) {
    const asset = scene.resolve(key);
    if (asset) places.push({ span: asset.origin.name, message: `${key} ${role}` });
  }
  return places;
}
