/** Questions about assets, and about what a DAG waits for. */
import type { Span } from "../python/syntax/span";
import type {
  AirflowSchedule,
  AssetCondition,
  AssetDeclaration,
  AssetTarget,
  AssetUse,
  Clock,
  KeyMapper,
  TemporalMapper,
} from "./model";
import { expressionAt } from "./origin";

export function usesIn(condition: AssetCondition): AssetUse[] {
  return condition.kind === "use" ? [condition.use] : condition.operands.flatMap(usesIn);
}

export function awaitedBy(schedule: AirflowSchedule): AssetUse[] {
  return "assets" in schedule ? usesIn(schedule.assets) : [];
}

export function clockOf(schedule: AirflowSchedule): Clock | undefined {
  return "timetable" in schedule ? schedule : undefined;
}

/** Whether the condition is met once just these assets have updated. */
export function isMet(condition: AssetCondition, updated: (use: AssetUse) => boolean): boolean {
  if (condition.kind === "use") return updated(condition.use);
  const met = (operand: AssetCondition): boolean => isMet(operand, updated);
  return condition.kind === "any" ? condition.operands.some(met) : condition.operands.every(met);
}

/** What to call an asset in a message. */
export function labelOf(target: AssetTarget): string {
  if (target.kind === "unknown") return target.why.display;
  return target.name ?? (target.kind === "ref" ? target.uri : undefined) ?? "";
}

export function mapperFor(schedule: AirflowSchedule & { kind: "keyed-assets" }, target: AssetTarget): KeyMapper {
  const uriOf = (each: AssetTarget): string | undefined => ("uri" in each ? each.uri : undefined);
  const isSame = (other: AssetTarget): boolean =>
    labelOf(other) === labelOf(target) || (uriOf(other) !== undefined && uriOf(other) === uriOf(target));
  return schedule.mappers.find((entry) => isSame(entry.target))?.mapper ?? schedule.defaultMapper;
}

/** The argument that gives a declaration its URI, if it is a plain string. */
export function uriLiteralOf({ origin }: AssetDeclaration): Span | undefined {
  const span = (origin.arguments.get("uri") ?? origin.arguments.get("name"))?.span;
  return span && expressionAt(span)?.kind === "Constant" ? span : undefined;
}

/** What a helper such as `asset_for("orders")` makes is declared where the helper is called. */
export function placeOf(declaration: AssetDeclaration): Span {
  const { api, name, call, callers } = declaration.origin;
  if (api === "asset") return name;
  const caller = callers.at(-1);
  const node = caller && expressionAt(caller);
  const isHelper = node?.kind === "Call" && node.args.length + node.keywords.length > 0 && !uriLiteralOf(declaration);
  return isHelper ? node : call;
}

/** The part of a mapper that parses incoming keys as times. */
export function readerOf(mapper: KeyMapper | undefined): TemporalMapper | undefined {
  if (mapper?.kind === "chain") return readerOf(mapper.mappers[0]);
  if (mapper?.kind === "rollup" || mapper?.kind === "fan-out") return readerOf(mapper.upstream);
  return mapper?.kind === "start-of" ? mapper : undefined;
}
