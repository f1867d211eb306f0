import type { AirflowDag, WorkspaceAsset } from "../../airflow/model";
import type { Keying } from "../../airflow/tasks/outletKeys";
import { UnfinishedSearch } from "../../airflow/tasks/unfinished";
import type { Settings } from "../../settings/settings";
import { Planner } from "../planner";
import type { PlannedDag, Row } from "../types";
import { addTo } from "../order";
import { isAboutTrigger, NOT_TRANSLATED, statusOf } from "./status";
import { provenanceOfDag, Translations } from "./translations";
import type { Comparison, Match, Sides, Translation } from "./types";

const NOTHING_TO_COMPARE: Comparison = {
  matchOf: () => NOT_TRANSLATED,
  rowsOf: () => [],
  translations: () => [],
  keyingOf: () => "unknown",
};

export function compare(sides: Sides): Comparison {
  return sides.airflow.dags.length === 0 ? NOTHING_TO_COMPARE : new Comparer(sides);
}

/** Kept between edits, since a planner reuses its work. */
const planners = new WeakMap<Settings, Map<string, Planner>>();

/** The two sides as they would be with more alternatives chosen. The settings' own choices stand. */
function choosing(sides: Sides, choices: ReadonlyMap<string, string>): Sides {
  const settings = { ...sides.settings, choices: new Map([...choices, ...sides.settings.choices]) };
  if (settings.choices.size === sides.settings.choices.size) return sides;
  const known = planners.get(sides.settings) ?? new Map<string, Planner>();
  const id = JSON.stringify([sides.now, ...settings.choices]);
  const planner = known.get(id) ?? new Planner(settings, sides.now);
  planners.set(sides.settings, known.set(id, planner));
  return { ...sides, settings, plan: planner.plan(sides.dagster) };
}

/** A planned DAG, in the plan whose choices the workspace's DAGs follow. */
interface Followed {
  readonly held: Translations;
  readonly planned: PlannedDag;
}

class Comparer implements Comparison {
  private readonly search = new UnfinishedSearch();
  private readonly matches = new Map<Row, Match>();
  private readonly followed = new Map<PlannedDag, Followed>();
  private readonly alternatives = new Map<string, Translations>();
  private recorded?: { readonly choices: ReadonlyMap<string, string>; readonly held: Translations };
  private all?: readonly Translation[];
  private rowsByDag?: Map<AirflowDag, Row[]>;

  constructor(private readonly sides: Sides) {}

  /** The plan with the choices that generated files record. */
  private get base(): NonNullable<Comparer["recorded"]> {
    if (this.recorded) return this.recorded;
    const choices = new Map(this.sides.airflow.dags.flatMap((dag) => [...(provenanceOfDag(dag)?.choices ?? [])]));
    return (this.recorded = { choices, held: new Translations(choosing(this.sides, choices)) });
  }

  keyingOf(asset: WorkspaceAsset | undefined): Keying {
    return this.base.held.keyingOf(asset);
  }

  matchOf(row: Row): Match {
    let match = this.matches.get(row);
    if (!match) {
      const planned = this.base.held.rowsById.get(row.id)?.dag;
      const { held } = planned ? this.follow(planned) : this.base;
      const translationOf = (dag: PlannedDag): Translation =>
        held === this.base.held ? this.translationOf(dag) : held.of(dag);
      match = statusOf(held.rowsById.get(row.id) ?? row, {
        sides: this.sides,
        held,
        search: this.search,
        translationOf,
      });
      this.matches.set(row, match);
    }
    return match;
  }

  rowsOf(dag: AirflowDag): readonly Row[] {
    if (!this.rowsByDag) {
      this.rowsByDag = new Map();
      for (const { dags, rows } of this.translations())
        for (const each of dags) for (const row of rows) addTo(this.rowsByDag, each, row);
    }
    return this.rowsByDag.get(dag) ?? [];
  }

  translations(): readonly Translation[] {
    if (this.all) return this.all;
    const own = new Map(this.sides.plan.rows.map((row) => [row.id, row]));
    return (this.all = Array.from(this.base.held.matches.keys(), (planned) => {
      const translation = this.translationOf(planned);
      return { ...translation, rows: translation.rows.flatMap(({ id }) => own.get(id) ?? []) };
    }));
  }

  private translationOf(dag: PlannedDag): Translation {
    const { held, planned } = this.follow(dag);
    return held.of(planned);
  }

  private follow(planned: PlannedDag): Followed {
    let followed = this.followed.get(planned);
    if (!followed)
      this.followed.set(planned, (followed = this.alternativeFor(planned) ?? { held: this.base.held, planned }));
    return followed;
  }

  private alternativeFor(planned: PlannedDag): Followed | undefined {
    const { differences, rows } = this.base.held.of(planned);
    if (!differences.some(isAboutTrigger)) return undefined;
    for (const row of rows.filter(({ dag }) => dag === planned)) {
      for (const { id } of row.alternatives) {
        const held = this.withAlternative(id);
        const other = held.rowsById.get(row.id)?.dag;
        // Turning "after the tick and the upstreams" into "either" is the trap itself, unless it was chosen.
        if (!other || (other.schedule.kind === "time-or-assets" && planned.schedule.kind !== "time-or-assets"))
          continue;
        const translation = held.of(other);
        if (translation.dags.length > 0 && !translation.differences.some(isAboutTrigger))
          return { held, planned: other };
      }
    }
    return undefined;
  }

  /** The plan in which every row that offers this alternative takes it. */
  private withAlternative(id: string): Translations {
    let held = this.alternatives.get(id);
    if (!held) {
      const offering = this.sides.plan.rows.filter(({ alternatives }) => alternatives.some((each) => each.id === id));
      const choices = new Map([...offering.map(({ choiceKey }) => [choiceKey, id] as const), ...this.base.choices]);
      this.alternatives.set(id, (held = new Translations(choosing(this.sides, choices))));
    }
    return held;
  }
}
