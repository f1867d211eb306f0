/** Pendulum 3. */
import {
  calendarDay,
  DAY,
  daysInMonth,
  floorTo,
  fromWall,
  HOUR,
  MINUTE,
  parseIso,
  SECOND,
  strftime,
  toWall,
  wallKind,
  wallOfDate,
} from "../../../zones";
import type { Call } from "../../call";
import { type Members, nativeClass, NOT_IMPLEMENTED, once } from "../../library";
import { type ClassValue, Float, type Value } from "../../values";
import { allowOnly, integerOr, KEYWORD, known, mapValues, real, unmodelled } from "../support";
import { dateTimeClass, fromTimestamp, now, readDateTime } from "./datetime";
import {
  DATE_FIELDS,
  FIELD_NAMES,
  fieldsOf,
  format,
  isoDate,
  isoTime,
  MIDNIGHT,
  parsedMoment,
  readFields,
} from "./fields";
import { microsOf, microsOfCall, timeDeltaClass } from "./timedelta";
import { dateTimeArgument, offsetText, tzinfoClass, zoneArgument, zoneName } from "./timezones";
import {
  addMonths,
  DateTime,
  DateValue,
  joinMicros,
  type Moment,
  readingAt,
  splitMicros,
  TimeDelta,
  TimeZone,
} from "./values";

/** Unlike Python's, it never shows a time that a clock change skips. */
class PendulumTime extends DateTime {
  constructor(moment: Moment) {
    const { zone, wall, fold = 1 } = moment;
    const isSkipped = zone && wallKind(zone.name, wall) === "gap";
    super({ ...moment, fold, wall: isSkipped ? toWall(zone.name, fromWall(zone.name, wall, fold ? 0 : 1)) : wall });
  }

  override get cls(): ClassValue {
    return pendulumClass();
  }

  override with(changes: Partial<Moment>): PendulumTime {
    return new PendulumTime({ ...this, ...changes });
  }

  override plus(delta: TimeDelta): DateTime {
    return shift(this, 0, delta.micros, delta instanceof Duration && delta.hasDays);
  }
}

class Duration extends TimeDelta {
  constructor(
    micros: bigint,
    readonly hasDays: boolean,
  ) {
    super(micros);
  }

  override get cls(): ClassValue {
    return durationClass();
  }
}

/** Days and months move the clock's reading; anything smaller, given alone, is elapsed time. */
function shift(self: DateTime, months: number, micros: bigint, movesClock: boolean): DateTime {
  if (movesClock)
    return self.with({ ...splitMicros(joinMicros(addMonths(self.wall, months), self.micro) + micros), fold: 1 });
  const { wall: instant, micro } = splitMicros(joinMicros(self.instant, self.micro) + micros);
  return self.with({ ...readingAt(instant, self.zone), micro });
}

function move(self: DateTime, call: Call, sign: 1 | -1): DateTime {
  allowOnly(call, 0, "years", "months", "weeks", "days", "hours", "minutes", "seconds", "microseconds");
  const months = 12 * integerOr(call, KEYWORD, "years", 0) + integerOr(call, KEYWORD, "months", 0);
  const movesClock = ["years", "months", "weeks", "days"].some((name) => real(call.kwargs.get(name) ?? 0) !== 0);
  return shift(self, sign * months, BigInt(sign) * microsOf((name) => call.kwargs.get(name)), movesClock);
}

/** The first wall of the period that holds a time, and of the next. */
function period({ wall }: DateTime, call: Call): [number, number] {
  const unit = call.text(0, "unit");
  const { year, month, weekday } = calendarDay(wall);
  const monday = floorTo(wall, DAY) - ((weekday + 6) % 7) * DAY;
  if (unit === "year") return [wallOfDate(year, 1, 1), wallOfDate(year + 1, 1, 1)];
  if (unit === "month") return [wallOfDate(year, month, 1), wallOfDate(year, month + 1, 1)];
  if (unit === "week") return [monday, monday + 7 * DAY];
  const length =
    { day: DAY, hour: HOUR, minute: MINUTE, second: SECOND }[unit] ?? unmodelled(call.runtime, `the unit ${unit}`);
  return [floorTo(wall, length), floorTo(wall, length) + length];
}

const DIRECTIVES: Readonly<Record<string, string>> = {
  YYYY: "%Y",
  YY: "%y",
  MMMM: "%B",
  MMM: "%b",
  MM: "%m",
  M: "%-m",
  DD: "%d",
  D: "%-d",
  dddd: "%A",
  ddd: "%a",
  HH: "%H",
  H: "%-H",
  hh: "%I",
  h: "%-I",
  mm: "%M",
  m: "%-M",
  ss: "%S",
  s: "%-S",
  A: "%p",
  ZZ: "%z",
  SSSSSS: "%f",
};

function formatTokens(self: DateTime, call: Call): string {
  return call
    .text(0, "fmt")
    .replace(/\[([^[\]]*)\]|\\(.)|([ADEGHLMQSWXYZadeghkmswxz])\3*o?/g, (token, quoted?: string, escaped?: string) => {
      return (
        quoted ??
        escaped ??
        format(call.runtime, self, DIRECTIVES[token] ?? unmodelled(call.runtime, `the token ${token}`))
      );
    });
}

function subtract(self: DateTime, call: Call): Value {
  const other = known(call.arg(0));
  if (other instanceof TimeDelta) return shift(self, 0, -other.micros, false);
  if (!(other instanceof DateTime)) return NOT_IMPLEMENTED;
  // An interval counts its days by the calendar, so it is modelled only where that cannot matter.
  if (self.offset !== other.offset || self.instant < other.instant) unmodelled(call.runtime, "this pendulum interval");
  return new Duration(joinMicros(self.instant - other.instant, self.micro - other.micro), false);
}

const pendulumClass = once((): ClassValue => {
  const inZone = (self: DateTime, call: Call): DateTime => {
    const zone = zoneOf(call, call.arg(0, "tz"));
    return self.zone && zone ? self.inZone(zone) : self.with({ zone, fold: 1 });
  };
  return nativeClass("pendulum.DateTime", PendulumTime, {
    bases: [dateTimeClass()],
    construct: (call) => new PendulumTime(readDateTime(call)),
    statics: { now: (call) => new PendulumTime(now(call, zoneOf(call, call.optional(0, "tz") ?? undefined))) },
    properties: {
      timezone: (self) => self.zone,
      tz: (self) => self.zone,
      timezone_name: (self) => self.zone?.name ?? null,
      int_timestamp: (self) => Math.floor(self.instant / SECOND),
      quarter: (self) => Math.ceil(fieldsOf(self).month / 3),
      days_in_month: (self) => daysInMonth(fieldsOf(self).year, fieldsOf(self).month),
    },
    methods: {
      __sub__: subtract,
      __repr__: (_, call) => unmodelled(call.runtime, "the repr of a pendulum time"),
      __format__: (self, call) =>
        call.text(0) === ""
          ? call.runtime.str(self)
          : call.text(0).includes("%")
            ? format(call.runtime, self, call.text(0))
            : formatTokens(self, call),
      add: (self, call) => move(self, call, 1),
      subtract: (self, call) => move(self, call, -1),
      start_of: (self, call) => self.with({ wall: period(self, call)[0], micro: 0 }),
      end_of: (self, call) => self.with({ wall: period(self, call)[1] - 1, micro: 999 }),
      in_timezone: inZone,
      in_tz: inZone,
      naive: (self) => self.with({ zone: null }),
      format: formatTokens,
      to_date_string: isoDate,
      to_datetime_string: (self) => strftime("%Y-%m-%d %H:%M:%S", self.wall),
      to_iso8601_string: (self) =>
        `${isoDate(self)}T${isoTime(self)}`.replace("+00:00", self.zone?.name === "UTC" ? "Z" : "+00:00"),
    },
  });
});

const durationClass = once((): ClassValue =>
  nativeClass("pendulum.Duration", Duration, {
    bases: [timeDeltaClass()],
    construct: (call) =>
      new Duration(
        microsOfCall(call),
        real(call.optional(0, "days") ?? 0) !== 0 || real(call.optional(6, "weeks") ?? 0) !== 0,
      ),
    methods: {
      ...mapValues(
        { in_days: DAY, in_hours: HOUR, in_minutes: MINUTE, in_seconds: SECOND },
        (unit) => (self: Duration) => Math.trunc(self.milliseconds / unit),
      ),
      total_hours: (self) => new Float(self.milliseconds / HOUR),
      __str__: (_, call) => unmodelled(call.runtime, "a duration in words"),
      __repr__: (_, call) => unmodelled(call.runtime, "the repr of a duration"),
    },
  }),
);

const zoneClass = once((): ClassValue =>
  nativeClass("pendulum.Timezone", TimeZone, {
    bases: [tzinfoClass()],
    construct: (call) => new TimeZone(zoneClass(), zoneName(call)),
    properties: { name: (self) => self.name, key: (self) => self.name },
  }),
);

/** A zone or its name. The default, and the local zone, are UTC. */
function zoneOf(call: Call, value: Value | undefined): TimeZone | null {
  if (value === undefined || value === "local") return new TimeZone(zoneClass(), "UTC");
  const zone = typeof value === "string" ? call.runtime.call(zoneClass(), [value]) : value;
  const name = zoneArgument(call.runtime, zone)?.name;
  return name === undefined ? null : new TimeZone(zoneClass(), name);
}

function parse(call: Call): Value {
  allowOnly(call, 1, "tz", "strict");
  const text = call.text(0);
  const parsed = parseIso(text) ?? unmodelled(call.runtime, `the date format of "${text}"`);
  const stated =
    parsed.offset === undefined
      ? undefined
      : new TimeZone(zoneClass(), /z$/i.test(text) ? "UTC" : offsetText(parsed.offset));
  return new PendulumTime({ ...parsedMoment(parsed, text), zone: stated ?? zoneOf(call, call.kwargs.get("tz")) });
}

export function pendulum(): Members {
  const current = (call: Call): PendulumTime =>
    new PendulumTime(now(call, zoneOf(call, call.optional(0, "tz") ?? undefined)));
  const midnight = (days: number) => (call: Call) => {
    const time = current(call);
    return time.with({ wall: floorTo(time.wall, DAY) + days * DAY, fold: 1 });
  };
  return {
    ...pendulumZones(),
    DateTime: pendulumClass(),
    Duration: durationClass(),
    duration: (call) => call.runtime.invoke(durationClass(), call),
    datetime: (call) => {
      allowOnly(call, 8, ...FIELD_NAMES, "tz");
      return new PendulumTime({ ...readFields(call, MIDNIGHT), zone: zoneOf(call, call.optional(7, "tz")) });
    },
    naive: (call) => new PendulumTime(readFields(call, MIDNIGHT)),
    date: (call) => new DateValue(readFields(call, {}, DATE_FIELDS).wall),
    instance: (call) => {
      const time = dateTimeArgument(call);
      return new PendulumTime({ ...time, zone: zoneOf(call, time.zone ?? call.optional(1, "tz")) });
    },
    from_timestamp: (call) => new PendulumTime(fromTimestamp(call, zoneOf(call, call.optional(1, "tz")))),
    now: current,
    today: midnight(0),
    yesterday: midnight(-1),
    tomorrow: midnight(1),
    parse,
  };
}

export function pendulumZones(): Members {
  return {
    Timezone: zoneClass(),
    UTC: new TimeZone(zoneClass(), "UTC"),
    timezone: (call) =>
      zoneOf(
        call,
        typeof call.arg(0, "name") === "number"
          ? unmodelled(call.runtime, "a zone given in seconds")
          : call.text(0, "name"),
      ),
  };
}
