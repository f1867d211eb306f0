/** Holds what a DAG waits for against what Dagster waits for. */
import { assetsIn } from "../expressions";
import type { AirflowAsset, AssetExpression, Mapper } from "../types";
import { isSame } from "./helpers";
import { namesText } from "./wording";

function isMet(expression: AssetExpression, updated: ReadonlySet<string>): boolean {
  if (expression.kind === "asset") return updated.has(expression.asset.uri);
  const met = (operand: AssetExpression): boolean => isMet(operand, updated);
  return expression.kind === "any" ? expression.operands.some(met) : expression.operands.every(met);
}

/** Past this many, the ways to meet a condition are not all tried. */
const MOST_WAYS = 256;

/** Sets of assets whose updates are enough. */
function waysToMeet(expression: AssetExpression): AirflowAsset[][] {
  if (expression.kind === "asset") return [[expression.asset]];
  const inner = expression.operands.map(waysToMeet);
  if (expression.kind === "any") return inner.flat();
  return inner.reduce(
    (ways, next) => ways.flatMap((way) => next.map((more) => [...way, ...more])).slice(0, MOST_WAYS),
    [[]],
  );
}

function shape(expression: AssetExpression): string {
  return expression.kind === "asset"
    ? expression.asset.uri
    : `${expression.kind}(${expression.operands.map(shape).sort().join(" ")})`;
}

export interface UpstreamDifference {
  readonly text: string;
  /** Dagster runs on one update, where the DAG waits for all. */
  readonly waitsForMore?: boolean;
  /** The asset that the DAG should not wait on. */
  readonly stray?: AirflowAsset;
}

export function upstreamDifference(wanted: AssetExpression, actual: AssetExpression): UpstreamDifference | undefined {
  if (shape(wanted) === shape(actual)) return undefined;
  const [theirs, ours] = [assetsIn(wanted), assetsIn(actual)];
  const only = (assets: AirflowAsset[], others: AirflowAsset[]): AirflowAsset[] => {
    const uris = new Set(others.map(({ uri }) => uri));
    return assets.filter(({ uri }) => !uris.has(uri));
  };
  const [[lacking], [stray]] = [only(theirs, ours), only(ours, theirs)];
  if (lacking && stray) return { text: `Dagster follows ${lacking.uri}; this DAG waits on ${stray.uri}.`, stray };
  if (stray) return { text: `This DAG waits on ${stray.name}, which does not trigger it in Dagster.`, stray };
  if (lacking) return { text: `Dagster also follows ${lacking.name}; this DAG does not.` };
  const unmet = (ways: AssetExpression, other: AssetExpression): AirflowAsset[] | undefined =>
    waysToMeet(ways).find((way) => !isMet(other, new Set(way.map(({ uri }) => uri))));
  const update = (assets: AirflowAsset[]): string =>
    `When only ${namesText(assets)} update${assets.length > 1 ? "" : "s"}`;
  const missed = unmet(wanted, actual);
  if (missed) {
    return {
      text: `${update(missed)}, Dagster runs; this DAG also waits for ${namesText(only(ours, missed))}.`,
      waitsForMore: true,
    };
  }
  const early = unmet(actual, wanted);
  return (
    early && { text: `${update(early)}, this DAG runs; Dagster also waits for ${namesText(only(theirs, early))}.` }
  );
}

/** What differs between two mappers of one upstream. */
export function mapperDifference(name: string, wanted: Mapper, actual: Mapper): string | undefined {
  const comparable = (mapper: Mapper): object =>
    mapper.kind === "rollup" || mapper.kind === "start-of" ? { ...mapper, from: undefined } : mapper;
  if (isSame(comparable(wanted), comparable(actual))) return undefined;
  if ("to" in wanted && "to" in actual && wanted.kind === actual.kind && wanted.to === actual.to) {
    if (wanted.inputFormat !== actual.inputFormat) {
      return `The keys of ${name} look like ${wanted.inputFormat}; this DAG reads them as ${actual.inputFormat}.`;
    }
    if (wanted.outputFormat !== actual.outputFormat) {
      return `Dagster's keys look like ${wanted.outputFormat}; this DAG's look like ${actual.outputFormat}.`;
    }
    return `Dagster maps the keys of ${name} in ${wanted.timezone}; this DAG maps them in ${actual.timezone}.`;
  }
  const ours = actual.kind === "generated" && wanted.kind === "generated" ? "follows another one" : mapperText(actual);
  return `Of ${name}, Dagster ${mapperText(wanted)}; this DAG ${ours}.`;
}

function mapperText(mapper: Mapper): string {
  switch (mapper.kind) {
    case "identity":
      return "runs each key as it is";
    case "rollup":
      return `waits for a whole ${mapper.to}`;
    case "start-of":
      return `runs the ${mapper.to} of each key without waiting for the rest`;
    case "fan-out":
      return `runs every ${mapper.to} of a ${mapper.from}`;
    case "generated":
      return "follows a partition mapping";
  }
}
