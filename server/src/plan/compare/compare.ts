import { Memo } from "../../airflow/memo";
import type { AirflowDag, WorkspaceAsset } from "../../airflow/model";
import type { Keying } from "../../airflow/tasks/outletKeys";
import { UnfinishedSearch } from "../../airflow/tasks/unfinished";
import type { Settings } from "../../settings/settings";
import { Planner } from "../planner";
import type { Plan, PlannedDag, Row } from "../types";

import { stalenessOf } from "./staleness";
import { isAboutTrigger, NOT_TRANSLATED, type Standing, statusOf } from "./status";
import { Translations } from "./translations";
import type { Comparison, Match, Sides, Translation } from "./types";

const NOTHING_TO_COMPARE: Comparison = {
  matchOf: () => NOT_TRANSLATED,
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
  private readonly edition: number;

  private readonly standings = new Memo<Row, Standing>();
  private readonly unfinished = new Memo<Row, string | undefined>();
  private readonly followed = new Memo<PlannedDag, Followed>();
  private readonly alternatives = new Map<string, Translations>();
  private readonly withOwnRows = new WeakMap<Translation, Translation>();
  private readonly all = new Memo<"all", Translation[]>();

  private readonly base: Translations;
  private search: UnfinishedSearch;
  private ownRows?: ReadonlyMap<string, Row>;

  constructor(private readonly sides: Sides) {
    this.edition = sides.program.edition;
    this.base = new Translations(sides);
    this.search = new UnfinishedSearch(sides.program);
  }

  /** Whether it can go on answering after an edit. */
  serves(sides: Sides): boolean {
    const isSameInput = (["airflow", "settings", "now"] as const).every((part) => sides[part] === this.sides[part]);
    if (!isSameInput || sides.program.edition !== this.edition) return false;
    this.search = new UnfinishedSearch(sides.program);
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

  private verdictOf(row: Row): Verdict {
    const standing = this.standingOf(row);
    const stale = standing.translations?.map((each) => stalenessOf(each, this.sides)).find(Boolean);
    if (stale) return { status: "stale", difference: stale.text };
    const unfinished = this.unfinished.get(row, () => this.standingOf(row).unfinishedBy?.(this.search));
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
    let known = this.withOwnRows.get(translation);
    if (!known) {
      const own = (this.ownRows ??= new Map(this.sides.plan.rows.map((row) => [row.id, row])));
      known = { ...translation, rows: translation.rows.flatMap(({ id }) => own.get(id) ?? []) };
      this.withOwnRows.set(translation, known);
    }
    return known;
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
      this.alternatives.set(id, (held = new Translations(choosing(this.sides, choices))));
    }
    return held;
  }
}
