/** One row of the table. Its sentences are written only when someone reads them. */
import { Kept } from "../airflow/memo";
import type { Requests, SensorBody } from "../dagster/bodies/types";
import type { CodeLocation, Key } from "../dagster/model";
import type { Span, Text } from "../python/syntax/span";
import { alternativesOf, naiveOf } from "./alternatives";
import type { Automation } from "./automation";
import { currentBodyOf, currentRequestsOf } from "./bodies";
import { worstClass } from "./classes";
import { definitionOf } from "./definitions";
import { deltasOf } from "./deltas/deltas";
import type { Entry } from "./draft";
import type { Drafts } from "./drafts";
import type { RowFacts, Upstream, VersionGap } from "./facts";
import { sourceOf } from "./spellSource";
import { targetOf } from "./spellTarget";
import type { Timing } from "./timing";
import type { Alternative, Delta, PlannedDag, Row, RowSubject, TranslationClass } from "./types";
import type { Wired } from "./wiring";

/** What a row reads of its location's latest plan. */
export interface Site {
  readonly drafts: Drafts;
  /** Moves on with each plan. */
  readonly edition: number;
  dagsUpdating(key: Key): readonly Wired[];
  triggersOf(key: Key): readonly Entry[];
}

const NONE: readonly never[] = [];

class Facts implements RowFacts {
  readonly choice?: string;
  readonly automation?: Automation;
  readonly keyless: boolean;
  readonly timings: readonly Timing[] = NONE;
  readonly upstreams: readonly Upstream[] = NONE;
  readonly gaps: readonly VersionGap[] = NONE;
  readonly unfinished?: string;
  readonly #row: PlannedRow;

  constructor(row: PlannedRow, entry: Entry, wired: readonly Wired[]) {
    const { subject } = entry;
    this.#row = row;
    this.choice = entry.choice;
    this.automation = entry.automation;
    this.keyless = entry.keyless ?? false;
    const trigger = subject.kind === "schedule" ? subject.schedule : subject.kind === "sensor" && subject.sensor;
    const hasOwnDags = entry.automation !== undefined || subject.kind === "freshness";
    for (const { dag, timing, upstreams, gaps } of wired) {
      if (!hasOwnDags && dag.trigger !== trigger) continue;
      if (timing && !this.timings.includes(timing)) this.timings = [...this.timings, timing];
      this.upstreams = this.upstreams.concat(upstreams);
      if (gaps.length > 0) this.gaps = [...new Set([...this.gaps, ...gaps])];
      if (dag.schedule.kind === "unfinished") this.unfinished ??= dag.schedule.reason;
    }
  }

  get runIn(): readonly PlannedDag[] {
    return this.#row.wired.map(({ dag }) => dag);
  }

  get triggers(): RowFacts["triggers"] {
    return this.#row.triggers.map(({ subject: { kind }, name }) => ({ kind, name }));
  }

  get sensor(): SensorBody | undefined {
    const { subject } = this.#row;
    return subject.kind === "sensor" ? currentBodyOf(subject.sensor, this.#row.location) : undefined;
  }

  get requests(): Requests | undefined {
    const { subject } = this.#row;
    return subject.kind === "schedule"
      ? currentRequestsOf(subject.schedule, this.#row.location)
      : this.sensor?.requests;
  }
}

export class PlannedRow implements Row {
  readonly subject: RowSubject;
  readonly name: string;
  readonly span: Span;
  readonly stopped: boolean;
  readonly facts: RowFacts;
  /** The file whose evaluation made it. */
  readonly home: Text;
  readonly #site: Site;
  readonly #wired?: readonly Wired[];
  #deltas?: { readonly edition: number; readonly kept: Kept<readonly Delta[]> };

  /** An asset's row has no `wired` of its own. */
  constructor(site: Site, entry: Entry, wired?: readonly Wired[]) {
    const { callers, call } = definitionOf(entry.subject).origin;
    this.#site = site;
    this.#wired = wired;
    this.subject = entry.subject;
    this.name = entry.name;
    this.span = entry.span;
    this.stopped = entry.stopped ?? false;
    this.facts = new Facts(this, entry, wired ?? NONE);
    this.home = (callers[0] ?? call).unit.file;
  }

  get wired(): readonly Wired[] {
    return this.#wired ?? this.#site.dagsUpdating(this.name);
  }

  get triggers(): readonly Entry[] {
    return this.subject.kind === "asset" ? this.#site.triggersOf(this.name) : NONE;
  }

  get dag(): PlannedDag | undefined {
    return this.wired[0]?.dag;
  }

  get location(): CodeLocation {
    return this.#site.drafts.location;
  }

  get choiceKey(): string {
    return `${this.subject.kind}:${this.name}`;
  }

  get id(): string {
    return `${this.location.name}:${this.choiceKey}`;
  }

  get companions(): readonly PlannedDag[] {
    const { kind } = this.subject;
    const { wired } = this;
    // An asset or check can be in many jobs, and each of them does its work in full.
    const isShared = kind === "asset" || (kind === "check" && !this.facts.automation);
    if (isShared || wired.length === 1) return wired[0]?.relays ?? NONE;
    return wired.flatMap(({ dag, relays }) => [dag, ...relays]).slice(1);
  }

  get deltas(): readonly Delta[] {
    const { edition, drafts } = this.#site;
    if (this.#deltas?.edition !== edition) this.#deltas = { edition, kept: new Kept() };
    return this.#deltas.kept.get(() => deltasOf(this, drafts));
  }

  get class(): TranslationClass {
    return worstClass(this.deltas.map((delta) => delta.class));
  }

  get source(): string {
    return sourceOf(this);
  }

  get target(): string {
    return targetOf(this, this.#site.drafts.around);
  }

  get alternatives(): readonly Alternative[] {
    return alternativesOf(this, this.#site.drafts);
  }

  get naive(): Row["naive"] {
    return naiveOf(this, this.#site.drafts.around);
  }
}
