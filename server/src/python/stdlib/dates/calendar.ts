/** The `calendar` and `time` modules. */
import { calendarDay, daysInMonth, MONTH_NAMES, SECOND, wallOfDate, WEEKDAY_NAMES } from "../../../zones";
import { pyError } from "../../errors";
import type { Members } from "../../library";
import { Float } from "../../values";
import { allowOnly, tuple } from "../support";
import { now } from "./datetime";
import { format } from "./fields";
import { utc } from "./timezones";
import { DateTime } from "./values";

function weekday(year: number, month: number, day: number): number {
  if (month < 1 || month > 12) throw pyError("ValueError", `bad month number ${month}; must be 1-12`);
  return (calendarDay(wallOfDate(year, month, day)).weekday + 6) % 7;
}

export function calendar(): Members {
  const days = [...WEEKDAY_NAMES.slice(1), ...WEEKDAY_NAMES.slice(0, 1)];
  const short = (name: string): string => name.slice(0, 3);
  return {
    ...Object.fromEntries(days.map((name, index) => [name.toUpperCase(), index])),
    day_name: tuple(...days),
    day_abbr: tuple(...days.map(short)),
    month_name: tuple("", ...MONTH_NAMES),
    month_abbr: tuple("", ...MONTH_NAMES.map(short)),
    isleap: (call) => daysInMonth(call.integer(0, "year"), 2) === 29,
    weekday: (call) => weekday(call.integer(0, "year"), call.integer(1, "month"), call.integer(2, "day")),
    monthrange: (call) => {
      const [year, month] = [call.integer(0, "year"), call.integer(1, "month")];
      return tuple(weekday(year, month, 1), daysInMonth(year, month));
    },
  };
}

export function time(): Members {
  return {
    time: (call) => new Float(call.runtime.now() / SECOND),
    sleep: () => null,
    strftime: (call) => {
      allowOnly(call, 1);
      return format(call.runtime, new DateTime(now(call, utc())), call.text(0));
    },
  };
}
