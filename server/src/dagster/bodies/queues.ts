import type { Node } from "../../python/syntax/ast";
import { valueIn, type Reach, type Site } from "./reach";
import { argumentOf, ingredients } from "./scan";
import type { QueueKind, SensorSource } from "./types";

interface QueueClient {
  readonly queue: QueueKind;
  /** Left out where the receiving method is distinctive by itself. */
  readonly library?: RegExp;
  readonly receives: RegExp;
  /** The calls that name the queue, and the argument that does. */
  readonly address: readonly [call: RegExp, keyword: string, position?: number];
}

const CLIENTS: readonly QueueClient[] = [
  {
    queue: "service-bus",
    library: /^azure\.servicebus/,
    receives: /^(get_(queue|subscription)_receiver|receive_messages)$/,
    address: [/^get_queue_receiver$/, "queue_name", 0],
  },
  { queue: "sqs", receives: /^receive_message$/, address: [/^receive_message$/, "QueueUrl"] },
  { queue: "sqs", library: /^boto3/, receives: /^receive_messages$/, address: [/^Queue$/, "url", 0] },
  {
    queue: "kafka",
    library: /^(kafka|confluent_kafka|aiokafka)\b/,
    receives: /^((AIO)?KafkaConsumer|Consumer|poll|consume)$/,
    address: [/^((AIO)?KafkaConsumer|subscribe)$/, "topics", 0],
  },
  {
    queue: "pubsub",
    library: /^google\.(cloud\.)?pubsub/,
    receives: /^(pull|subscribe)$/,
    address: [/^(pull|subscribe)$/, "subscription", 0],
  },
  { queue: "ibm-mq", library: /^(pymqi|ibmmq)\b/, receives: /^get$/, address: [/^Queue$/, "name", 1] },
  {
    queue: "redis",
    library: /^redis\b/,
    receives: /^(b?[lr]pop|xread(group)?|get_message|listen)$/,
    address: [/^(subscribe|b?[lr]pop)$/, "name", 0],
  },
];

function readsPayload(node: Node): boolean {
  const name = node.kind === "Attribute" ? node.attr : node.kind === "Constant" && node.value;
  return typeof name === "string" && /^(body|data|value|loads|(message_?)?attributes)$/i.test(name);
}

export function queueOf({ sites, functions }: Reach): SensorSource | undefined {
  const outside = sites.filter(({ followed }) => !followed);
  const calls = (pattern: RegExp): Site[] => outside.filter(({ name }) => pattern.test(name));
  const client = CLIENTS.find(
    ({ library, receives }) =>
      outside.some(({ name }) => receives.test(name)) &&
      (!library || outside.some((site) => library.test(site.library ?? ""))),
  );
  if (!client) return undefined;
  const [naming, keyword, position] = client.address;
  const addresses = calls(naming).map(({ call, within }) => {
    const argument = argumentOf(call, keyword, position);
    const only = argument?.kind === "List" && argument.elts.length === 1 ? argument.elts[0] : argument;
    return only && valueIn(within, only);
  });
  return {
    kind: "queue",
    queue: client.queue,
    address: addresses.find((address) => typeof address === "string"),
    watchable: client.queue !== "redis" || calls(/^subscribe$/).length > 0,
    filters: functions.some(({ scan }) =>
      scan.nodes.some((node) => "test" in node && ingredients(scan, node.test).some(readsPayload)),
    ),
  };
}
