// Left out of index.ts, so that `check` does not load cronstrue.
import cronstrue from "cronstrue";
import { plainFields } from "./dialect";
import type { Engine } from "./types";

/** A valid cron in plain words, as the engine reads it: "At 06:30, Monday through Friday". */
export function describeCron(text: string, engine: Engine): string {
  const [minute, hour, day, month, weekday = "", second, year] = plainFields(text, engine);
  // cronstrue wants seconds first, and `5L` for `L5`.
  const fields = [second, minute, hour, day, month, weekday.replace(/L(\d)/g, "$1L"), year];
  const needsBothDays = /W/.test(day ?? "") || /[#L]/.test(weekday);
  return cronstrue.toString(fields.filter((field) => field !== undefined).join(" "), {
    use24HourTimeFormat: true,
    logicalAndDayFields: needsBothDays,
  });
}
