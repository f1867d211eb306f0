import { queueSensorNotes } from "../../plan/deltas/sensors";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const queueSensor: Rule = {
  name: "queue-sensor",
  side: "dagster",
  severities: ["hint"],
  summary: "A sensor that polls SQS, Kafka, Pub/Sub, Service Bus, IBM MQ or Redis.",
  explanation: `
Airflow can do better than the original here: an \`AssetWatcher\` with a \`MessageQueueTrigger\` starts a run when a message
arrives, with no polling.

The watcher takes the message off the queue, and the sensor's function no longer runs. So it is the default only where
the queue's address is known and the function does not look into messages. Otherwise the sensor stays a polling DAG, and
the choice \`watcher\` is there for when the job reads the message itself. For Redis, only channels can be watched.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    @dg.sensor(job=ingest)
    def on_upload():
        import boto3

        reply = boto3.client("sqs").receive_message(QueueUrl="https://sqs.eu-west-1.amazonaws.com/123456789012/uploads")
        for message in reply.get("Messages", []):
            yield dg.RunRequest(run_key=message["MessageId"])`),
  check: eachRow(["sensor"], reporting("hint", queueSensorNotes)),
};
