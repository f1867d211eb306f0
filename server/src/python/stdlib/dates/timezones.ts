/** The zones of `datetime`, `zoneinfo` and `pytz`. */
import { fromWall, isKnownZone, MINUTE, offsetAt, strftime, wallKind, wallOfDate } from "../../../zones";
import type { Call } from "../../call";
import { pyError } from "../../errors";
import { type Members, nativeClass, once } from "../../library";
import type { Runtime } from "../../runtime";
import type { ClassValue, Value } from "../../values";
import { flag, known, textOr, unmodelled } from "../support";
import { DateTime, TimeDelta, TimeZone } from "./values";

export const tzinfoClass = once((): ClassValue =>
  nativeClass("datetime.tzinfo", TimeZone, {
    methods: {
      __str__: (self) => self.label,
      utcoffset: (self, call) => {
        const when = known(call.arg(0));
        if (when instanceof DateTime) return offsetDelta(self.offsetOfWall(when.wall, when.fold));
        return self.cls === timezoneClass()
          ? offsetDelta(offsetAt(self.name, 0))
          : unmodelled(call.runtime, "utcoffset(None)");
      },
    },
  }),
);

export function offsetDelta(offset: number): TimeDelta {
  return new TimeDelta(BigInt(offset) * 1000n);
}

/** `+05:30`, with seconds if it has any. */
export function offsetText(offset: number): string {
  return strftime("%z", 0, offset).replace(/(\d\d)(?=\d)/g, "$1:");
}

export function fixedZone(offset: number, label?: string): TimeZone {
  if (offset === 0 && label === undefined) return utc();
  return new TimeZone(timezoneClass(), offset === 0 ? "UTC" : offsetText(offset), label ?? strftime("%Z", 0, offset));
}

export function utc(): TimeZone {
  const zone = timezoneClass().lookup("utc");
  if (zone instanceof TimeZone) return zone;
  throw pyError("TypeError", "timezone.utc has been replaced");
}

export const timezoneClass = once((): ClassValue => {
  const cls = nativeClass("datetime.timezone", TimeZone, {
    bases: [tzinfoClass()],
    construct: (call) => {
      const offset = known(call.arg(0, "offset"));
      if (!(offset instanceof TimeDelta)) throw pyError("TypeError", "timezone() argument 1 must be a timedelta");
      if (
        offset.micros % 1_000_000n !== 0n ||
        !isKnownZone(offsetText(offset.milliseconds)) ||
        Math.abs(offset.milliseconds) >= 864e5
      ) {
        unmodelled(call.runtime, "a zone with this offset");
      }
      return fixedZone(offset.milliseconds, textOr(call, 1, "name", "") || undefined);
    },
  });
  cls.attributes.set("utc", new TimeZone(cls, "UTC"));
  return cls;
});

/** Zone databases differ, so a name that is missing here is unknown and not an error. */
export function zoneName(call: Call, parameter = "name"): string {
  const name = call.text(0, parameter);
  if (!/^[A-Za-z]/.test(name) || !isKnownZone(name)) throw call.runtime.unknown(`the time zone "${name}" is not known`);
  return name;
}

/** The value of a `tzinfo` or `tz` argument. */
export function zoneArgument(runtime: Runtime, value: Value | undefined): TimeZone | null {
  const zone = known(value ?? null);
  if (typeof zone === "string") throw pyError("TypeError", "tzinfo argument must be None or of a tzinfo subclass");
  return zone === null || zone instanceof TimeZone ? zone : unmodelled(runtime, "this kind of time zone");
}

const zoneInfoClass = once((): ClassValue =>
  nativeClass("zoneinfo.ZoneInfo", TimeZone, {
    bases: [tzinfoClass()],
    construct: (call) => new TimeZone(zoneInfoClass(), zoneName(call, "key")),
    properties: { key: (self) => self.name },
    methods: { __repr__: (self) => `zoneinfo.ZoneInfo(key='${self.name}')` },
  }),
);

export function zoneinfo(): Members {
  return { ZoneInfo: zoneInfoClass() };
}

export function dateTimeArgument(call: Call, index = 0, name = "dt"): DateTime {
  const value = known(call.arg(index, name));
  return value instanceof DateTime ? value : unmodelled(call.runtime, "this argument in place of a datetime");
}

function localize(zone: TimeZone, call: Call): DateTime {
  const when = dateTimeArgument(call);
  if (when.zone) throw pyError("ValueError", "Not naive datetime (tzinfo is already set)");
  const kind = wallKind(zone.name, when.wall);
  if (kind !== "unique" && call.optional(1, "is_dst") === null)
    unmodelled(call.runtime, "is_dst=None at a clock change");
  const fold = flag(call, 1, "is_dst") === (kind === "gap") ? 1 : 0;
  return when.with({
    zone: new TimeZone(zone.cls, zone.name, zone.label, when.wall - fromWall(zone.name, when.wall, fold)),
  });
}

export function pytz(): Members {
  const cls = nativeClass("pytz.BaseTzInfo", TimeZone, {
    bases: [tzinfoClass()],
    properties: { zone: (self) => self.name },
    methods: { localize, normalize: (self, call) => dateTimeArgument(call).inZone(self) },
  });
  const universal = new TimeZone(cls, "UTC", "UTC", 0);
  const timezone = (call: Call): TimeZone => {
    const name = zoneName(call, "zone");
    if (name.toUpperCase() === "UTC") return universal;
    // Until it is localized, a pytz zone has its earliest offset: local mean time, to the minute.
    return new TimeZone(cls, name, name, Math.round(offsetAt(name, wallOfDate(1800, 1, 1)) / MINUTE) * MINUTE);
  };
  return { timezone, utc: universal, UTC: universal };
}
