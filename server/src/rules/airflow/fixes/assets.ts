/** Assets and schedules as Python source, in a user's own file. */
import { usesIn } from "../../../airflow/conditions";
import type { AirflowDag, AssetCondition, AssetUse } from "../../../airflow/model";
import { assetStateOf } from "../../../airflow/objects/assets";
import { expressionAt } from "../../../airflow/origin";
import { normaliseUri } from "../../../airflow/uri";
import { atLeast, type Release } from "../../../airflow/versions";
import { pyCall, pyString } from "../../../emit/python/literals";
import { scheduleExpression } from "../../../emit/triggers/schedule";
import type { Analysis } from "../../../plan/analysis";
import { namedAsset } from "../../../plan/compare/helpers";
import type { AirflowAsset, DagSchedule } from "../../../plan/types";
import { boundNames } from "../../../python/syntax/scopes";
import { locate, outerSpan, type Span, textOf } from "../../../python/syntax/span";
import { AIRFLOW_VERSIONS } from "../../../settings/settings";
import type { Fix } from "../../types";
import type { FileEdit } from "./fileEdit";
import { airflowName, fix, makesOnlyOne } from "./fix";
import { contains, keywordOf, statementsOf } from "./nodes";

export interface Site {
  readonly analysis: Analysis;
  readonly file: FileEdit;
  /** Where the source will stand. */
  readonly span: Span;
  readonly release: Release;
}

/** The globals of a file that hold an asset. */
function globalsHolding({ analysis, release }: Site, path: string, { name, uri }: AirflowAsset): string[] {
  const globals = analysis.program.evaluateFile(path)?.module.attributes ?? [];
  return [...globals].flatMap(([global, value]) => {
    const state = assetStateOf(value);
    const isIt = state?.kind === "asset" && state.name === name && typeof state.writtenUri === "string";
    return isIt && normaliseUri(state.writtenUri, release) === uri ? [global] : [];
  });
}

/** A name that the file already has, else one from a module that holds no DAG, else a new declaration. */
export function assetSource(site: Site, asset: AirflowAsset): string {
  const { analysis, file, span, release } = site;
  const { airflow, program } = analysis;
  const earlier = statementsOf(file.file).filter((statement) => locate(statement).end <= locate(span).start);
  const bound = boundNames(earlier);
  const own = globalsHolding(site, file.file.path, asset).find((name) => bound.has(name));
  if (own) return own;
  for (const { origin } of airflow.assets.get(asset.uri)?.declarations ?? []) {
    const { path } = (origin.callers[0] ?? origin.call).unit.file;
    const module = program.moduleName(path);
    const isShared =
      !airflow.dags.some((dag) => dag.path === path) && program.resolveModule(module, file.file.path) === path;
    const [global] = isShared ? globalsHolding(site, path, asset) : [];
    if (global) return file.from(module, global);
  }
  return declarationSource(file, asset, release);
}

export function declarationSource(file: FileEdit, { name, uri }: AirflowAsset, release: Release): string {
  if (!atLeast(release, "3.0")) return pyCall(airflowName(file, "Dataset", release), [pyString(uri)]);
  const callee = airflowName(file, "Asset", release);
  const isPlain = normaliseUri(name, release) === uri;
  return isPlain ? pyCall(callee, [pyString(name)]) : pyCall(callee, [], { name: pyString(name), uri: pyString(uri) });
}

/** A DAG's condition written with `&` and `|`, less the assets in `without`. */
export function conditionSource(site: Site, condition: AssetCondition, without: readonly AssetUse[] = []): string {
  const uses = usesIn(condition);
  const write = (part: AssetCondition, isNested: boolean): string[] => {
    if (part.kind !== "use") {
      const operands = part.operands.flatMap((operand) => write(operand, true));
      const joined = operands.join(part.kind === "any" ? " | " : " & ");
      return operands.length > 1 ? [isNested ? `(${joined})` : joined] : operands;
    }
    const { use } = part;
    if (without.includes(use)) return [];
    const isWrittenHere =
      use.span !== site.span &&
      contains(site.span, use.span) &&
      uses.filter(({ span }) => span === use.span).length === 1;
    const asset = namedAsset(site.analysis.airflow, use.target);
    return [isWrittenHere || !asset ? textOf(use.span) : assetSource(site, asset)];
  };
  return write(condition, false).join("");
}

export function scheduleSite(analysis: Analysis, file: FileEdit, dag: AirflowDag): Site {
  const written = ["schedule", "schedule_interval", "timetable"]
    .map((name) => keywordOf(dag.origin.call, name))
    .find(Boolean);
  return { analysis, file, span: written?.value ?? dag.origin.call, release: dag.release };
}

/** Whether an edit to the DAG's own call changes this DAG alone, and cannot clash with a `**` argument. */
export function isEditable({ airflow }: Analysis, { origin }: AirflowDag): boolean {
  const call = expressionAt(origin.call);
  const spreads = call?.kind === "Call" && call.keywords.some(({ arg }) => arg === null);
  return makesOnlyOne(airflow, origin.call) && !spreads;
}

export function setSchedule(file: FileEdit, { origin }: AirflowDag, source: string): void {
  const old = keywordOf(origin.call, "schedule_interval") ?? keywordOf(origin.call, "timetable");
  if (old?.argSpan) {
    file.replace(old.argSpan, "schedule");
    file.replace(outerSpan(old.value), source);
  } else {
    file.setKeyword(origin.call, "schedule", source);
  }
}

export function scheduleFix(analysis: Analysis, dag: AirflowDag, title: string, write: (site: Site) => string): Fix[] {
  if (!isEditable(analysis, dag)) return [];
  return [
    fix(title, (editor) => {
      const file = editor.at(dag.origin.call);
      setSchedule(file, dag, write(scheduleSite(analysis, file, dag)));
    }),
  ];
}

/** Whether a planned schedule can be written into a DAG's file as it stands. */
export function canWrite({ program, settings }: Analysis, dag: AirflowDag, schedule: DagSchedule): boolean {
  if (schedule.kind === "unfinished" || schedule.kind === "queue" || !atLeast(dag.release, settings.airflowVersion))
    return false;
  const mappers = schedule.kind === "keyed-assets" ? [...schedule.mappers.values()] : [];
  const needs = [
    ...("timetable" in schedule && schedule.timetable.kind === "generated" ? ["include.timetables"] : []),
    ...(mappers.some(({ kind }) => kind === "generated") ? ["include.mappers"] : []),
  ];
  return needs.every((module) => program.resolveModule(module, dag.path) !== undefined);
}

export function plannedSource(site: Site, schedule: DagSchedule): string {
  const version = AIRFLOW_VERSIONS.find((each) => each === site.release) ?? site.analysis.settings.airflowVersion;
  const file = {
    imports: site.file,
    asset: (asset: AirflowAsset) => assetSource(site, asset),
    constant: (_name: string, expression: string) => expression,
  };
  return scheduleExpression(schedule, file, version);
}
