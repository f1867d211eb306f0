import { DAY, parseIso } from "../../../zones";
import type { Call } from "../../call";
import { type Members, nativeClass, NOT_IMPLEMENTED, once } from "../../library";
import { type ClassValue, NativeObject, type Value } from "../../values";
import { allowOnly, integerOr, KEYWORD, known, unmodelled } from "../support";
import { FIELD_NAMES, type Fields, fieldsOf, momentOf, parsedMoment, TIME_FIELDS } from "./fields";
import { microsOf } from "./timedelta";
import { offsetText, tzinfoClass, zoneName } from "./timezones";
import { addMonths, DateTime, DateValue, TimeDelta, TimeZone } from "./values";

class RelativeDelta extends NativeObject {
  constructor(
    readonly months: number,
    readonly micros: bigint,
    /** Fields to set, where the others are amounts to add. */
    readonly absolute: Partial<Fields>,
  ) {
    super();
  }

  get cls(): ClassValue {
    return relativeDeltaClass();
  }

  get milliseconds(): number {
    return Number(this.micros) / 1000;
  }

  times(factor: number): RelativeDelta {
    return new RelativeDelta(this.months * factor, this.micros * BigInt(factor), this.absolute);
  }
}

function construct(call: Call): RelativeDelta {
  allowOnly(call, 0, "weeks", ...FIELD_NAMES, ...FIELD_NAMES.map((name) => `${name}s`));
  const months = 12 * integerOr(call, KEYWORD, "years", 0) + integerOr(call, KEYWORD, "months", 0);
  const absolute: Partial<Fields> = {};
  for (const name of FIELD_NAMES) if (call.kwargs.has(name)) absolute[name] = call.integer(KEYWORD, name);
  return new RelativeDelta(
    months,
    microsOf((name) => call.kwargs.get(name)),
    absolute,
  );
}

function addTo({ months, micros, absolute }: RelativeDelta, target: Value): Value {
  if (target instanceof RelativeDelta)
    return new RelativeDelta(months + target.months, micros + target.micros, { ...absolute, ...target.absolute });
  if (!(target instanceof DateValue)) return NOT_IMPLEMENTED;
  const fields = { ...fieldsOf(target), ...absolute };
  const { wall, micro } = momentOf({ ...fields, day: 1 });
  const moved = addMonths(wall, months, fields.day);
  const delta = new TimeDelta(micros);
  if (target instanceof DateTime) return target.with({ wall: moved, micro }).plus(delta);
  const hasTime = delta.milliseconds % DAY !== 0 || TIME_FIELDS.some((name) => name in absolute);
  return (hasTime ? new DateTime({ wall: moved, micro, fromClock: target.fromClock }) : target.withWall(moved)).plus(
    delta,
  );
}

const relativeDeltaClass = once((): ClassValue =>
  nativeClass("dateutil.relativedelta.relativedelta", RelativeDelta, {
    construct,
    methods: {
      __add__: (self, call) => addTo(self, known(call.arg(0))),
      __radd__: (self, call) => addTo(self, known(call.arg(0))),
      __rsub__: (self, call) => addTo(self.times(-1), known(call.arg(0))),
      __mul__: (self, call) => self.times(call.integer(0)),
      __rmul__: (self, call) => self.times(call.integer(0)),
      __neg__: (self) => self.times(-1),
    },
  }),
);

export function relativedelta(): Members {
  return { relativedelta: relativeDeltaClass() };
}

const zoneClass = once((): ClassValue =>
  nativeClass("dateutil.tz.tzfile", TimeZone, {
    bases: [tzinfoClass()],
    methods: { __str__: (_, call) => unmodelled(call.runtime, "the text of a dateutil zone") },
  }),
);

export function tz(): Members {
  const universal = new TimeZone(zoneClass(), "UTC");
  return { UTC: universal, tzutc: () => universal, gettz: (call) => new TimeZone(zoneClass(), zoneName(call)) };
}

export function parser(): Members {
  const parse = (call: Call): Value => {
    allowOnly(call, 1);
    const text = call.text(0);
    const parsed = parseIso(text) ?? unmodelled(call.runtime, `the date format of "${text}"`);
    const zone =
      parsed.offset === undefined ? null : new TimeZone(zoneClass(), parsed.offset ? offsetText(parsed.offset) : "UTC");
    return new DateTime({ ...parsedMoment(parsed, text), zone });
  };
  return { parse, isoparse: parse };
}
