/** Dates, times and zones, whichever library made them. The machine's own zone is taken to be UTC. */
import { calendarDay, DAY, daysInMonth, fromWall, modulo, offsetAt, wallOfDate, type Fold } from "../../../zones";
import { pyError } from "../../errors";
import { type ClassValue, NativeObject } from "../../values";
import { dateClass, dateTimeClass } from "./datetime";
import { timeDeltaClass } from "./timedelta";

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  if (divisor === 0n) throw pyError("ZeroDivisionError", "division by zero");
  const quotient = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

export const MICROS_A_DAY = 86_400_000_000n;
const MOST_DAYS = 999_999_999n;

export class TimeDelta extends NativeObject {
  constructor(readonly micros: bigint) {
    super();
    if (this.days > MOST_DAYS || this.days < -MOST_DAYS) throw pyError("OverflowError", "timedelta out of range");
  }

  get cls(): ClassValue {
    return timeDeltaClass();
  }

  get days(): number {
    return Number(floorDivide(this.micros, MICROS_A_DAY));
  }

  get milliseconds(): number {
    return Number(this.micros) / 1000;
  }

  override hashKey(): string {
    return `timedelta ${this.micros}`;
  }
}

export class TimeZone extends NativeObject {
  constructor(
    readonly cls: ClassValue,
    /** As `zones` knows it: an IANA name, or an offset such as `+05:30`. */
    readonly name: string,
    /** What `str` gives. */
    readonly label: string = name,
    /** pytz pins a zone to one offset, whatever the date. */
    readonly pinnedOffset?: number,
  ) {
    super();
  }

  offsetOfWall(wall: number, fold: Fold): number {
    return this.pinnedOffset ?? wall - fromWall(this.name, wall, fold);
  }

  /** The zone as it applies to an instant. */
  at(instant: number): TimeZone {
    return this.pinnedOffset === undefined
      ? this
      : new TimeZone(this.cls, this.name, this.label, offsetAt(this.name, instant));
  }

  override hashKey(): string {
    return `${this.cls.qualifiedName} ${this.name} ${this.pinnedOffset}`;
  }
}

export const FIRST_WALL = -62_135_596_800_000;
export const END_WALL = 253_402_300_800_000;

export class DateValue extends NativeObject {
  constructor(
    readonly wall: number,
    /** Whether it derives from the time at which the code runs. */
    readonly fromClock = false,
  ) {
    super();
    if (!(wall >= FIRST_WALL && wall < END_WALL)) throw pyError("OverflowError", "date value out of range");
  }

  get cls(): ClassValue {
    return dateClass();
  }

  /** A value of the same kind with another reading. */
  withWall(wall: number): DateValue {
    return new DateValue(wall - modulo(wall, DAY), this.fromClock);
  }

  plus({ days }: TimeDelta): DateValue {
    return this.withWall(this.wall + days * DAY);
  }

  override hashKey(): string {
    return `date ${this.wall}`;
  }
}

export interface Moment {
  readonly wall: number;
  /** Microseconds past the wall's millisecond. */
  readonly micro?: number;
  readonly zone?: TimeZone | null;
  readonly fold?: Fold;
  readonly fromClock?: boolean;
}

export class DateTime extends DateValue {
  readonly micro: number;
  readonly zone: TimeZone | null;
  readonly fold: Fold;

  constructor({ wall, micro = 0, zone = null, fold = 0, fromClock }: Moment) {
    super(wall, fromClock);
    this.micro = micro;
    this.zone = zone;
    this.fold = fold;
  }

  override get cls(): ClassValue {
    return dateTimeClass();
  }

  get offset(): number | undefined {
    return this.zone?.offsetOfWall(this.wall, this.fold);
  }

  get instant(): number {
    return this.wall - (this.offset ?? 0);
  }

  get microsecond(): number {
    return modulo(this.wall, 1000) * 1000 + this.micro;
  }

  with(changes: Partial<Moment>): DateTime {
    return new DateTime({ ...this, ...changes });
  }

  override withWall(wall: number): DateTime {
    return this.with({ wall });
  }

  /** Moves the clock's reading, as Python does, whatever the zone does meanwhile. */
  override plus({ micros }: TimeDelta): DateTime {
    return this.with({ ...splitMicros(joinMicros(this.wall, this.micro) + micros), fold: 0 });
  }

  inZone(zone: TimeZone): DateTime {
    return this.with(readingAt(this.instant, zone));
  }

  override hashKey(): string {
    return `datetime ${this.zone ? "aware" : "naive"} ${this.instant} ${this.micro}`;
  }
}

export function readingAt(instant: number, zone: TimeZone | null): Moment {
  if (!zone) return { wall: instant, zone, fold: 0 };
  const wall = instant + offsetAt(zone.name, instant);
  const isSecondReading = zone.pinnedOffset === undefined && fromWall(zone.name, wall, 0) !== instant;
  return { wall, zone: zone.at(instant), fold: isSecondReading ? 1 : 0 };
}

export function joinMicros(milliseconds: number, micro: number): bigint {
  return BigInt(milliseconds) * 1000n + BigInt(micro);
}

export function splitMicros(micros: bigint): { wall: number; micro: number } {
  const wall = floorDivide(micros, 1000n);
  return { wall: Number(wall), micro: Number(micros - wall * 1000n) };
}

/** The same time of day some months on. A day that the month lacks becomes its last. */
export function addMonths(wall: number, months: number, day = calendarDay(wall).day): number {
  const { year, month } = calendarDay(wall);
  return wallOfDate(year, month + months, Math.min(day, daysInMonth(year, month + months))) + modulo(wall, DAY);
}
