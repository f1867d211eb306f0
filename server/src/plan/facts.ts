import type { Requests, SensorBody } from "../dagster/bodies/types";
import type { Asset, Key } from "../dagster/model";
import type { AirflowVersion } from "../settings/settings";
import type { Automation } from "./automation";
import type { Timing } from "./timing";
import type { Mapper, PlannedDag, RowSubject } from "./types";

/** An asset whose updates start a DAG. */
export interface Upstream {
  readonly key: Key;
  /** Undefined where the workspace does not define it. */
  readonly asset?: Asset;
  /** Which kinds of event its planned producers emit. */
  readonly keyed: boolean;
  readonly unkeyed: boolean;
  /** For an unpartitioned asset: the DAG whose runs stamp their key on it. */
  readonly stampedBy?: string;
  /** How its events reach the consumer. */
  readonly route: "direct" | "relay" | "dropped";
  readonly mapper?: Mapper;
}

/** Something that the target version of Airflow lacks. */
export interface VersionGap {
  readonly version: AirflowVersion;
  readonly feature: string;
  /** What the translation does without it, as a clause. */
  readonly instead: string;
}

/** What a row's translation rested on. Rules and deltas put it into words. */
export interface RowFacts {
  /** The alternative in force. */
  readonly choice?: string;
  readonly timings: readonly Timing[];
  readonly upstreams: readonly Upstream[];
  readonly gaps: readonly VersionGap[];
  /** Why the trigger cannot be translated. */
  readonly unfinished?: string;
  readonly automation?: Automation;
  /** Read afresh, so that its spans follow edits to the body. */
  readonly sensor?: SensorBody;
  readonly requests?: Requests;
  /** A schedule ticks on a partitioned job without naming a key. */
  readonly keyless: boolean;
  /** For an asset, check or job: every DAG that runs it. */
  readonly runIn: readonly PlannedDag[];
  /** For an asset: the rows of the triggers that run it. */
  readonly triggers: readonly { readonly kind: RowSubject["kind"]; readonly name: string }[];
}
