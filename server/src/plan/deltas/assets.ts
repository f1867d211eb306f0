/** How assets, checks and jobs differ, apart from their triggers and partitions. */
import { nodesIn, opsIn } from "../../dagster/bodies/ops";
import type { Asset, Computation, GraphNode, Job, Op, OpInput, Resource } from "../../dagster/model";
import { libraryName, Unknown } from "../../python/values";
import { argumentSpan } from "../definitions";
import { homeOf } from "../granularity";
import { safeId } from "../names";
import type { Row } from "../types";
import { listOf, numeral } from "../words";
import { placesOf, type Note, type Scene } from "./note";

export function bodyOfRow({ subject }: Row): Computation["body"] | undefined {
  if (subject.kind === "job") return subject.job.graph;
  if (subject.kind === "check")
    return subject.check.computation.outputs.size === 0 ? subject.check.computation.body : undefined;
  return subject.kind === "asset" ? subject.asset.computation?.body : undefined;
}

/** All that can give the steps of a row a retry policy or hooks. */
export function policyOwnersOf(row: Row): (Job | GraphNode | Op)[] {
  const body = bodyOfRow(row);
  const inner = body?.kind === "graph" ? [...nodesIn(body), ...opsIn(body)] : opsIn(body);
  return row.subject.kind === "job" ? [row.subject.job, ...inner] : inner;
}

export function overlapNotes({ name, facts }: Row): Note[] {
  if (facts.triggers.length < 2) return [];
  const triggers = facts.triggers.map((each) => (each.kind === "condition" ? "its own condition" : each.name));
  const text = `${listOf(triggers)} each run ${name}. Their runs can overlap, and each emits its event.`;
  return [{ rule: "overlapping-jobs", class: "JUDG", text }];
}

export function subsetNotes({ subject }: Row): Note[] {
  const computation =
    subject.kind === "asset" && subject.asset.provider === "python" ? subject.asset.computation : undefined;
  if (!computation?.canSubset || computation.outputs.size < 2) return [];
  const text =
    `Dagster can run any subset of the ${numeral(computation.outputs.size)} assets of ${computation.name}, and an Airflow task updates all of its outlets. ` +
    "Each DAG gets a task for what it selects: split the function to run any other subset.";
  return [
    { rule: "subsettable-multi-asset", class: "REDESIGN", text, span: argumentSpan(computation.origin, "can_subset") },
  ];
}

export function externalNotes(row: Row, scene: Scene): Note[] {
  const { subject, name, span } = row;
  if (subject.kind !== "asset" || subject.asset.kind === "materializable") return [];
  const { asset } = subject;
  if (!asset.computation && scene.resolve(asset.key)?.computation) {
    return [{ class: "MECH", text: "Another code location produces it, and both name the same Airflow asset." }];
  }
  const note = {
    rule: "external-asset",
    class: "JUDG",
    span: asset.provider === "python" && !asset.opaque ? span : undefined,
  } as const;
  if (asset.kind === "observable") {
    const { dag } = row;
    const when =
      dag?.schedule.kind === "manual" && !dag.job ? ", which has no schedule, as nothing observes it in Dagster" : "";
    return [
      {
        ...note,
        text: `The observation of ${name} becomes a task of ${dag ? `the DAG ${dag.id}` : "a DAG"}${when}. It emits an event only when the data version changes.`,
      },
    ];
  }
  const key = asset.partitions && scene.settings.airflowVersion >= "3.2" ? ", with the partition_key" : "";
  const { uri } = scene.airflowAsset(asset.key);
  return [
    {
      ...note,
      text: `No task builds ${name}. A producer outside Airflow must POST /api/v2/assets/events for the asset ${uri}${key}.`,
    },
  ];
}

/** The IO managers, other than the default one, that a row's values go through. */
function ioManagersOf(row: Row, scene: Scene): Resource[] {
  const { subject } = row;
  const body = bodyOfRow(row);
  if (!body || body.kind === "opaque" || subject.kind === "check") return [];
  const asset = subject.kind === "asset" ? subject.asset : undefined;
  const bound = subject.kind === "job" ? subject.job.resources : asset?.computation?.resources;
  const own = asset?.ioManagerKey;
  const used = own ? [own] : [];
  const use = ({ carriesValue, ioManagerKey = own ?? "io_manager" }: OpInput): void => {
    if (carriesValue && !used.includes(ioManagerKey)) used.push(ioManagerKey);
  };
  for (const { inputs, outputs } of opsIn(body)) {
    for (const input of inputs) if (input.ioManagerKey) use(input);
    outputs.forEach(use);
  }
  return used
    .map((key) => bound?.get(key) ?? scene.resource(key))
    .filter((each): each is Resource => !!each && !isDefaultManager(each));
}

function isDefaultManager({ value, config }: Resource): boolean {
  const made = value instanceof Unknown ? value.origin : undefined;
  const isBare = !config && (!made || made.call.bind("base_dir").entries().length === 0);
  return isBare && /\.(fs_io_manager|FilesystemIOManager)$/.test(libraryName(made?.callee ?? value) ?? "");
}

export function ioManagerNotes(row: Row, scene: Scene): Note[] {
  return ioManagersOf(row, scene).map(({ key, span }) => ({
    rule: "io-manager",
    class: "JUDG",
    text: `Its tasks call the IO manager "${key}" themselves, to store and load values. None goes through XCom.`,
    warning: `Airflow has no IO managers, and XCom would turn values into JSON. So the tasks of ${row.name} have to call "${key}" themselves.`,
    span,
  }));
}

const SHOWN_RETRIES = 4;

export function retryNotes(row: Row): Note[] {
  const policies = policyOwnersOf(row)
    .map(({ retry }) => retry)
    .filter((retry) => retry !== undefined);
  if (policies.length === 0) return [];
  return [...new Set(policies)].flatMap(({ value, span }): Note[] => {
    if (
      value instanceof Unknown ||
      !(value.backoff ?? value.jitter) ||
      value.delaySeconds === 0 ||
      value.maxRetries === 0
    )
      return [];
    const { backoff, jitter, delaySeconds, maxRetries } = value;
    const tries = Array.from({ length: Math.min(maxRetries, SHOWN_RETRIES) }, (_, index) => index + 1);
    const series = (delay: (attempt: number) => string): string =>
      `${tries.map(delay).join(", ")}${maxRetries > SHOWN_RETRIES ? ", …" : ""} seconds`.replace(
        /^1 seconds$/,
        "1 second",
      );
    const seconds = (factor: number): string => numeral(Number((factor * delaySeconds).toFixed(2)));
    const theirs = series((attempt) =>
      seconds(backoff === "exponential" ? 2 ** attempt - 1 : backoff === "linear" ? attempt : 1),
    );
    const ours = series((attempt) =>
      backoff ? `${seconds(2 ** (attempt - 1))}–${seconds(2 ** attempt)}` : seconds(1),
    );
    const spread = jitter === "full" ? "up to " : "";
    const text = `Between the tries of ${row.name}, Dagster waits ${spread}${theirs}${jitter === "plus-minus" ? `, give or take ${seconds(1)}` : ""}. Airflow waits ${ours}.`;
    return [{ rule: "retry-backoff", class: "JUDG", text, span }];
  });
}

export function blockingNotes({ subject }: Row): Note[] {
  if (subject.kind !== "check" || !subject.check.blocking || subject.check.freshness) return [];
  const { name, asset, origin } = subject.check;
  const text = `The check ${name} holds back what follows ${asset} in the same run only, as in Dagster. A DAG that is scheduled on ${asset} starts even if it fails.`;
  return [{ rule: "blocking-check", class: "MECH", text, span: argumentSpan(origin, "blocking") }];
}

export function dbtNotes({ subject, name }: Row, scene: Scene): Note[] {
  if (subject.kind !== "asset" || !subject.asset.computation) return [];
  const { asset } = subject;
  const isDbt = asset.provider === "dbt";
  const crosses = (parent: Asset | undefined): boolean =>
    parent?.computation !== undefined && parent.provider === (isDbt ? "python" : "dbt");
  const deps = isDbt || asset.provider === "python" ? asset.deps.filter(({ key }) => crosses(scene.resolve(key))) : [];
  const first = deps[0];
  if (!first) return [];
  const keys = deps.map(({ key }) => key);
  const text = isDbt
    ? `The dbt model ${name} reads the Python asset ${listOf(keys)}. Cosmos knows nothing of that link, so its DAG has to be ordered or scheduled on it by hand.`
    : `${name} depends on dbt's ${listOf(keys)}. Cosmos gives models URIs of its own, so put those in the uris setting.`;
  return [
    { rule: "dbt-asset-uri", class: "JUDG", text, span: first.span, related: placesOf(keys, scene, "is the upstream") },
  ];
}

/** What no rule is about. */
export function otherWorkNotes({ subject, dag, facts, name }: Row, { settings }: Scene): Note[] {
  const unknown =
    subject.kind === "job" || subject.kind === "schedule" || subject.kind === "sensor"
      ? facts.runIn.filter(({ job }) => job ?? subject.kind === "schedule")
      : [];
  const reasons = new Set(
    unknown.flatMap(({ tasks }) => tasks.flatMap(({ work }) => (work.kind === "unfinished" ? [work.reason] : []))),
  );
  const notes: Note[] = [...reasons]
    .slice(0, 1)
    .map((reason) => ({ class: "REDESIGN", text: `A task raises, because ${reason}.` }));
  if (subject.kind !== "asset") return notes;
  const { computation, key } = subject.asset;
  if (computation?.body.kind === "opaque") {
    const cure = subject.asset.provider === "dbt" ? "Cosmos" : "the matching Airflow provider";
    notes.push({
      class: "REDESIGN",
      text: `Its work is done by ${computation.body.integration}, so its task raises until ${cure} takes that over.`,
    });
  }
  const setting = settings.granularity.get(key);
  const home = homeOf([subject.asset], settings);
  if (setting === "fused") {
    const isFused = dag?.tasks.some(
      ({ work }) => work.kind === "computation" && computation && work.fused.includes(computation),
    );
    const text = isFused
      ? `It runs inside its consumer's task, so it is retried with it and its event comes later.`
      : `It is not fused: that needs exactly one consumer in its DAG, and no check of ${name}.`;
    notes.push({ class: "JUDG", text });
  } else if (home && dag?.job) {
    const text = dag.id.startsWith(safeId(home.name))
      ? `It was moved out of the job ${dag.job.name}. Where that cuts a dep, the later DAG starts on any update of what it reads, and no check holds it back.`
      : `It stays in ${dag.id}: only a DAG on a timetable can be split.`;
    notes.push({ class: "JUDG", text });
  }
  return notes;
}
