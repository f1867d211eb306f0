/** Queue watchers: the scheme and arguments of `MessageQueueTrigger` for each provider. */
import type { QueueKind } from "../../plan/types";
import { pyCall, pyList, pyLiteral, pyString, type PlainValue } from "../python/literals";
import type { ScheduleFile } from "./types";

interface Queue {
  readonly scheme: string;
  /** The provider's package. */
  readonly requirement: string;
  /** The Airflow connection that the trigger reads. */
  readonly connection: string;
  /** Undefined if the address does not say enough. */
  arguments(address: string, connection: string): Record<string, PlainValue> | undefined;
}

export const QUEUES: Readonly<Record<QueueKind, Queue>> = {
  sqs: {
    scheme: "sqs",
    requirement: "apache-airflow-providers-amazon",
    connection: "aws_default",
    arguments: (sqs_queue, aws_conn_id) => ({ sqs_queue, aws_conn_id }),
  },
  kafka: {
    scheme: "kafka",
    requirement: "apache-airflow-providers-apache-kafka",
    connection: "kafka_default",
    arguments: (topic, kafka_config_id) => ({ topics: [topic], kafka_config_id }),
  },
  pubsub: {
    scheme: "google+pubsub",
    requirement: "apache-airflow-providers-google",
    connection: "google_cloud_default",
    arguments(address, gcp_conn_id) {
      const [, project_id, subscription] = /^projects\/([^/]+)\/subscriptions\/([^/]+)$/.exec(address) ?? [];
      if (!project_id || !subscription) return undefined;
      return { project_id, subscription, max_messages: 1, ack_messages: true, gcp_conn_id };
    },
  },
  "service-bus": {
    scheme: "azure+servicebus",
    requirement: "apache-airflow-providers-microsoft-azure",
    connection: "azure_service_bus_default",
    arguments: (queue, azure_service_bus_conn_id) => ({ queues: [queue], azure_service_bus_conn_id }),
  },
  "ibm-mq": {
    scheme: "ibmmq",
    requirement: "apache-airflow-providers-ibm-mq",
    connection: "mq_default",
    arguments: (queue_name, mq_conn_id) => ({ queue_name, mq_conn_id }),
  },
  redis: {
    scheme: "redis+pubsub",
    requirement: "apache-airflow-providers-redis",
    connection: "redis_default",
    arguments: (channel, redis_conn_id) => ({ channels: [channel], redis_conn_id, poll_interval: 1 }),
  },
};

export function triggerArguments(kind: QueueKind, address: string | undefined): Record<string, PlainValue> | undefined {
  return address === undefined ? undefined : QUEUES[kind].arguments(address, QUEUES[kind].connection);
}

/** An asset that gets an event for each message. Undefined if the queue's address is not known. */
export function watchedAsset(kind: QueueKind, address: string | undefined, file: ScheduleFile): string | undefined {
  const given = triggerArguments(kind, address);
  if (given === undefined || address === undefined) return undefined;
  const { imports } = file;
  const trigger = pyCall(
    imports.from("airflow.providers.common.messaging.triggers.msg_queue", "MessageQueueTrigger"),
    [],
    {
      scheme: pyString(QUEUES[kind].scheme),
      ...Object.fromEntries(Object.entries(given).map(([name, value]) => [name, pyLiteral(value)])),
    },
  );
  // Airflow takes only ASCII here, and leaves a URI with an `x-` scheme as it is.
  const path = `${kind}/${encodeURIComponent(address)}`;
  const watcher = pyCall(imports.from("airflow.sdk", "AssetWatcher"), [], {
    name: pyString(`${kind}_watcher`),
    trigger,
  });
  const asset = pyCall(imports.from("airflow.sdk", "Asset"), [], {
    name: pyString(`queue/${path}`),
    uri: pyString(`x-queue://${path}`),
    watchers: pyList([watcher]),
  });
  return file.constant("QUEUE", asset);
}
