/** A planned schedule as the `schedule=` argument of a DAG. */
import { moduleOf } from "../../airflow/versions";
import { assetsIn } from "../../plan/expressions";
import type { AssetExpression, DagSchedule, Mapper, Period } from "../../plan/types";
import type { AirflowVersion } from "../../settings/settings";
import type { RunImmediately, Timetable } from "../../time/types";
import { SECOND } from "../../zones";
import { pyCall, pyDict, pyList, pyLiteral, pyString, pyTimedelta, type Keywords } from "../python/literals";
import { mappingExpression, partitionsName, timePartitionsName } from "./partitions";
import { watchedAsset } from "./queues";
import type { ScheduleFile } from "./types";

type BuiltInMapper = Extract<Mapper, { from: Period }>;

const PERIODS: Readonly<Record<Period, string>> = {
  hour: "Hour",
  day: "Day",
  week: "Week",
  month: "Month",
  quarter: "Quarter",
  year: "Year",
};

export function scheduleExpression(schedule: DagSchedule, file: ScheduleFile, version: AirflowVersion): string {
  return new ScheduleWriter(file, version).schedule(schedule);
}

class ScheduleWriter {
  constructor(
    private readonly file: ScheduleFile,
    private readonly version: AirflowVersion,
  ) {}

  schedule(schedule: DagSchedule): string {
    switch (schedule.kind) {
      case "manual":
      case "unfinished":
        return "None";
      case "time":
        return this.timetable(schedule.timetable);
      case "assets":
        return schedule.assets.kind === "asset" ? pyList([this.assets(schedule.assets)]) : this.assets(schedule.assets);
      case "time-or-assets":
        return this.airflow("AssetOrTimeSchedule", [], {
          timetable: this.timetable(schedule.timetable),
          assets: this.assets(schedule.assets),
        });
      case "keyed-assets":
        return this.keyedAssets(schedule.assets, schedule.mappers);
      case "keyed-at-runtime":
        return this.airflow("PartitionedAtRuntime");
      case "queue": {
        const asset = watchedAsset(schedule.queue, schedule.address, this.file);
        return asset === undefined ? "None" : pyList([asset]);
      }
    }
  }

  private airflow(name: string, positional: readonly string[] = [], keywords: Keywords = {}): string {
    const module = moduleOf(name, this.version);
    if (module === undefined) throw new Error(`The plan needs ${name}, which Airflow ${this.version} lacks`);
    return pyCall(this.file.imports.from(module, name), positional, keywords);
  }

  private timetable(timetable: Timetable): string {
    switch (timetable.kind) {
      case "cron-trigger":
        return this.airflow(
          timetable.crons.length > 1 ? "MultipleCronTriggerTimetable" : "CronTriggerTimetable",
          timetable.crons.map(pyString),
          { timezone: pyString(timetable.timezone), run_immediately: this.runImmediately(timetable.runImmediately) },
        );
      case "cron-interval":
        return this.airflow("CronDataIntervalTimetable", [pyString(timetable.cron)], {
          timezone: pyString(timetable.timezone),
        });
      case "cron-partition":
        return this.airflow("CronPartitionTimetable", [pyString(timetable.cron)], {
          timezone: pyString(timetable.timezone),
          run_offset: String(timetable.runOffset),
          key_format: pyString(timetable.keyFormat),
          run_immediately: this.runImmediately(timetable.runImmediately),
        });
      case "delta":
        return this.airflow(timetable.dataInterval ? "DeltaDataIntervalTimetable" : "DeltaTriggerTimetable", [
          pyTimedelta(timetable.every / SECOND, this.file.imports),
        ]);
      case "generated":
        return pyCall(
          this.file.imports.from("include.timetables", "LastPartitionTimetable"),
          [pyString(timetable.cron)],
          {
            partitions: timePartitionsName(timetable.partitions, this.file),
            skip_excluded: timetable.skipsExcluded ? "True" : undefined,
          },
        );
    }
  }

  private runImmediately(value: RunImmediately | undefined): string | undefined {
    if (value === undefined) return undefined;
    return typeof value === "number" ? pyTimedelta(value / SECOND, this.file.imports) : pyLiteral(value);
  }

  private assets(expression: AssetExpression, nested = false): string {
    if (expression.kind === "asset") return this.file.asset(expression.asset);
    const { kind, operands } = expression;
    // Each operator nests one level deeper, and Airflow walks them by recursion.
    if (operands.length > 8)
      return this.airflow(
        kind === "any" ? "AssetAny" : "AssetAll",
        operands.map((operand) => this.assets(operand)),
      );
    const joined = operands.map((operand) => this.assets(operand, true)).join(kind === "any" ? " | " : " & ");
    return nested && operands.length > 1 ? `(${joined})` : joined;
  }

  private keyedAssets(assets: AssetExpression, mappers: ReadonlyMap<string, Mapper>): string {
    const config = assetsIn(assets).flatMap((asset) => {
      const mapper = mappers.get(asset.name);
      return mapper && mapper.kind !== "identity" ? [[this.file.asset(asset), this.mapper(mapper)] as const] : [];
    });
    return this.airflow("PartitionedAssetTimetable", [], {
      assets: this.assets(assets),
      partition_mapper_config: config.length > 0 ? pyDict(config) : undefined,
    });
  }

  private mapper(mapper: Exclude<Mapper, { kind: "identity" }>): string {
    if (mapper.kind !== "generated") return this.builtInMapper(mapper);
    const { imports } = this.file;
    const name = imports.from("include.mappers", mapper.waitForAll ? "AllParentsMapper" : "ChildrenMapper");
    return pyCall(name, [mappingExpression(mapper.mapping, imports) ?? "None"], {
      upstream: partitionsName(mapper.upstream, this.file),
      downstream: partitionsName(mapper.downstream, this.file),
    });
  }

  private builtInMapper({ kind, from, to, inputFormat, outputFormat, timezone }: BuiltInMapper): string {
    const startOf = (period: Period, formats: Keywords): string =>
      this.airflow(`StartOf${PERIODS[period]}Mapper`, [], {
        ...formats,
        timezone: timezone === "UTC" ? undefined : pyString(timezone),
      });
    const [input_format, output_format] = [pyString(inputFormat), pyString(outputFormat)];
    if (kind === "start-of") return startOf(to, { input_format, output_format });
    if (kind === "rollup")
      return this.airflow("RollupMapper", [], {
        upstream_mapper: startOf(to, { input_format, output_format }),
        window: this.airflow(`${PERIODS[to]}Window`),
      });
    return this.airflow("FanOutMapper", [], {
      upstream_mapper: startOf(from, { input_format }),
      window: this.airflow(`${PERIODS[from]}Window`),
      downstream_mapper: startOf(to, { output_format }),
    });
  }
}
