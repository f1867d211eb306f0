/** Collects what cannot be known about a location: one finding for each place and cause, whatever it affects. */
import type { Problem } from "../../python/evaluation";
import type { Span } from "../../python/syntax/span";
import type { Unknown } from "../../python/values";
import type { Gap } from "../api/args";
import type { Draft } from "../api/objects";
import type { Unresolved } from "../model";

interface Entry {
  readonly span: Span;
  readonly subjects: Set<string>;
  readonly whats: Set<string>;
  readonly why: Unknown;
  partial: boolean;
}

const NAMED_SUBJECTS = 3;
const EXISTENCE = "the existence";

export class Findings {
  private readonly entries = new Map<Span, Map<string, Entry>>();
  private readonly stated: Unresolved[] = [];

  /** With no subject, the gap is in the location as a whole. */
  gap(subject: string | undefined, { what, why, span, partial = false }: Gap, place = span): void {
    let atPlace = this.entries.get(place);
    if (!atPlace) this.entries.set(place, (atPlace = new Map()));
    let entry = atPlace.get(why.reason);
    if (!entry) atPlace.set(why.reason, (entry = { span, subjects: new Set(), whats: new Set(), why, partial }));
    entry.partial &&= partial;
    entry.whats.add(what);
    if (subject !== undefined) entry.subjects.add(subject);
  }

  unknown(subject: string, what: string, why: Unknown, span: Span): void {
    this.gap(subject, { what, why, span });
  }

  /** The gaps of a definition, and the undecided conditions under which it was made. */
  draft(subject: string, { gaps, origin }: Draft): void {
    for (const gap of gaps) this.gap(subject, gap);
    for (const why of origin.doubts) this.gap(subject, { what: EXISTENCE, why, span: origin.name }, why.span);
  }

  /** Something that stops Dagster itself from loading the location. */
  refusal(subject: string, reason: string, span: Span): void {
    this.stated.push({ span, subjects: [subject], message: `Dagster refuses this: ${reason}.` });
  }

  /** An exception is left out: it speaks through the definitions that depend on it, if any do. */
  problem({ kind, message, span }: Problem): void {
    if (kind === "exception") return;
    const sentence = message.endsWith(".") ? message : `Definitions may be missing here: ${message}.`;
    this.stated.push({ span, subjects: [], message: sentence });
  }

  list(): Unresolved[] {
    const entries = [...this.entries.values()].flatMap((atPlace) => [...atPlace.values()]);
    const isOnly = (entry: Entry, what: string): boolean => entry.whats.size === 1 && entry.whats.has(what);
    const explained = new Set(entries.filter((entry) => !entry.partial).map((entry) => entry.why.reason));
    const unknownKeys = new Set(entries.flatMap((entry) => (entry.whats.has("the key") ? [...entry.subjects] : [])));
    const limits = new Set(this.stated.map((finding) => finding.span));
    const kept = entries.filter((entry) => {
      if (limits.has(entry.why.span) || (entry.partial && explained.has(entry.why.reason))) return false;
      return !isOnly(entry, EXISTENCE) || [...entry.subjects].some((subject) => !unknownKeys.has(subject));
    });
    return [
      ...this.stated,
      ...kept.map((entry) => ({ span: entry.span, subjects: [...entry.subjects], message: messageOf(entry) })),
    ];
  }
}

function messageOf({ subjects, whats, why }: Entry): string {
  const names = [...subjects];
  const others = names.length > NAMED_SUBJECTS ? [`${names.length - NAMED_SUBJECTS + 1} more`] : [];
  const owner =
    names.length === 0 ? "this code location" : series([...names.slice(0, NAMED_SUBJECTS - others.length), ...others]);
  const what = series([...whats]);
  const remedy = why.variable ? ` Give ${why.variable} a value under \`env\` in the settings, or with --env.` : "";
  return `${what.charAt(0).toUpperCase()}${what.slice(1)} of ${owner} cannot be known from source: ${why.reason}.${remedy}`;
}

function series(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}
