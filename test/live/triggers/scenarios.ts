import { DAY, formatInZone } from "../../../server/src/zones";

/** An update is an asset's name, and then its key if it has one. */
export interface Scenario {
  /** The automated assets, upstream first. */
  targets: string[];
  /** What Dagster did before the cutover. Airflow never learns of it. */
  history: string[];
  steps: string[][];
  /** Each step comes just after a tick of the targets' cron. */
  ticks?: boolean;
  /** What the spelling in naive.py updates after each step. */
  naive?: string[][];
}

/** A zone whose day does not end while the tests run. */
export const DAY_ZONE = new Date().getUTCHours() === 23 ? "Asia/Tokyo" : "UTC";
export const daysAgo = (count: number) => formatInZone("%Y-%m-%d", Date.now() - count * DAY, DAY_ZONE);

const day = (date: number) => `2025-03-0${date}`;
const LAST = day(9);
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const daysUntil = (asset: string, last: number) => range(3, last).map((date) => `${asset} ${day(date)}`);
const hours = (from: number, to: number, asset = "hourly") =>
  range(from, to).map((hour) => `${asset} ${LAST}-${String(hour).padStart(2, "0")}:00`);

export const SCENARIOS: Record<string, Scenario> = {
  "eager runs on any dep": {
    targets: ["either"],
    history: ["any_a", "any_b", "either"],
    steps: [["any_a"], ["any_b"]],
    naive: [[], ["either"]],
  },
  "a partitioned upstream starts an unpartitioned asset": {
    targets: ["total"],
    history: [...daysUntil("daily", 8), "total"],
    steps: [[`daily ${LAST}`], [`daily ${day(4)}`]],
    naive: [[], []],
  },
  "keyed and unkeyed upstreams both start the latest key, and an old key starts nothing": {
    targets: ["mixed"],
    history: [...daysUntil("mixed_days", 8), "mixed_lookup", ...daysUntil("mixed", 8)],
    steps: [[`mixed_days ${LAST}`], ["mixed_lookup"], [`mixed_days ${day(5)}`]],
    naive: [[], [], []],
  },
  "a chain goes on past its last partitioned asset": {
    targets: ["chain_2", "chain_3", "chain_4"],
    history: [...daysUntil("chain_1", 8), ...daysUntil("chain_2", 8), "chain_3", "chain_4"],
    steps: [[`chain_1 ${LAST}`]],
    naive: [[`chain_2 ${LAST}`]],
  },
  "a key waits for both deps, and runs again when one is redone": {
    targets: ["joined"],
    history: ["left", "right", "joined"].flatMap((asset) => daysUntil(asset, 8)),
    steps: [[`left ${LAST}`], [`right ${LAST}`], [`left ${LAST}`]],
    naive: [[], [`joined ${LAST}`], []],
  },
  "a rollup completes a day that Dagster began, and follows a redone hour": {
    targets: ["rolled_up"],
    history: hours(0, 20),
    steps: [hours(21, 21), hours(23, 23), hours(22, 22), hours(5, 5)],
    naive: [[], [], [], []],
  },
  "a rollup by the scheduler waits for every hour": {
    targets: ["whole_day"],
    history: [],
    steps: [hours(0, 22, "all_hours"), hours(23, 23, "all_hours")],
    naive: [[], []],
  },
  "a rollup by the scheduler waits for the day before too": {
    targets: ["two_days"],
    history: [...daysUntil("readings", 7), ...daysUntil("two_days", 7)],
    steps: [[`readings ${LAST}`], [`readings ${day(8)}`]],
    naive: [[`two_days ${LAST}`], [`two_days ${day(8)}`]],
  },
  "a fan-out runs the latest key of the window": {
    targets: ["fanned_out"],
    history: [],
    steps: [[`weekly ${day(3)}`]],
    naive: [[`fanned_out ${day(3)}`]],
  },
  "a key waits for the key before it": {
    targets: ["balance"],
    history: [...daysUntil("movements", 8), ...daysUntil("balance", 6)],
    steps: [[`balance ${day(7)}`], [`movements ${LAST}`], [`balance ${day(8)}`]],
    naive: [[], [`balance ${LAST}`], []],
  },
  "on_missing fills a new key once": {
    targets: ["once"],
    history: [],
    steps: [[`once_source ${daysAgo(1)}`], [`once_source ${daysAgo(1)}`]],
    naive: [[`once ${daysAgo(1)}`], [`once ${daysAgo(1)}`]],
  },
  "on_cron waits for every dep within one tick": {
    targets: ["after_both"],
    history: ["cron_a", "cron_b", "after_both"],
    ticks: true,
    steps: [["cron_a"], ["cron_b"], ["cron_a", "cron_b"]],
  },
  "on_cron waits for the key that it reads": {
    targets: ["after_key"],
    history: [],
    ticks: true,
    steps: [[`cron_days ${daysAgo(2)}`], [`cron_days ${daysAgo(1)}`]],
  },
};

/** The alternative translations that the scenarios take. */
export const CHOICES = new Map([
  ["condition:after_both_or_fail", "fail"],
  ["condition:whole_day", "rollup"],
  ["condition:two_days", "rollup"],
]);

/** How many minutes ago each watched asset was updated. */
export const AGES = {
  watched_fresh: 1,
  watched_aging: 30,
  watched_stale: 90,
  watched_unseen: null,
  due_met: 0,
  due_missed: 26 * 60,
};
