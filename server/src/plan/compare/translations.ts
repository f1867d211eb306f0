/** One plan held against the workspace's DAGs. */
import { awaitedBy } from "../../airflow/conditions";
import { areUnchanged, Memo, noteReads, type Reads, recording } from "../../airflow/memo";
import type { AirflowDag, WorkspaceAsset } from "../../airflow/model";
import { type Keying, producersOf } from "../../airflow/tasks/outletKeys";
import { addTo, sameItems } from "../../collections";
import type { CodeLocation } from "../../dagster/model";
import { type Memory, Pass } from "../../pass";
import { plannedDagsOf } from "../definitions";
import { eventPartitions } from "../events";
import type { PlannedDag, Row } from "../types";
import { airflowSideOf } from "./airflowSide";
import { assetsOf } from "./behaviour";
import { placeIn } from "./guards";
import { matchDags, plannedOutlets, requestedBy } from "./matching";
import { type TriggerContext, triggerDifferences } from "./triggers";
import type { Difference, Sides, Translation } from "./types";
import { TaskIndex, workDifferences } from "./work";

export class Translations extends Pass {
  readonly matches: ReadonlyMap<PlannedDag, readonly AirflowDag[]>;
  readonly standsFor = new Map<AirflowDag, PlannedDag[]>();
  readonly rowsById = new Map<string, Row>();
  private readonly context: TriggerContext;
  private readonly rowsByDag = new Map<PlannedDag, Row[]>();
  private readonly plannedById = new Map<string, PlannedDag>();
  private readonly feeders = new Map<string, PlannedDag>();
  /** For each of Dagster's assets, by URI: whether it has partitions. */
  private readonly partitioned = new Map<string, boolean>();
  private readonly translations = new Memo<PlannedDag, Translation>();
  private matchedFrom: Reads = new Map();
  private begun?: ReadonlySet<CodeLocation>;

  constructor(
    memory: Memory,
    readonly sides: Sides,
  ) {
    super(memory);
    const { plan, dagster, airflow, settings, now } = sides;
    for (const row of plan.rows) {
      this.rowsById.set(row.id, row);
      for (const dag of plannedDagsOf(row)) addTo(this.rowsByDag, dag, row);
    }
    for (const { assets } of dagster.locations) {
      for (const { key, partitions } of assets.values()) {
        const { uri } = plan.airflowAsset(key);
        if (!this.partitioned.get(uri)) this.partitioned.set(uri, partitions !== undefined);
      }
    }
    for (const dag of plan.dags) {
      this.plannedById.set(dag.id, dag);
      for (const { outlets, work } of dag.tasks) {
        for (const { uri } of outlets) this.feeders.set(uri, dag);
        if (work.kind === "start-dag") this.feeders.set(work.dagId, dag);
      }
    }
    this.context = {
      airflow,
      settings,
      now,
      feederOf: (name) => this.ask(Translations.feederAt, name),
      isDagsters: (uri) => this.ask(Translations.hasAsset, uri),
      keyingOf: (asset) => this.keyingOf(asset),
      startsItself: ({ id, schedule }, dag) =>
        schedule.kind === "manual" && this.plannedFor(dag).some((other) => requestedBy(other).includes(id)),
    };
    this.matches = this.match();
    for (const [planned, dags] of this.matches) for (const dag of dags) addTo(this.standsFor, dag, planned);
  }

  /** Whether edits to bodies and comments have left each DAG standing for the same planned DAGs. */
  isCurrent(): boolean {
    if (areUnchanged(this.matchedFrom)) return true;
    const now = this.match();
    const isSame = ([planned, dags]: [PlannedDag, AirflowDag[]]): boolean =>
      sameItems(this.matches.get(planned) ?? [], dags);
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
    if (producersOf(asset).length > 0) return airflowSideOf(this.sides).keyingOf(asset);
    return this.ask(Translations.plannedKeying, asset.uri);
  }

  tasksOf(planned: PlannedDag): TaskIndex {
    return this.reuse(Translations.index, this.matches.get(planned) ?? []);
  }

  of(planned: PlannedDag): Translation {
    return this.translations.get(planned, () => {
      const dags = this.matches.get(planned) ?? [];
      const { differences, reads } = this.reuse(Translations.hold, planned, dags);
      noteReads(reads);
      return { planned, dags, rows: this.rowsByDag.get(planned) ?? [], differences };
    });
  }

  private match(): Map<PlannedDag, AirflowDag[]> {
    const fits = (planned: PlannedDag, dag: AirflowDag): boolean =>
      triggerDifferences(this.context, planned, dag).length === 0;
    return recording((this.matchedFrom = new Map()), () => matchDags(this.sides, fits));
  }

  private plannedFor(dag: AirflowDag): readonly PlannedDag[] {
    return this.ask(Translations.stoodFor, dag);
  }

  private differencesOf(planned: PlannedDag, dags: readonly AirflowDag[]): Difference[] {
    const { airflow: project, now } = this.sides;
    const tasks = new TaskIndex(project, dags);
    const started = dags.filter((dag) => !this.continues(planned, dag, tasks));
    const heads = started.length > 0 ? started : dags;
    const [dag] = heads;
    if (!dag) return [];
    const idsOf = (id: string): string[] => this.ask(Translations.idsOf, id);
    return [
      ...heads.flatMap((head) => triggerDifferences(this.context, planned, head)),
      ...workDifferences({ project, planned, dag, tasks, idsOf, now }),
      ...dags.flatMap((each) => this.strayOutlets(planned, each)),
    ];
  }

  /** One Dagster run may be split over several DAGs, each following an asset of the one before. */
  private continues(planned: PlannedDag, dag: AirflowDag, tasks: TaskIndex): boolean {
    const isPlain = dag.schedule.kind === "assets";
    if (!isPlain && dag.schedule.kind !== "keyed-assets") return false;
    const own = new Set(plannedOutlets(planned).map(({ uri }) => uri));
    return awaitedBy(dag.schedule).every(({ target }) => {
      const asset = this.sides.airflow.assetOf(target);
      const isElsewhere = asset && tasks.updating(asset).some((placed) => placed.dag !== dag);
      return isElsewhere && own.has(asset.uri) && this.keyingOf(asset) !== (isPlain ? "keyed" : "unkeyed");
    });
  }

  /** Reported once for a DAG, under the first planned DAG that it stands for. */
  private strayOutlets(planned: PlannedDag, dag: AirflowDag): Difference[] {
    const all = this.plannedFor(dag);
    if (all[0] !== planned) return [];
    const expected = new Set(all.flatMap(plannedOutlets).map(({ uri }) => uri));
    return dag.tasks.flatMap((task) =>
      assetsOf(this.sides.airflow, task.outlets)
        .filter(({ uri }) => !expected.has(uri) && this.context.feederOf(uri))
        .map(({ name }): Difference => {
          const text = `This DAG updates ${name}, which Dagster leaves alone in these runs.`;
          return { rule: "translation-mismatch", aspect: "work", dag, span: placeIn(dag, task), text };
        }),
    );
  }

  private static hold(
    held: Translations,
    planned: PlannedDag,
    dags: readonly AirflowDag[],
  ): { differences: Difference[]; reads: Reads } {
    const reads: Reads = new Map();
    const differences = recording(reads, () => held.differencesOf(planned, dags));
    held.ask(Translations.isAsRead, reads);
    return { differences, reads };
  }

  private static index({ sides }: Translations, dags: readonly AirflowDag[]): TaskIndex {
    return new TaskIndex(sides.airflow, dags);
  }

  private static isAsRead(_: Translations, reads: Reads): boolean {
    return areUnchanged(reads);
  }

  private static feederAt({ feeders }: Translations, name: string): PlannedDag | undefined {
    return feeders.get(name);
  }

  private static hasAsset({ partitioned }: Translations, uri: string): boolean {
    return partitioned.has(uri);
  }

  private static stoodFor({ standsFor }: Translations, dag: AirflowDag): readonly PlannedDag[] {
    return standsFor.get(dag) ?? [];
  }

  /** The ids that a planned DAG goes by in the workspace. */
  private static idsOf({ plannedById, matches }: Translations, id: string): string[] {
    const planned = plannedById.get(id);
    return [id, ...((planned && matches.get(planned)) ?? []).map((each) => each.id)];
  }

  private static plannedKeying({ feeders, partitioned, sides }: Translations, uri: string): Keying {
    const [producer, hasPartitions] = [feeders.get(uri), partitioned.get(uri)];
    if (!producer || hasPartitions === undefined) return "unknown";
    return eventPartitions(producer, hasPartitions, sides.settings.airflowVersion) ? "keyed" : "unkeyed";
  }
}
