/** Collects what cannot be known about a location: one finding for each place and cause, whatever it affects. */
import type { Problem } from "../../python/evaluation";
import { locate, type Span } from "../../python/syntax/span";
import type { Unknown } from "../../python/values";
import type { Gap } from "../api/args";
import type { Draft } from "../api/objects";
import type { Origin, Unresolved } from "../model";

interface Entry {
  readonly span: Span;
  readonly subjects: Set<string>;
  readonly whats: Set<string>;
  readonly why: Unknown;
  partial: boolean;
}

const NAMED_SUBJECTS = 3;

export class Findings {
  private readonly entries = new Map<string, Entry>();
  private readonly stated: Unresolved[] = [];
  private readonly stoppedFactories: Problem[] = [];
  private readonly opaqueKeys = new Set<string>();

  /** With no subject, the gap is in the location as a whole. Gaps with the same `place` and cause are one finding. */
  gap(subject: string | undefined, { what, why, span, partial = false }: Gap, place = span): void {
    if (subject !== undefined && this.opaqueKeys.has(subject)) return;
    const { path, start, end } = locate(place);
    const id = `${path} ${start} ${end} ${why.reason}`;
    let entry = this.entries.get(id);
    if (!entry) this.entries.set(id, (entry = { span, subjects: new Set(), whats: new Set(), why, partial }));
    entry.partial &&= partial;
    entry.whats.add(what);
    if (subject !== undefined) entry.subjects.add(subject);
  }

  unknown(subject: string, what: string, why: Unknown, span: Span): void {
    this.gap(subject, { what, why, span });
  }

  /** Says why an asset is opaque. Nothing more is then said of it, since all else about it is in doubt too. */
  opaque(key: string, what: string, why: Unknown, span: Span): void {
    this.unknown(key, what, why, span);
    this.opaqueKeys.add(key);
  }

  /** The gaps of a definition, and the undecided conditions under which it was made. */
  draft(subject: string, { gaps, origin }: Draft): void {
    for (const gap of gaps) this.gap(subject, gap);
    if (origin.doubts.length === 0 || gaps.some(({ what }) => what === "the name")) return;
    for (const why of origin.doubts) this.gap(subject, { what: "the existence", why, span: origin.name }, why.span);
  }

  /** Something that stops Dagster itself from loading the location. */
  refusal(subject: string, reason: string, span: Span): void {
    this.stated.push({ span, subjects: [subject], message: `Dagster refuses this: ${reason}.` });
  }

  /** Two definitions in the branches of an unknown condition are no clash. */
  duplicate(what: string, subject: string, origin: Origin, earlier: Origin): void {
    const [doubt] = origin.doubts;
    if (doubt && earlier.doubts.length > 0) this.unknown(subject, "the definition", doubt, origin.name);
    else this.refusal(subject, `the ${what} is defined twice, and only the first is analysed`, origin.name);
  }

  /** An asset that is in the code, and that Dagster drops without a word. */
  replaced(key: string, span: Span): void {
    const message = `Dagster never runs ${key}: a SourceAsset with the same key comes after it, and replaces it.`;
    this.stated.push({ span, subjects: [key], message });
  }

  /** Most exceptions are left out: they speak through the definitions that depend on them, if any do. */
  problem(problem: Problem): void {
    if (problem.kind !== "exception") this.stated.push(findingFor(problem));
    else if (stopsFactory(problem)) this.stoppedFactories.push(problem);
  }

  list(): Unresolved[] {
    const entries = [...this.entries.values()];
    const explained = new Set(entries.filter((entry) => !entry.partial).map((entry) => entry.why.reason));
    const failures = new Set(this.stated.filter(({ subjects }) => subjects.length === 0).map(({ span }) => span));
    const kept = entries.filter(
      ({ why, partial }) => !failures.has(why.span) && !(partial && explained.has(why.reason)),
    );
    const found = kept.map((entry) => ({
      span: entry.span,
      subjects: [...entry.subjects],
      message: messageOf(entry, this.opaqueKeys),
    }));
    const causes = new Set(entries.map((entry) => entry.why.span));
    return [...this.stated, ...found, ...this.stoppedFactories.filter(({ span }) => !causes.has(span)).map(findingFor)];
  }
}

const MAKES_DEFINITION =
  /\b(\w*asset(_check|_job)?|job|\w*sensor|schedule|AssetSpec|ScheduleDefinition)\(|@[\w.]*(asset|job|sensor)\b/;

/** Whether it is a `raise` in a top-level function that would have gone on to make a definition. */
function stopsFactory({ span }: Problem): boolean {
  const rest = span.unit.file.text.slice(locate(span).start);
  return rest.startsWith("raise") && MAKES_DEFINITION.test(rest.slice(0, /[\r\n][^\s#]/.exec(rest)?.index));
}

function findingFor({ kind, message, span }: Problem): Unresolved {
  const isSentence = kind === "library" && message.endsWith(".");
  return {
    span,
    subjects: [],
    message: isSentence ? message : `Definitions may be missing here: ${message.replace(/\.$/, "")}.`,
  };
}

function messageOf({ subjects, whats, why }: Entry, opaqueKeys: ReadonlySet<string>): string {
  const names = [...subjects];
  const others = names.length > NAMED_SUBJECTS ? [`${names.length - NAMED_SUBJECTS + 1} more`] : [];
  const named = [...names.slice(0, NAMED_SUBJECTS - others.length), ...others];
  const owner = names.length === 0 ? "this code location" : series(named);
  const what = series([...whats]);
  const grouped =
    whats.has("the assets") && names.some((name) => opaqueKeys.has(name)) ? " They are treated as one group." : "";
  const remedy = why.variable ? ` Give ${why.variable} a value under \`env\` in the settings, or with --env.` : "";
  return `${what.charAt(0).toUpperCase()}${what.slice(1)} of ${owner} cannot be known from source: ${why.reason.replace(/\.$/, "")}.${grouped}${remedy}`;
}

function series(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}
