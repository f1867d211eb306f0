import { awaitedBy, labelOf, mapperFor, readerOf } from "../../airflow/conditions";
import { assetKeyFormat, producersOf } from "../../airflow/tasks/outletKeys";
import { pyString } from "../../emit/python/literals";
import { strftime, strptime } from "../../zones";
import type { Rule } from "../types";
import { fix } from "./fixes/fix";
import { example } from "./shared";

export const mapperFormatMismatch: Rule = {
  name: "mapper-format-mismatch",
  side: "airflow",
  severities: ["error"],
  summary: "A mapper cannot read the keys that its producer writes.",
  explanation: `A \`StartOf...Mapper\` parses each key with its \`input_format\`, which does not follow the producer's \`key_format\`. When parsing
fails the event is dropped, with only a row in the audit log, and the DAG never runs.

Give the mapper the producer's format.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, CronPartitionTimetable, PartitionedAssetTimetable, StartOfDayMapper, dag, task

ORDERS = Asset("orders")


@dag(schedule=CronPartitionTimetable("0 * * * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-%d-%H:%M"))
def load():
    task(lambda: None, task_id="write", outlets=[ORDERS])()


@dag(schedule=PartitionedAssetTimetable(assets=ORDERS, default_partition_mapper=StartOfDayMapper()))
def report():
    task(lambda: None, task_id="read")()


load()
report()
`,
    },
    ["StartOfDayMapper()", 'StartOfDayMapper(input_format="%Y-%m-%d-%H:%M")'],
  ),
  *check({ airflow }) {
    for (const { id, schedule } of airflow.dags) {
      if (schedule.kind !== "keyed-assets") continue;
      const readings = awaitedBy(schedule).map(({ target }) => ({
        target,
        mapper: readerOf(mapperFor(schedule, target)),
        format: assetKeyFormat(airflow, airflow.assetOf(target)),
      }));
      for (const { target, mapper, format } of readings) {
        if (!mapper || format === undefined || format === mapper.inputFormat) continue;
        const key = strftime(format, SAMPLE, 0);
        const read = strptime(key, mapper.inputFormat);
        // A format may have a fixed day or hour written in, which only the mapper reads as one.
        if (read && strftime(format, read.wall, 0) === key) continue;
        const { call, name, arguments: passed } = mapper.origin;
        const servesOthers = readings.some((other) => other.mapper?.origin.call === call && other.format !== format);
        yield {
          severity: "error",
          span: passed.get("input_format")?.span ?? name,
          subjects: [id],
          message: `The keys of ${labelOf(target)} look like ${key}, which ${mapper.inputFormat} ${read ? "misreads" : `cannot read: they never start ${id}`}.`,
          related: producersOf(airflow.assetOf(target)).map(({ dag }) => ({
            span: dag.scheduleSpan,
            message: `${dag.id} writes keys as ${format}`,
          })),
          fixes: servesOthers
            ? []
            : [
                fix(`Read keys as ${format}`, (editor) =>
                  editor.at(call).setKeyword(call, "input_format", pyString(format)),
                ),
              ],
        };
      }
    }
  },
};

/** A day that cannot be taken for a month. */
const SAMPLE = Date.UTC(2027, 10, 23);
