/** One plan held against the workspace's DAGs. */
import { addTo } from "../../collections";
import { awaitedBy } from "../../airflow/conditions";
import type { AirflowDag, WorkspaceAsset } from "../../airflow/model";
import { areUnchanged, Memo, type Reads, recording } from "../../airflow/memo";
import { type Keying, keyingOf, producersOf } from "../../airflow/tasks/outletKeys";
import type { CodeLocation } from "../../dagster/model";
import { eventPartitions } from "../events";

import { plannedDagsOf } from "../definitions";
import type { PlannedDag, Row } from "../types";
import { assetsOf } from "./behaviour";
import { placeIn } from "./guards";
import { matchDags, plannedOutlets, requestedBy } from "./matching";
import { type TriggerContext, triggerDifferences } from "./triggers";
import type { Difference, Sides, Translation } from "./types";

import { TaskIndex, workDifferences } from "./work";

export class Translations {
  readonly matches: ReadonlyMap<PlannedDag, readonly AirflowDag[]>;
  readonly rowsById: ReadonlyMap<string, Row>;
  private readonly context: TriggerContext;
  private readonly rowsByDag = new Map<PlannedDag, Row[]>();
  private readonly plannedById: ReadonlyMap<string, PlannedDag>;
  readonly standsFor = new Map<AirflowDag, PlannedDag[]>();
  private readonly partitionedUris = new Set<string>();
  private readonly translations = new Memo<PlannedDag, Translation>();
  private readonly indexes = new Map<PlannedDag, TaskIndex>();
  private readonly keyings = new Memo<WorkspaceAsset, Keying>();
  private matchedFrom: Reads = new Map();
  private begun?: ReadonlySet<CodeLocation>;

  constructor(readonly sides: Sides) {
    const { plan, dagster } = sides;
    this.rowsById = new Map(plan.rows.map((row) => [row.id, row]));
    this.plannedById = new Map(plan.dags.map((dag) => [dag.id, dag]));
    for (const row of plan.rows) for (const dag of plannedDagsOf(row)) addTo(this.rowsByDag, dag, row);
    const dagsterUris = new Set<string>();
    for (const asset of dagster.locations.flatMap((location) => [...location.assets.values()])) {
      const { uri } = plan.airflowAsset(asset.key);
      dagsterUris.add(uri);
      if (asset.partitions) this.partitionedUris.add(uri);
    }
    const feeders = new Map<string, PlannedDag>();
    for (const dag of plan.dags) {
      for (const { uri } of plannedOutlets(dag)) feeders.set(uri, dag);
      for (const { work } of dag.tasks) if (work.kind === "start-dag") feeders.set(work.dagId, dag);
    }

    const startsItself = (planned: PlannedDag, dag: AirflowDag): boolean =>
      planned.schedule.kind === "manual" &&
      (this.standsFor.get(dag) ?? []).some((other) => requestedBy(other).includes(planned.id));
    this.context = { ...sides, feeders, dagsterUris, keyingOf: (asset) => this.keyingOf(asset), startsItself };
    this.matches = this.match();
    for (const [planned, dags] of this.matches) for (const dag of dags) addTo(this.standsFor, dag, planned);
  }

  private match(): Map<PlannedDag, AirflowDag[]> {
    const fits = (planned: PlannedDag, dag: AirflowDag): boolean =>
      triggerDifferences(this.context, planned, dag).length === 0;
    return recording((this.matchedFrom = new Map()), () => matchDags(this.sides, fits));
  }

  /** Whether edits to bodies and comments have left each DAG standing for the same planned DAGs. */
  isCurrent(): boolean {
    if (areUnchanged(this.matchedFrom)) return true;
    const now = this.match();
    const isSame = ([planned, dags]: [PlannedDag, AirflowDag[]]): boolean => {
      const before = this.matches.get(planned);
      return before?.length === dags.length && dags.every((dag, index) => dag === before[index]);
    };
    return now.size === this.matches.size && [...now].every(isSame);
  }

  hasBegun(location: CodeLocation): boolean {
    this.begun ??= new Set(Array.from(this.matches.keys(), (planned) => planned.location));
    return (
      this.begun.has(location) ||
      (this.begun.size > 0 && !this.sides.plan.locations.find((each) => each.location === location)?.dags.length)
    );
  }

  keyingOf(asset: WorkspaceAsset | undefined): Keying {
    if (!asset) return "unknown";
    return this.keyings.get(asset, () => (producersOf(asset).length > 0 ? keyingOf(asset) : this.plannedKeying(asset)));
  }

  private plannedKeying({ uri }: WorkspaceAsset): Keying {
    const { feeders, dagsterUris, settings } = this.context;
    const producer = dagsterUris.has(uri) ? feeders.get(uri) : undefined;
    if (!producer) return "unknown";
    return eventPartitions(producer, this.partitionedUris.has(uri), settings.airflowVersion) ? "keyed" : "unkeyed";
  }

  tasksOf(planned: PlannedDag): TaskIndex {
    let index = this.indexes.get(planned);
    if (!index) this.indexes.set(planned, (index = new TaskIndex(this.sides.airflow, this.matches.get(planned) ?? [])));
    return index;
  }

  of(planned: PlannedDag): Translation {
    return this.translations.get(planned, () => this.hold(planned));
  }

  private hold(planned: PlannedDag): Translation {
    const dags = this.matches.get(planned) ?? [];
    const rows = this.rowsByDag.get(planned) ?? [];
    const started = dags.filter((dag) => !this.continues(planned, dag));
    const heads = started.length > 0 ? started : dags;
    const [dag] = heads;
    if (!dag) return { planned, dags, rows, differences: [] };
    const idsOf = (id: string): string[] => {
      const other = this.plannedById.get(id);
      return [id, ...((other && this.matches.get(other)) ?? []).map((each) => each.id)];
    };
    const differences = [
      ...heads.flatMap((head) => triggerDifferences(this.context, planned, head)),
      ...workDifferences({
        project: this.sides.airflow,
        planned,
        dag,
        tasks: this.tasksOf(planned),
        idsOf,
        now: this.sides.now,
      }),
      ...dags.flatMap((each) => this.strayOutlets(planned, each)),
    ];
    return { planned, dags, rows, differences };
  }

  /** One Dagster run may be split over several DAGs, each following an asset of the one before. */
  private continues(planned: PlannedDag, dag: AirflowDag): boolean {
    const { airflow } = this.sides;
    const isPlain = dag.schedule.kind === "assets";
    if (!isPlain && dag.schedule.kind !== "keyed-assets") return false;
    const own = new Set(plannedOutlets(planned).map(({ uri }) => uri));
    return awaitedBy(dag.schedule).every(({ target }) => {
      const asset = airflow.assetOf(target);
      const isElsewhere =
        asset &&
        this.tasksOf(planned)
          .updating(asset)
          .some((placed) => placed.dag !== dag);
      return isElsewhere && own.has(asset.uri) && this.keyingOf(asset) !== (isPlain ? "keyed" : "unkeyed");
    });
  }

  /** Reported once for a DAG, under the first planned DAG that it stands for. */
  private strayOutlets(planned: PlannedDag, dag: AirflowDag): Difference[] {
    const all = this.standsFor.get(dag) ?? [];
    if (all[0] !== planned) return [];
    const expected = new Set(all.flatMap(plannedOutlets).map(({ uri }) => uri));
    return dag.tasks.flatMap((task) =>
      assetsOf(this.sides.airflow, task.outlets)
        .filter(({ uri }) => this.context.feeders.has(uri) && !expected.has(uri))
        .map(({ name }): Difference => {
          const text = `This DAG updates ${name}, which Dagster leaves alone in these runs.`;
          return { rule: "translation-mismatch", aspect: "work", dag, span: placeIn(dag, task), text };
        }),
    );
  }
}
