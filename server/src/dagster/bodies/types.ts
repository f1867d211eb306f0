export type QueueKind = "sqs" | "kafka" | "pubsub" | "service-bus" | "ibm-mq" | "redis";
