import type { Span } from "../../python/syntax/span";
import type { Key } from "../model";

export type QueueKind = "sqs" | "kafka" | "pubsub" | "service-bus" | "ibm-mq" | "redis";

/** What a sensor's or schedule's function asks Dagster for. Each span is the first place that does so. */
export interface Requests {
  /** False when no `RunRequest` is in sight, as in a sensor that only sends alerts. */
  readonly any: boolean;
  readonly config?: Span;
  /** The config is not the same at every tick. */
  readonly computedConfig?: Span;
  readonly partitionKey?: Span;
  readonly assetSelection?: Span;
  readonly runKey?: Span;
  readonly tags?: Span;
  readonly computedTags?: Span;
  /** The tags ask for a range of partitions in one run. */
  readonly partitionRange?: Span;
  readonly several?: Span;
  readonly skips?: Span;
  readonly addsPartitions?: Span;
  /** A call that reaches outside: to a resource, a library or Dagster's instance. */
  readonly outsideCall?: Span;
  /** The first method of Dagster's instance that it calls, other than those for dynamic partitions. */
  readonly instanceQuery?: string;
}

/** What starts a sensor's runs, judged by its body rather than by its decorator. */
export type SensorSource =
  /** `cron` is set when the body's tests of the clock spell one. */
  | { readonly kind: "clock"; readonly cron?: string; readonly timezone?: string }
  | {
      readonly kind: "assets";
      readonly assets: readonly Key[];
      readonly mode: "any" | "all";
      /** What it does beyond following them, as a clause: "filters on metadata". */
      readonly logic?: string;
    }
  | {
      readonly kind: "queue";
      readonly queue: QueueKind;
      /** The queue's URL or name, the topic, the subscription or the channel. */
      readonly address?: string;
      /** False for Redis lists and streams: Airflow's trigger only subscribes to channels. */
      readonly watchable: boolean;
      /** The body looks into a message, so it may not ask for a run for each. */
      readonly filters: boolean;
    }
  | { readonly kind: "polling" };

export interface SensorBody {
  readonly source: SensorSource;
  readonly requests: Requests;
  readonly cursor?: Span;
}
