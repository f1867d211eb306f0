import { Instance, libraryName, type Value } from "../../python/values";
import type { KeyMapper, MapperWindow, Origin, Period, TemporalMapper } from "../model";
import { zoneOf } from "../objects/dates";
import { recordingOf } from "../objects/recorded";
import { given } from "../origin";

export const DEFAULT_KEY_FORMAT = "%Y-%m-%dT%H:%M:%S";

const OUTPUT_FORMATS: Readonly<Record<Period, string>> = {
  hour: "%Y-%m-%dT%H",
  day: "%Y-%m-%d",
  week: "%Y-%m-%d (W%V)",
  month: "%Y-%m",
  quarter: "%Y-Q{quarter}",
  year: "%Y",
};

/** The members of each window, which a fan-out formats by default. */
export const MEMBERS: Readonly<Record<string, Period>> = {
  day: "hour",
  week: "day",
  month: "day",
  quarter: "month",
  year: "month",
};

function periodIn(api: string): Period | undefined {
  const name = /^(?:StartOf)?(\w+?)(?:Mapper|Window)$/.exec(api)?.[1]?.toLowerCase();
  return Object.keys(OUTPUT_FORMATS).find((period): period is Period => period === name);
}

export function mapperOf(value: Value | undefined): KeyMapper {
  if (value === undefined) return { kind: "identity" };
  const recorded = recordingOf(value);
  if (!recorded) return value instanceof Instance ? { kind: "custom", instance: value } : { kind: "other", name: "…" };
  const { origin, args } = recorded;
  const argument = (name: string): Value | undefined => given(origin, name)?.value;
  const [upstream, window] = [() => mapperOf(argument("upstream_mapper")), windowOf(argument("window"))];
  switch (origin.api) {
    case "IdentityMapper":
      return { kind: "identity" };
    case "ChainMapper":
      return { kind: "chain", mappers: args.map(mapperOf) };
    case "RollupMapper": {
      const policy = argument("wait_policy");
      const waitsForAll = policy === undefined || recordingOf(policy)?.origin.api === "WaitForAll";
      return { kind: "rollup", upstream: upstream(), window, waitsForAll };
    }
    case "FanOutMapper": {
      const written = argument("downstream_mapper");
      const member = window && MEMBERS[window.period];
      const implied = member && temporalMapper(member, { ...origin, arguments: new Map() });
      return { kind: "fan-out", upstream: upstream(), window, downstream: (!written && implied) || mapperOf(written) };
    }
    default: {
      const period = periodIn(origin.api);
      return (period && temporalMapper(period, origin)) || { kind: "other", name: origin.api };
    }
  }
}

function temporalMapper(period: Period, origin: Origin): TemporalMapper | undefined {
  const inputFormat = given(origin, "input_format")?.value ?? origin.doubt ?? DEFAULT_KEY_FORMAT;
  const outputFormat = given(origin, "output_format")?.value ?? OUTPUT_FORMATS[period];
  const timezone = zoneOf(given(origin, "timezone")?.value ?? "UTC");
  if (typeof inputFormat !== "string" || typeof outputFormat !== "string" || !timezone) return undefined;
  return { kind: "start-of", period, inputFormat, outputFormat, timezone, origin };
}

function windowOf(value: Value | undefined): MapperWindow | undefined {
  const origin = recordingOf(value)?.origin;
  if (!origin) return undefined;
  const direction = given(origin, "direction")?.value;
  const name = typeof direction === "string" ? direction : libraryName(direction);
  if (direction !== undefined && name === undefined) return undefined;
  return { period: periodIn(origin.api) ?? "segments", backward: /backward$/i.test(name ?? "") };
}
