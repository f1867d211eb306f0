/** What the files around a DAG say of the Airflow that runs it. */
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../paths";
import type { Program } from "../../python/program";
import type { Text } from "../../python/syntax/span";
import { isKnownZone } from "../../zones";
import { perText } from "../memo";
import { RELEASES, type Release } from "../versions";
import { allowedBy, uncommented } from "./pins";

/** The options that change what a DAG file means. Absent ones have the release's default. */
export interface Configuration {
  readonly cronDataIntervals?: boolean;
  readonly catchupByDefault?: boolean;
  readonly timezone?: string;
}

export interface Installation {
  /** The releases that the nearest pin allows, oldest first. Empty without a pin. */
  readonly allowed: readonly Release[];
  readonly configuration: Configuration;
}

const CONFIGURING_FILES = /^(airflow\.cfg|Dockerfile.*|(docker-)?compose.*\.ya?ml)$/;

/** The folder that holds `dags/`, or else the workspace. */
export function deploymentOf(root: string, path: string): string {
  for (let folder = dirname(path); isWithin(root, folder) && folder !== root; folder = dirname(folder)) {
    if (/^(dags|include|plugins)$/.test(basename(folder))) return dirname(folder);
  }
  return root;
}

/** Reads each folder once. Make a new one when files may have changed. */
export class Installations {
  private readonly byFolder = new Map<string, Installation>();

  constructor(
    private readonly program: Program,
    private readonly root: string,
  ) {}

  of(folder: string): Installation {
    let installation = this.byFolder.get(folder);
    if (!installation) this.byFolder.set(folder, (installation = this.read(folder)));
    return installation;
  }

  private read(folder: string): Installation {
    if (!isWithin(this.root, folder)) return { allowed: [], configuration: {} };
    const above = folder === this.root ? undefined : this.of(dirname(folder));
    const names = (this.program.host.list(folder) ?? []).filter(({ kind }) => kind === "file").map(({ name }) => name);
    const texts = (pattern: RegExp): Text[] =>
      names.filter((name) => pattern.test(name)).flatMap((name) => this.program.source(join(folder, name)) ?? []);
    const allowed = allowedBy(texts);
    return {
      allowed: allowed.length > 0 ? allowed : (above?.allowed ?? []),
      configuration: Object.assign({}, above?.configuration, ...texts(CONFIGURING_FILES).map(configurationOf)),
    };
  }
}

const configurationOf = perText((text) => configurationIn(uncommented(text)));

function configurationIn(text: string): Configuration {
  const option = (name: string): string | undefined =>
    new RegExp(`(?:^|__)${name}[ \t]*[=: ][ \t]*["']?([\\w/+-]+)`, "im").exec(text)?.[1];
  const flag = (value: string): boolean => /^(t|true|1)$/i.test(value);
  const [intervals, catchup, zone] = ["create_cron_data_intervals", "catchup_by_default", "default_timezone"].map(
    option,
  );
  return {
    ...(intervals && { cronDataIntervals: flag(intervals) }),
    ...(catchup && { catchupByDefault: flag(catchup) }),
    ...(zone && zone !== "utc" && isKnownZone(zone) && { timezone: zone }),
  };
}

const ONLY_IN_3 = /^[ \t]*(?:from|import)[ \t]+airflow\.(?:sdk|providers\.standard|timetables\.assets)\b/m;
const NEW_IN_3 =
  /\b(?:MultipleCronTrigger|CronPartition|PartitionedAsset)Timetable\b|\brun_immediately *=|^[ \t]*from airflow import (?:\([^)]*|.*)\b(?:Asset|sdk)\b/m;
const ONLY_IN_2 =
  /^[ \t]*(?:from|import)[ \t]+airflow\.(?:datasets|timetables\.datasets|utils\.dates|operators\.(?:\w+_operator|dummy|subdag))\b|\bschedule_interval *=/m;

/** The major version that a file's own text shows. */
export function majorShownBy(text: string): 2 | 3 | undefined {
  if (ONLY_IN_3.test(text) || NEW_IN_3.test(text)) return 3;
  return ONLY_IN_2.test(text) ? 2 : undefined;
}

/** Of the releases that a pin allows, the one to judge a file for. Airflow 3 code with no pin is judged for the target. */
export function chooseRelease(allowed: readonly Release[], major: 2 | 3, target: Release): Release {
  const candidates = allowed.length > 0 ? allowed : RELEASES;
  const shown = candidates.filter((release) => release.startsWith(`${major}.`));
  const possible = shown.length > 0 ? shown : candidates;
  return possible.includes(target) ? target : (possible.at(-1) ?? target);
}
