import { Memo } from "../../airflow/memo";
import type { AirflowDag, WorkspaceAsset } from "../../airflow/model";
import type { Keying } from "../../airflow/tasks/outletKeys";
import { getOrCreate } from "../../collections";
import type { Settings } from "../../settings/settings";
import { Planner } from "../planner";
import type { Plan, PlannedDag, Row } from "../types";
import { airflowSideOf } from "./airflowSide";
import { stalenessOf } from "./staleness";
import { isAboutTrigger, NOT_TRANSLATED, type Standing, statusOf } from "./status";
import { Translations } from "./translations";
import type { Comparison, Match, Sides, Translation } from "./types";

const NOTHING_TO_COMPARE: Comparison = {
  matchOf: () => NOT_TRANSLATED,
  isTranslated: () => false,
  rowsOf: () => [],
  translations: () => [],
  keyingOf: () => "unknown",
};

const comparers = new WeakMap<Plan, Comparer>();

export function compare(sides: Sides): Comparison {
  if (sides.airflow.dags.length === 0) return NOTHING_TO_COMPARE;
  const known = comparers.get(sides.plan);
  const comparer = known?.serves(sides) ? known : new Comparer(sides);
  comparers.set(sides.plan, comparer);
  return comparer;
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

type Verdict = Pick<Match, "status" | "difference">;

class Comparer implements Comparison {
  private readonly layout: number;
  private readonly standings = new Memo<Row, Standing>();
  private readonly unfinished = new Memo<Row, string | undefined>();
  private readonly followed = new Memo<PlannedDag, Followed>();
  private readonly alternatives = new Map<string, Translations>();
  private readonly withOwnRows = new WeakMap<Translation, Translation>();
  private readonly all = new Memo<"all", Translation[]>();

  private readonly base: Translations;

  constructor(private readonly sides: Sides) {
    this.layout = sides.program.layout;
    this.base = new Translations(airflowSideOf(sides).memoryFor(), sides);
  }

  /** Whether it can go on answering after an edit. */
  serves(sides: Sides): boolean {
    const isSameInput = (["dagster", "airflow", "settings", "now"] as const).every(
      (part) => sides[part] === this.sides[part],
    );
    if (!isSameInput || sides.program.layout !== this.layout) return false;
    return [this.base, ...this.alternatives.values()].every((held) => held.isCurrent());
  }

  keyingOf(asset: WorkspaceAsset | undefined): Keying {
    return this.base.keyingOf(asset);
  }

  /** Most callers ask only about the trigger, so bodies and headers are read on demand. */
  matchOf(row: Row): Match {
    const { dags, triggerIsFaithful } = this.standingOf(row);
    let known: Verdict | undefined;
    const verdict = (): Verdict => (known ??= this.verdictOf(row));
    return {
      dags,
      triggerIsFaithful,
      get status() {
        return verdict().status;
      },
      get difference() {
        return verdict().difference;
      },
    };
  }

  isTranslated(row: Row): boolean {
    const { status, triggerIsFaithful } = this.standingOf(row);
    const { kind } = row.subject;
    if (kind !== "asset" && kind !== "check" && kind !== "job") return triggerIsFaithful;
    return status === "matches" && this.verdictOf(row).status === "matches";
  }

  private verdictOf(row: Row): Verdict {
    const standing = this.standingOf(row);
    const stale = standing.translations?.map((each) => stalenessOf(each, this.sides)).find(Boolean);
    if (stale) return { status: "stale", difference: stale.text };
    const unfinished = this.unfinished.get(row, () => this.standingOf(row).unfinishedBy?.());
    return unfinished ? { status: "unfinished", difference: unfinished } : standing;
  }

  private standingOf(row: Row): Standing {
    return this.standings.get(row, () => {
      const planned = this.base.rowsById.get(row.id)?.dag;
      const held = planned ? this.follow(planned).held : this.base;
      const translationOf = (dag: PlannedDag): Translation =>
        held === this.base ? this.translationOf(dag) : held.of(dag);
      return statusOf(held.rowsById.get(row.id) ?? row, {
        sides: this.sides,
        held,
        translationOf,
      });
    });
  }

  rowsOf(dag: AirflowDag): readonly Row[] {
    return (this.base.standsFor.get(dag) ?? []).flatMap((planned) => this.published(planned).rows);
  }

  translations(): readonly Translation[] {
    return this.all.get("all", () => Array.from(this.base.matches.keys(), (planned) => this.published(planned)));
  }

  /** With the rows of the analysis's own plan, whichever plan it was found in. */
  private published(planned: PlannedDag): Translation {
    const translation = this.translationOf(planned);
    if (translation.planned === planned) return translation;
    return getOrCreate(this.withOwnRows, translation, ({ rows }) => ({
      ...translation,
      rows: rows.flatMap(({ id }) => this.base.rowsById.get(id) ?? []),
    }));
  }

  private translationOf(dag: PlannedDag): Translation {
    const { held, planned } = this.follow(dag);
    return held.of(planned);
  }

  private follow(planned: PlannedDag): Followed {
    return this.followed.get(planned, () => this.alternativeFor(planned) ?? { held: this.base, planned });
  }

  private alternativeFor(planned: PlannedDag): Followed | undefined {
    const { differences, rows } = this.base.of(planned);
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
      const choices = new Map(offering.map(({ choiceKey }) => [choiceKey, id]));
      held = new Translations(airflowSideOf(this.sides).memoryFor(id), choosing(this.sides, choices));
      this.alternatives.set(id, held);
    }
    return held;
  }
}
