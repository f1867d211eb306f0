/** What a step is given besides its inputs: resources and run config, from the user's own expressions. */
import type { Job, Resource, Schedule } from "../../dagster/model";
import type { PlannedDag } from "../../plan/types";
import { locate, type Span } from "../../python/syntax/span";
import type { Value } from "../../python/values";
import { support } from "../code/symbols";
import { pyCall, pyDict, pyListOrNothing, pyString } from "../python/literals";
import type { Draft, TaskReport } from "./draft";
import { valueCode } from "./values";

/** An argument of a call to Dagster. */
export interface Given {
  readonly value: Value;
  readonly span?: Span;
  /** The calls of the project's that led there. */
  readonly callers?: readonly Span[];
}

/**
 * A function that gives an argument's value: the user's expression if it can stand alone, or else what it came to,
 * unless that may depend on the environment or the date.
 */
export function supplier(
  draft: Draft,
  { value, span, callers = [] }: Given,
  name: string,
  report: TaskReport,
): string | undefined {
  const piece = span && draft.sources.expression(span, name);
  if (piece) {
    report.subjects.push(piece);
    return draft.reference(piece);
  }
  const code = draft.sources.reach.mayVary([...(span ? [span] : []), ...callers]) ? undefined : valueCode(value, draft);
  return code && `lambda: ${code}`;
}

export function scheduleOf({ trigger }: PlannedDag): Schedule | undefined {
  return trigger && "crons" in trigger ? trigger : undefined;
}

interface RunConfig extends Given {
  readonly owner: Job | Schedule;
}

/** The job's config, then the schedule's, whose sections replace it. */
export function runConfigsOf(dag: PlannedDag): RunConfig[] {
  const given = (owner: Job | Schedule, parameter: string, value: Value | undefined): RunConfig[] =>
    value === undefined || value === null
      ? []
      : [{ owner, value, span: owner.origin.arguments.get(parameter)?.span, callers: owner.origin.callers }];
  const { job } = dag;
  const schedule = scheduleOf(dag);
  return [
    ...(job ? given(job, "config", job.origin.arguments.get("config")?.value ?? job.config) : []),
    ...(schedule ? given(schedule, "run_config", schedule.runConfig) : []),
  ];
}

export function runConfigSupplier(draft: Draft, config: RunConfig, report: TaskReport): string | undefined {
  return supplier(draft, config, `${config.owner.name}_config`, report);
}

export function runConfigArgument(draft: Draft, dag: PlannedDag, report: TaskReport): string | undefined {
  const suppliers = runConfigsOf(dag).flatMap((config) => {
    const code = runConfigSupplier(draft, config, report);
    if (!code) report.block(config.span ?? config.owner.origin.name, "the run config cannot be read from source");
    return code ?? [];
  });
  return pyListOrNothing(suppliers);
}

/** The resources in reach of one task. A job's beat its location's, and an asset's own beat both. */
export class ResourceScope {
  private readonly layers: readonly ReadonlyMap<string, Resource>[];

  constructor(
    private readonly dag: PlannedDag,
    own: ReadonlyMap<string, Resource> = new Map(),
  ) {
    this.layers = [dag.location.resources, dag.job?.resources ?? new Map(), own];
  }

  get(key: string): Resource | undefined {
    return this.layers.findLast((layer) => layer.has(key))?.get(key);
  }

  /** The functions that give resources by key. Those under `keys` are what the task is known to use. */
  argument(draft: Draft, keys: ReadonlySet<string>, owner: Span, report: TaskReport): string | undefined {
    const callers = new Map(
      this.layers.flatMap((layer) => [...layer.values()]).map((each) => [each.argument, each.callers]),
    );
    const wholes = [...this.dag.location.resourceArguments, ...this.layers.slice(1).flatMap(wholeArguments)];
    const providers = new Set(wholes.flatMap((span) => providerCode(draft, span, callers.get(span)) ?? []));
    for (const key of new Set(["io_manager", ...keys])) {
      const resource = this.get(key);
      if (!resource) {
        if (key !== "io_manager" && providers.size === 0)
          report.block(owner, `no definition of the resource ${key} was found`);
        continue;
      }
      const entry =
        resource.span === resource.argument ? undefined : draft.sources.expression(resource.span, `${key}_resource`);
      if (keys.has(key)) report.subjects.push(...subjectsOf(resource), ...(entry ? [entry] : []));
      if (resource.argument && providerCode(draft, resource.argument, resource.callers)) continue;
      const single = singleProvider(draft, resource, report);
      if (single) providers.add(single);
      else if (keys.has(key))
        report.block(resource.span, `the resource ${key} is built from values that Dagster supplies`);
    }
    return providers.size > 0 ? pyCall(support("resources", "Resources"), [...providers]) : undefined;
  }
}

/** A function that gives a whole `resources=` argument: the expression by itself, or else the code that led to it. */
function providerCode(draft: Draft, argument: Span, callers: readonly Span[] = []): string | undefined {
  const { sources } = draft;
  const alone = sources.expression(argument, "get_resources");
  const piece = alone ?? sources.binderOf(argument, callers);
  if (!piece) return undefined;
  sources.providers.add(piece);
  const name = draft.reference(piece);
  return alone
    ? name
    : `lambda: ${pyCall(support("standins", "bound_by"), [name, pyString(sources.modules.placeOf(argument))])}`;
}

/** A function that gives just one resource, as long as no other could have been chosen in its place. */
function singleProvider(draft: Draft, resource: Resource, report: TaskReport): string | undefined {
  const { key, value, span, argument = span, callers = [] } = resource;
  const [entry, whole] = [locate(span), locate(argument)];
  const isInside = entry.path === whole.path && whole.start <= entry.start && entry.end <= whole.end;
  if (!isInside && draft.sources.reach.mayVary([argument, ...callers])) return undefined;
  const given = span === resource.argument ? { value, callers: [argument, ...callers] } : resource;
  const code = supplier(draft, given, `${key}_resource`, report);
  return (
    code &&
    `lambda: ${pyDict([[pyString(key), code.startsWith("lambda: ") ? code.slice("lambda: ".length) : `${code}()`]])}`
  );
}

function wholeArguments(resources: ReadonlyMap<string, Resource>): Span[] {
  return [...resources.values()].flatMap(({ argument }) => argument ?? []);
}

function subjectsOf({ value, fn, config, span }: Resource): { value: Value; span: Span }[] {
  return [value, fn, config].flatMap((each) => (each === undefined ? [] : { value: each, span }));
}
