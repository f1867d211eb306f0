import { calendarDay, DAY, floorTo, modulo, strftime, strptime } from "../../../zones";
import type { Call } from "../../call";
import { pyError } from "../../errors";
import { type Members, nativeClass, NOT_IMPLEMENTED, once } from "../../library";
import { type ClassValue, Float, NativeObject, type Value } from "../../values";
import { comparisons, integerOr, KEYWORD, known, real, roundHalfEven, textOr, unmodelled } from "../support";
import { namedTuple } from "../namedTuple";
import {
  DATE_FIELDS,
  TIME_FIELDS,
  type Fields,
  fieldsOf,
  format,
  isoDate,
  isoMoment,
  isoTime,
  MIDNIGHT,
  parsedMoment,
  readFields,
  zoneAbbreviation,
} from "./fields";
import { timeDeltaClass } from "./timedelta";
import { offsetDelta, timezoneClass, tzinfoClass, utc, zoneArgument } from "./timezones";
import {
  DateTime,
  DateValue,
  END_WALL,
  FIRST_WALL,
  joinMicros,
  type Moment,
  readingAt,
  splitMicros,
  TimeDelta,
  type TimeZone,
} from "./values";

/** The ordinal of 1970-01-01. */
const EPOCH_ORDINAL = 719_163;

export function datetime(): Members {
  return {
    date: dateClass(),
    datetime: dateTimeClass(),
    time: timeClass(),
    timedelta: timeDeltaClass(),
    timezone: timezoneClass(),
    tzinfo: tzinfoClass(),
    UTC: utc(),
    MINYEAR: 1,
    MAXYEAR: 9999,
  };
}

export function now(call: Call, zone: TimeZone | null): Moment {
  return { ...readingAt(call.runtime.now(), zone), fromClock: true };
}

export function fromTimestamp(call: Call, zone: TimeZone | null): Moment {
  const seconds = real(call.arg(0, "timestamp"));
  if (!(Math.abs(seconds) < 3e11)) throw pyError("ValueError", "timestamp out of range");
  const { wall, micro } = splitMicros(
    BigInt(Math.trunc(seconds)) * 1_000_000n + BigInt(roundHalfEven((seconds % 1) * 1e6)),
  );
  return { ...readingAt(wall, zone), micro };
}

/** The time from `other` to `self`. Within one zone Python compares the clock's readings. */
function difference(self: DateValue, other: Value): bigint | "incomparable" | undefined {
  if (!(other instanceof DateValue)) return undefined;
  if (!(self instanceof DateTime && other instanceof DateTime)) {
    return self instanceof DateTime || other instanceof DateTime
      ? "incomparable"
      : joinMicros(self.wall - other.wall, 0);
  }
  if ((self.zone === null) !== (other.zone === null)) return "incomparable";
  const isSameZone = self.zone?.hashKey() === other.zone?.hashKey();
  return joinMicros(isSameZone ? self.wall - other.wall : self.instant - other.instant, self.micro - other.micro);
}

function add(self: DateValue, call: Call): Value {
  const other = known(call.arg(0));
  return other instanceof TimeDelta ? self.plus(other) : NOT_IMPLEMENTED;
}

function subtract(self: DateValue, call: Call): Value {
  const other = known(call.arg(0));
  if (other instanceof TimeDelta) {
    return self instanceof DateTime
      ? self.plus(new TimeDelta(-other.micros))
      : self.withWall(self.wall - other.days * DAY);
  }
  const micros = difference(self, other);
  return typeof micros === "bigint" ? new TimeDelta(micros) : NOT_IMPLEMENTED;
}

function getters<Self>(
  names: readonly (keyof Fields)[],
  valueOf: (self: Self) => DateValue,
): Record<string, (self: Self) => Value> {
  return Object.fromEntries(names.map((name) => [name, (self: Self) => fieldsOf(valueOf(self))[name]]));
}

const isoCalendar = once(() => namedTuple("datetime.IsoCalendarDate", ["year", "week", "weekday"]));

export const dateClass = once((): ClassValue =>
  nativeClass("datetime.date", DateValue, {
    construct: (call) => new DateValue(readFields(call, {}, DATE_FIELDS).wall),
    statics: {
      min: new DateValue(FIRST_WALL),
      max: new DateValue(END_WALL - DAY),
      today: (call) => new DateValue(floorTo(call.runtime.now(), DAY), true),
      fromtimestamp: (call) => new DateValue(floorTo(fromTimestamp(call, null).wall, DAY)),
      fromordinal: (call) => new DateValue((call.integer(0) - EPOCH_ORDINAL) * DAY),
      fromisoformat: (call) => {
        if (call.text(0).length > 10) throw pyError("ValueError", `Invalid isoformat string: '${call.text(0)}'`);
        return new DateValue(isoMoment(call.runtime, call.text(0)).wall);
      },
    },
    properties: getters<DateValue>(DATE_FIELDS, (self) => self),
    methods: {
      ...comparisons<DateValue>((self, other) => {
        const micros = difference(self, other);
        return micros === undefined ? undefined : Number(micros);
      }),
      __add__: add,
      __radd__: add,
      __sub__: subtract,
      __str__: isoDate,
      __repr__: (self) => strftime("datetime.date(%Y, %-m, %-d)", self.wall),
      __format__: (self, call) => (call.text(0) ? format(call.runtime, self, call.text(0)) : call.runtime.str(self)),
      isoformat: isoDate,
      strftime: (self, call) => format(call.runtime, self, call.text(0, "format")),
      replace: (self, call) => self.withWall(readFields(call, fieldsOf(self), DATE_FIELDS).wall),
      weekday: (self) => (calendarDay(self.wall).weekday + 6) % 7,
      isoweekday: (self) => calendarDay(self.wall).weekday || 7,
      isocalendar: (self) =>
        isoCalendar()(["%G", "%V", "%u"].map((directive) => Number(strftime(directive, self.wall)))),
      toordinal: (self) => Math.floor(self.wall / DAY) + EPOCH_ORDINAL,
    },
  }),
);

/** The arguments of the constructor, or of `replace` on `base`. */
export function readDateTime(call: Call, base?: DateTime): Moment {
  const zone = call.optional(7, "tzinfo");
  return {
    ...readFields(call, base ? fieldsOf(base) : MIDNIGHT),
    zone: zone === undefined ? (base?.zone ?? null) : zoneArgument(call.runtime, zone),
    fold: integerOr(call, KEYWORD, "fold", base?.fold ?? 0) ? 1 : 0,
  };
}

function parseWithFormat(call: Call): DateTime {
  const [text, pattern] = [call.text(0), call.text(1)];
  const parsed = strptime(text, pattern);
  if (!parsed) throw pyError("ValueError", `time data '${text}' does not match format '${pattern}'`);
  if (/(?<![.,])%f/.test(pattern)) unmodelled(call.runtime, "%f without a decimal point");
  return new DateTime(parsedMoment(parsed, pattern.includes("%f") ? text : ""));
}

function combine(call: Call): DateTime {
  const [date, time] = [known(call.arg(0, "date")), known(call.arg(1, "time"))];
  if (!(date instanceof DateValue && time instanceof Time))
    throw pyError("TypeError", "combine() takes a date and a time");
  const zone = call.optional(2, "tzinfo");
  return time.moment.with({
    wall: floorTo(date.wall, DAY) + modulo(time.moment.wall, DAY),
    zone: zone === undefined ? time.moment.zone : zoneArgument(call.runtime, zone),
    fromClock: date.fromClock,
  });
}

function represent(self: DateTime, call: Call): string {
  if (self.zone && self.zone.hashKey() !== utc().hashKey()) unmodelled(call.runtime, "the repr of this time zone");
  const numbers = Object.values(fieldsOf(self)).join(", ");
  const suffix = (self.fold ? ", fold=1" : "") + (self.zone ? ", tzinfo=datetime.timezone.utc" : "");
  return `datetime.datetime(${numbers.replace(/(, 0){1,2}$/, "")}${suffix})`;
}

export const dateTimeClass = once((): ClassValue =>
  nativeClass("datetime.datetime", DateTime, {
    bases: [dateClass()],
    construct: (call) => new DateTime(readDateTime(call)),
    statics: {
      now: (call) => new DateTime(now(call, zoneArgument(call.runtime, call.optional(0, "tz")))),
      utcnow: (call) => new DateTime(now(call, null)),
      today: (call) => new DateTime(now(call, null)),
      fromtimestamp: (call) => new DateTime(fromTimestamp(call, zoneArgument(call.runtime, call.optional(1, "tz")))),
      utcfromtimestamp: (call) => new DateTime(fromTimestamp(call, null)),
      fromordinal: (call) => new DateTime({ wall: (call.integer(0) - EPOCH_ORDINAL) * DAY }),
      fromisoformat: (call) => new DateTime(isoMoment(call.runtime, call.text(0))),
      min: new DateTime({ wall: FIRST_WALL }),
      max: new DateTime({ wall: END_WALL - 1, micro: 999 }),
      strptime: parseWithFormat,
      combine,
    },
    properties: {
      ...getters<DateTime>(TIME_FIELDS, (self) => self),
      tzinfo: (self) => self.zone,
      fold: (self) => self.fold,
    },
    methods: {
      __str__: (self) => `${isoDate(self)} ${isoTime(self)}`,
      __repr__: represent,
      isoformat: (self, call) =>
        isoDate(self) + textOr(call, 0, "sep", "T") + isoTime(self, textOr(call, 1, "timespec", "auto")),
      replace: (self, call) => self.with(readDateTime(call, self)),
      astimezone: (self, call) => self.inZone(zoneArgument(call.runtime, call.optional(0, "tz")) ?? utc()),
      timestamp: (self) => new Float(Number(joinMicros(self.instant, self.micro)) / 1e6),
      utcoffset: (self) => (self.offset === undefined ? null : offsetDelta(self.offset)),
      tzname: (self, call) => zoneAbbreviation(call.runtime, self),
      date: (self) => new DateValue(floorTo(self.wall, DAY), self.fromClock),
      time: (self) => new Time({ ...self, zone: null }),
    },
  }),
);

/** A time of day, held as that time on the first day of 1900, which is the date that `strftime` gives it. */
class Time extends NativeObject {
  readonly moment: DateTime;

  constructor(moment: Moment) {
    super();
    this.moment = new DateTime({ ...moment, wall: Date.UTC(1900, 0) + modulo(moment.wall, DAY) });
  }

  get cls(): ClassValue {
    return timeClass();
  }

  override hashKey(): string {
    return `time ${this.moment.hashKey()}`;
  }
}

/** A named zone has no offset without a date. */
function printable({ moment }: Time): DateTime {
  return moment.zone?.name.includes("/") ? moment.with({ zone: null }) : moment;
}

const timeClass = once((): ClassValue =>
  nativeClass("datetime.time", Time, {
    construct: (call) =>
      new Time({
        ...readFields(call, MIDNIGHT, TIME_FIELDS),
        zone: zoneArgument(call.runtime, call.optional(4, "tzinfo")),
      }),
    statics: {
      min: new Time({ wall: 0 }),
      max: new Time({ wall: DAY - 1, micro: 999 }),
      fromisoformat: (call) => new Time(isoMoment(call.runtime, `1900-01-01T${call.text(0)}`)),
    },
    properties: { ...getters<Time>(TIME_FIELDS, (self) => self.moment), tzinfo: (self) => self.moment.zone },
    methods: {
      ...comparisons<Time>((self, other) =>
        other instanceof Time ? Number(difference(printable(self), printable(other))) : undefined,
      ),
      __str__: (self) => isoTime(printable(self)),
      __format__: (self, call) =>
        call.text(0) ? format(call.runtime, printable(self), call.text(0)) : isoTime(printable(self)),
      isoformat: (self, call) => isoTime(printable(self), textOr(call, 0, "timespec", "auto")),
      strftime: (self, call) => format(call.runtime, printable(self), call.text(0, "format")),
    },
  }),
);
