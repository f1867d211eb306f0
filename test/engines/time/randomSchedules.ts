import { DAY, HOUR, MINUTE, clockChanges, fromWall, wallOfDate } from "../../../server/src/zones";

export const ZONES = [
  "UTC",
  "America/New_York",
  "America/Chicago",
  "Europe/Paris",
  "Europe/London",
  "Europe/Dublin",
  "Asia/Kolkata",
  "Asia/Kathmandu",
  "America/St_Johns",
  "Australia/Sydney",
  "Australia/Adelaide",
  "Australia/Lord_Howe",
  "Pacific/Auckland",
  "America/Santiago",
  "America/Havana",
  "Asia/Beirut",
  "Africa/Cairo",
  "Atlantic/Azores",
  "America/Nuuk",
  "Europe/Helsinki",
  "Asia/Tokyo",
];

/** A seeded source of choices (mulberry32). `SEED=n` tries others. */
export function chooser(seed: number) {
  let state = seed + 1000 * Number(process.env.SEED ?? 0);
  const fraction = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (low: number, high: number) => low + Math.floor(fraction() * (high - low + 1));
  const pick = <T>(options: readonly T[]) => options[int(0, options.length - 1)];
  return { int, pick, chance: (odds: number) => fraction() < odds };
}

export type Chooser = ReturnType<typeof chooser>;

function field({ int, pick }: Chooser, min: number, max: number) {
  const value = () => int(min, max);
  const step = () => int(2, Math.ceil(max / 2) + 1);
  return pick([
    () => `${value()}`,
    () => `${value()},${value()}`,
    () => `${value()}-${value()}`,
    () => `*/${step()}`,
    () => `${value()}/${step()}`,
    () => `${value()}-${value()}/${step()}`,
    () => `${min}-${max}`,
  ])();
}

/** Mostly valid, and often ticking in the small hours, when clocks change. */
export function randomCron(random: Chooser) {
  const { pick, chance } = random;
  if (chance(0.06)) return pick(["@hourly", "@daily", "@midnight", "@weekly", "@MONTHLY", "@quarterly", "@annually"]);
  return [
    chance(0.65) ? pick(["0", "0", "15", "30", "45", "0,30", "*/15", "*/90", "59/20"]) : field(random, 0, 59),
    chance(0.75)
      ? pick(["*", "*", "*", "0", "0", "1", "2", "2", "3", "23", "0-3", "1,2", "22-2"])
      : field(random, 0, 23),
    chance(0.7) ? "*" : chance(0.5) ? pick(["?", "L", "1,L", "15W", "1W", "28-L", "*/2", "31"]) : field(random, 1, 31),
    chance(0.85) ? "*" : chance(0.4) ? pick(["MAR-NOV", "oct,apr", "nov-mar"]) : field(random, 1, 12),
    chance(0.6)
      ? "*"
      : chance(0.6)
        ? pick(["0", "7", "MON-FRI", "1-5", "sat,sun", "?", "L0", "5L", "0#2", "1-2#1", "sun#1,6", "0-6", "fri-mon"])
        : field(random, 0, 7),
  ].join(" ");
}

/** A little before a clock change, in years on which the zone data of Node and Python agree. */
export function nearClockChange({ int, pick }: Chooser, zone: string) {
  const [from, to] = [wallOfDate(2024, 1, 1), wallOfDate(2029, 1, 1)];
  const change = pick(clockChanges(zone, from, to))?.at ?? from + int(0, 1500) * DAY;
  return change - pick([int(-90, 90) * MINUTE, int(1, 8) * HOUR, int(8, 70) * HOUR + int(0, 59) * MINUTE]);
}

/** Partitions, and a cron that asks for them, as people write them. */
export function randomPartitioned(random: Chooser, timezone = random.pick(ZONES)) {
  const { int, pick, chance } = random;
  const minute = pick([0, 0, 0, 15, 30]);
  const hour = pick([0, 0, 0, 1, 2, 6, 23]);
  const [m, h] = [pick([minute, 0, 30]), pick([hour, 1, 2, 5])];
  const [cron, other, fmt, period] = pick([
    [`${minute} * * * *`, `${m} * * * *`, "%Y-%m-%d-%H:%M", HOUR],
    [`${minute} ${hour} * * *`, `${m} ${h} * * *`, "%Y-%m-%d", DAY],
    [`${minute} ${hour} * * *`, pick([`${m} ${h} * * 1`, "0 */6 * * *"]), "%Y%m%d", DAY],
    [`${minute} ${hour} * * ${pick([0, 1, 6])}`, `${m} ${h} * * ${int(0, 6)}`, "%Y-%m-%d", 7 * DAY],
    [`${minute} ${hour} ${pick([1, 1, 5])} * *`, `${m} ${h} ${int(1, 9)} * *`, "%Y-%m-%d", 30 * DAY],
    [`0 ${hour} * * 1-5`, `0 ${h} * * *`, "%Y-%m-%d", DAY],
    [
      pick(["*/30 * * * *", "0 */3 * * *", "0 1,13 * * *"]),
      "0 * * * *",
      pick(["%Y-%m-%dT%H:%M%z", "%Y-%m-%d %H:%M"]),
      HOUR,
    ],
  ] as const);
  const from = nearClockChange(random, timezone);
  const midnight = (instant: number) => fromWall(timezone, Math.floor(instant / DAY) * DAY);
  const weekends = period === HOUR ? "* * * * 6" : "* * * * 0,6";
  const excludedDay = fromWall(timezone, (Math.floor(from / DAY) + int(0, 3)) * DAY + hour * HOUR + minute * MINUTE);
  return {
    from,
    period,
    cron: chance(0.6) ? cron : other,
    partitions: {
      cron,
      timezone,
      fmt,
      start: midnight(from - pick([-2, 1, 20, 40]) * period),
      end: chance(0.25) ? midnight(from + int(7, 10) * Math.max(period, DAY)) : undefined,
      endOffset: pick([0, 0, 0, 1, 1, 2, -1]),
      exclusions: period <= DAY && chance(0.25) ? [pick([weekends.replace("* *", `${minute} *`), excludedDay])] : [],
    },
  };
}
