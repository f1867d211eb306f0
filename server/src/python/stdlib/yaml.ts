/** PyYAML's safe loader: YAML 1.1 as PyYAML reads it, built from js-yaml's events. */
import {
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from "js-yaml";
import { normalize } from "../builtins/numbers";
import { parseOffset } from "../../zones";
import type { Call } from "../call";
import { PyDict, PyIterator, PyList, Sequence } from "../containers";
import { type Members, once } from "../library";
import type { Runtime } from "../runtime";
import { Float, Unknown, type Value } from "../values";
import { momentOf } from "./dates/fields";
import { fixedZone } from "./dates/timezones";
import { DateTime, DateValue } from "./dates/values";
import { DATA_DEPTH, documentText, errorClass, libraryError, unmodelled } from "./support";

const yamlError = once(() => errorClass("yaml.YAMLError", "Exception"));

const PLAIN_TAGS = ["!!str", "!!seq", "!!map"];
const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b_*[01][01_]*|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*|0x_*[\da-fA-F][\da-fA-F_]*)$/;
const FLOAT =
  /^(?:[-+]?\d[\d_]*\.[\d_]*(?:[eE][-+]\d+)?|\.\d[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?$/;

export interface YamlOptions {
  /** As Dagster's own loader does. */
  readonly keepsDatesAsText?: boolean;
}

function resolvePlain(text: string, { keepsDatesAsText }: YamlOptions): Value {
  if (text.length <= 5) {
    if (NULL.test(text)) return null;
    if (TRUE.test(text) || FALSE.test(text)) return TRUE.test(text);
  }
  if (!/^[-+.\d]/.test(text)) return text;
  const isNegative = text.startsWith("-");
  const digits = text.replace(/^[-+]|_/g, "");
  // Colons separate the places of a number in base 60.
  if (INTEGER.test(text)) {
    const size = digits
      .replace(/^0(?=\d)/, "0o")
      .split(":")
      .reduce((total, place) => total * 60n + BigInt(place), 0n);
    return normalize(isNegative ? -size : size);
  }
  if (FLOAT.test(text)) {
    const size = /inf/i.test(digits)
      ? Infinity
      : digits.split(":").reduce((total, place) => total * 60 + Number(place), 0);
    return new Float(isNegative ? -size : size);
  }
  return keepsDatesAsText ? text : (resolveTime(text) ?? text);
}

function resolveTime(text: string): Value | undefined {
  const match = DATE.exec(text) ?? TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map(Number);
  const microsecond = Number((match[7] ?? "").slice(0, 6).padEnd(6, "0"));
  const moment = momentOf({ year, month, day, hour, minute, second, microsecond });
  if (match[4] === undefined) return new DateValue(moment.wall);
  const offset = parseOffset(
    (match[8] ?? "").replace(/^([-+])(\d)(?!\d)/, (_, sign: string, hours: string) => `${sign}0${hours}`),
  );
  return new DateTime({ ...moment, zone: offset === undefined ? null : fixedZone(offset) });
}

class Builder {
  private next = 0;
  private readonly anchors = new Map<string, Value>();

  constructor(
    private readonly runtime: Runtime,
    private readonly text: string,
    private readonly events: readonly Event[],
    private readonly options: YamlOptions,
  ) {}

  documents(): Value[] {
    const documents: Value[] = [];
    while (this.events[this.next++]?.type === EVENT_ID.DOCUMENT) {
      this.anchors.clear();
      documents.push(this.children()[0] ?? null);
    }
    return documents;
  }

  /** Steps past the event that closes a collection, if it is next. */
  private atEnd(): boolean {
    const type = this.events[this.next]?.type ?? EVENT_ID.POP;
    if (type === EVENT_ID.POP) this.next++;
    return type === EVENT_ID.POP;
  }

  private children(): Value[] {
    const items: Value[] = [];
    while (!this.atEnd()) items.push(this.node());
    return items;
  }

  private node(): Value {
    const event = this.events[this.next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    const anchor = event.anchorStart < 0 ? undefined : this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      const value = this.anchors.get(anchor ?? "");
      return value === undefined ? this.runtime.unknown(`the YAML alias ${anchor} names no finished node`) : value;
    }
    const tag = event.tagStart < 0 ? "" : this.text.slice(event.tagStart, event.tagEnd);
    let value =
      event.type === EVENT_ID.SCALAR
        ? this.scalar(event, tag)
        : event.type === EVENT_ID.SEQUENCE
          ? new PyList(this.children())
          : this.mapping();
    if (tag !== "" && !PLAIN_TAGS.includes(tag)) value = this.runtime.unknown(`the YAML tag ${tag} is not modelled`);
    if (anchor !== undefined) this.anchors.set(anchor, value);
    return value;
  }

  private scalar(event: ScalarEvent, tag: string): Value {
    const text = getScalarValue(this.text, event);
    return event.style === SCALAR_STYLE.PLAIN && tag === "" ? resolvePlain(text, this.options) : text;
  }

  /** Merged entries come first, and of several merged mappings the earliest wins. */
  private mapping(): Value {
    const own = new PyDict();
    const merged: Value[] = [];
    let unknownKey: Unknown | undefined;
    while (!this.atEnd()) {
      const event = this.events[this.next];
      const key = this.node();
      const value = this.node();
      if (key === "<<" && event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        for (const source of value instanceof Sequence ? value.items.toReversed() : [value]) merged.push(source);
      } else if (key instanceof Unknown) unknownKey ??= key;
      else own.set(key, value);
    }
    if (merged.length === 0) return unknownKey ?? own;
    const unknown = merged.find((each) => each instanceof Unknown) ?? unknownKey;
    return unknown ?? new PyDict([...merged.flatMap((source) => this.mergedEntries(source)), ...own.entries()]);
  }

  private mergedEntries(source: Value): [Value, Value][] {
    if (!(source instanceof PyDict))
      throw libraryError(yamlError(), "expected a mapping or list of mappings for merging");
    this.runtime.spend(source.size);
    return source.entries();
  }
}

function parseDocuments(runtime: Runtime, text: string, options: YamlOptions = {}): Value[] {
  try {
    return new Builder(runtime, text, parseEvents(text, { maxDepth: DATA_DEPTH }), options).documents();
  } catch (error) {
    // PyYAML accepts some text that the specification does not, so this need not be an error there.
    if (error instanceof YAMLException)
      throw runtime.unknown(`the YAML could not be read: ${error.reason} on line ${(error.mark?.line ?? 0) + 1}`);
    throw error;
  }
}

export function parseYaml(runtime: Runtime, text: string, options?: YamlOptions): Value {
  const documents = parseDocuments(runtime, text, options);
  if (documents.length > 1) throw libraryError(yamlError(), "expected a single document in the stream");
  return documents[0] ?? null;
}

export function yaml(): Members {
  const source = (call: Call): string => {
    const loader = call.optional(1, "Loader");
    const isUsual =
      loader === undefined ||
      (loader instanceof Unknown && /^yaml\.(?:\w+\.)?C?(?:Safe|Full|Unsafe)?Loader$/.test(loader.symbol ?? ""));
    return isUsual ? documentText(call.runtime, call.arg(0, "stream")) : unmodelled(call.runtime, "this YAML loader");
  };
  const load = (call: Call): Value => parseYaml(call.runtime, source(call));
  const loadAll = (call: Call): Value => PyIterator.over(parseDocuments(call.runtime, source(call)));
  return {
    YAMLError: yamlError(),
    safe_load: load,
    full_load: load,
    load,
    safe_load_all: loadAll,
    full_load_all: loadAll,
    load_all: loadAll,
  };
}
