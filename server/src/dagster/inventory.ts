/** The JSON that `dagshift inventory` prints. */
import { perObject } from "../collections";
import { displayPath } from "../paths";
import { once } from "../python/library";
import { type Span, rangeOf } from "../python/syntax/span";
import { Unknown } from "../python/values";
import { formatInZone } from "../zones";
import { isPlaceholder } from "./api/args";
import { cronsOf, labelOf } from "./conditions";
import type { Asset, CodeLocation, DagsterProject, Key, Partitions } from "./model";

type Row = Readonly<Record<string, unknown>>;
type Section = "assets" | "checks" | "jobs" | "schedules" | "sensors" | "opaque";
type Rows = Record<Section, Row[]>;

/** Each is a whole new evaluation of the workspace. */
const MAX_ALTERNATIVES = 32;

export function partitionsRow(partitions: Partitions | undefined): Row | null {
  switch (partitions?.kind) {
    case undefined:
      return null;
    case "time": {
      const { cron, timezone, fmt, start, endOffset } = partitions;
      return {
        type: "time",
        cron,
        timezone,
        fmt,
        start: formatInZone("%Y-%m-%dT%H:%M:%S", start, timezone),
        endOffset,
      };
    }
    case "static":
      return { type: "static", keys: partitions.keys.toSorted() };
    case "dynamic":
      return { type: "dynamic", name: partitions.name };
    case "multi":
      return {
        type: "multi",
        dimensions: Object.fromEntries(
          Array.from(partitions.dimensions, ([name, each]) => [name, partitionsRow(each)]),
        ),
      };
    case "unknown":
      return { type: "unknown" };
  }
}

function rowsOf(project: DagsterProject, location: CodeLocation): Rows {
  const isOpaque = (key: Key): boolean =>
    (location.assets.get(key) ?? project.resolve(location, key)?.asset)?.opaque ?? false;
  /** Real keys go under `name`. The opaque groups among them, if there are any, go under `opaque`. */
  const keys = (name: string, all: readonly Key[]): Row => {
    const opaque = all.filter(isOpaque).sort();
    return { [name]: all.filter((key) => !isOpaque(key)).sort(), ...(opaque.length > 0 && { opaque }) };
  };
  const assetRow = ({ key, deps, group, kind, partitions, condition, freshness, provider }: Asset): Row => ({
    key,
    ...keys(
      "deps",
      deps.map((dep) => dep.key),
    ),
    group,
    kind,
    partitions: partitionsRow(partitions?.value),
    automation: condition ? labelOf(condition.value) : null,
    automationCrons: condition ? sorted(cronsOf(condition.value)) : [],
    freshness: freshness.some(({ value }) => value.form !== "check"),
    origin: provider,
  });
  const assets = [...location.assets.values()];
  const named = <T extends { name: string }>(all: readonly T[]): T[] => all.filter(({ name }) => !isPlaceholder(name));
  const jobs = named(location.jobs).filter((job) => !job.name.startsWith("__"));
  return {
    assets: assets.filter((asset) => !asset.opaque).map(assetRow),
    checks: named(location.checks)
      .filter(({ asset }) => !isOpaque(asset))
      .map(({ asset, name, blocking }) => ({ asset, name, blocking })),
    jobs: jobs.map(({ name, assets, graph }) => ({
      name,
      ...keys("assets", assets),
      ops: graph?.nodes.map((node) => node.name).sort() ?? [],
    })),
    schedules: named(location.schedules).map(({ name, crons, timezone, job, running }) => ({
      name,
      cron: crons instanceof Unknown ? [] : crons.toSorted(),
      timezone: timezone instanceof Unknown ? null : timezone,
      job: job instanceof Unknown ? null : job.name,
      running,
    })),
    sensors: named(location.sensors).map(({ name, type }) => ({ name, type })),
    opaque: assets.filter((asset) => asset.opaque).map(assetRow),
  };
}

const sortKey = perObject((row: Row) => ({
  text: Object.values(row)
    .map((value) => (typeof value === "string" ? value : JSON.stringify(value)))
    .join("\0"),
}));

/** By their fields, first field first, with no repeats. */
function sorted<T extends Row>(rows: readonly T[]): T[] {
  const byText = new Map(rows.map((row) => [sortKey(row).text, row]));
  return [...byText].sort((left, right) => (left[0] < right[0] ? -1 : 1)).map(([, row]) => row);
}

const KINDS: Readonly<Record<Section, string>> = {
  assets: "asset",
  checks: "check",
  jobs: "job",
  schedules: "schedule",
  sensors: "sensor",
  opaque: "opaque",
};
const SECTIONS = ["assets", "checks", "jobs", "schedules", "sensors", "opaque"] as const;

function nameOf(row: Row): string {
  return [row.key, row.asset, row.name].filter((part) => part !== undefined).join(":");
}

const rowsByLocation = perObject(
  (project: DagsterProject) => new Map(project.locations.map((location) => [location, rowsOf(project, location)])),
);

function sectionOf(project: DagsterProject, locations: readonly CodeLocation[], section: Section): Row[] {
  return sorted(locations.flatMap((location) => rowsByLocation(project).get(location)?.[section] ?? []));
}

function namesIn(project: DagsterProject, locations: readonly CodeLocation[]): { kind: string; name: string }[] {
  return SECTIONS.flatMap((section) =>
    sectionOf(project, locations, section).map((row) => ({ kind: KINDS[section], name: nameOf(row) })),
  );
}

type Evaluate = (variables: Readonly<Record<string, string>>) => DagsterProject;

type Named = ReturnType<typeof namesIn>[number];
type Alternative = ReturnType<DagsterProject["alternativeEnvironments"]>[number];

const idOf = ({ kind, name }: Named): string => `${kind} ${name}`;

/** Gives what another reading of the project defines, or loads, that this one does not. */
function additionsTo(project: DagsterProject): (other: DagsterProject) => Named[] {
  const loadedIn = (each: DagsterProject): Named[] =>
    namesIn(
      each,
      each.locations.filter(({ loaded }) => loaded),
    );
  const loaded = once(() => new Set(loadedIn(project).map(idOf)));
  const all = once(() => new Set(namesIn(project, project.locations).map(idOf)));
  return (other) => [
    ...loadedIn(other).filter((each) => !loaded().has(idOf(each))),
    ...namesIn(other, other.locations).filter((each) => !all().has(idOf(each))),
  ];
}

function pairsOf(alternatives: readonly Alternative[]): [Alternative, Alternative][] {
  return alternatives.flatMap((first, index) =>
    alternatives
      .slice(index + 1)
      .filter(({ variable }) => variable !== first.variable)
      .map((second): [Alternative, Alternative] => [first, second]),
  );
}

/** What exists only when unset variables have other values. Pairs are tried only for what no single one explains. */
function conditionalRows(project: DagsterProject, evaluateWith: Evaluate): { conditional: Row[]; untried: Row[] } {
  const addedBy = additionsTo(project);
  let possible: Named[] = [];
  const alternatives = project.alternativeEnvironments((explored) => {
    possible = addedBy(explored).filter(({ name }) => !isPlaceholder(name));
  });
  const tried = alternatives.slice(0, MAX_ALTERNATIVES);
  const conditional: (Named & Row)[] = tried.flatMap(({ variable, value }) =>
    addedBy(evaluateWith({ [variable]: value })).map((definition) => ({ ...definition, variable, value })),
  );
  const explained = new Set(conditional.map(idOf));
  const unexplained = new Set(possible.map(idOf).filter((id) => !explained.has(id)));
  for (const [{ variable, value }, second] of pairsOf(tried).slice(0, MAX_ALTERNATIVES - tried.length)) {
    if (unexplained.size === 0) break;
    for (const definition of addedBy(evaluateWith({ [variable]: value, [second.variable]: second.value }))) {
      if (explained.has(idOf(definition))) continue;
      unexplained.delete(idOf(definition));
      conditional.push({ ...definition, variable, value, with: second });
    }
  }
  return { conditional: sorted(conditional), untried: alternatives.slice(MAX_ALTERNATIVES) };
}

export function inventoryOf(project: DagsterProject, root: string, evaluateWith: Evaluate): Row {
  const { locations } = project;
  const place = (span: Span): Row => ({ file: displayPath(root, span.unit.file.path), range: rangeOf(span) });
  const unresolved = locations
    .flatMap((location) => location.unresolved)
    .map(({ span, subjects, message }) => ({ ...place(span), subjects, message }));
  const { conditional, untried } = conditionalRows(project, evaluateWith);
  return {
    ...Object.fromEntries(SECTIONS.map((section) => [section, sectionOf(project, locations, section)])),
    conditional,
    ...(untried.length > 0 && { untriedEnvironments: untried }),
    unresolved: sorted(unresolved),
    locations: locations.map((location) => ({
      name: location.name,
      entry: displayPath(root, location.entry) || ".",
      loaded: location.loaded,
      definitions: namesIn(project, [location]).map(idOf),
    })),
  };
}
