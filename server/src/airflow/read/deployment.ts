/** What the files around a DAG say of the Airflow that runs it. */
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../paths";
import type { Program } from "../../python/program";
import type { Text } from "../../python/syntax/span";
import { isKnownZone } from "../../zones";
import { perText } from "../memo";
import { RELEASES, type Release } from "../versions";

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

/** Exact pins first, since a lock file settles what a range leaves open. */
const PINNING_FILES = [
  /^(uv|poetry)\.lock$/,
  /^Dockerfile/,
  /^requirements.*\.(txt|in)$/,
  /^(pyproject\.toml|setup\.cfg|Pipfile|constraints.*\.txt)$/,
  /^(docker-)?compose.*\.ya?ml$/,
];
const CONFIGURING_FILES = /^(airflow\.cfg|Dockerfile.*|(docker-)?compose.*\.ya?ml)$/;

const REQUIREMENT =
  /\bapache[-_]airflow(-core|-task-sdk)?(?:\[[^\]\n]*\])?(?:"\r?\nversion)?\s*(?:=\s*(?:\{[^}\n]*?version\s*=\s*)?["'])?\(?((?:[=~!<>^]* *\d[\d.*]*[a-z\d]* *,? *)+)/i;
const IMAGE = /\bapache\/airflow:(?:slim-)?(\d+\.\d+)|\/runtime:(3\.\d+)-|\bAIRFLOW_VERSION[=:] *["']?(\d+\.\d+)/;
/** Astro Runtime 6 is Airflow 2.4, and each later major is the next minor. */
const ASTRO_IMAGE = /\/astro-runtime:([6-9]|1[0-3])\./;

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
    const pins = PINNING_FILES.flatMap(texts).map(pinOf);
    return {
      allowed: pins.find((pin) => pin.length === 1) ?? pins.find((pin) => pin.length > 0) ?? above?.allowed ?? [],
      configuration: Object.assign({}, above?.configuration, ...texts(CONFIGURING_FILES).map(configurationOf)),
    };
  }
}

const uncommented = (text: string): string => text.replace(/#.*/g, "");
const pinOf = perText((text) => pinnedReleases(uncommented(text)));
const configurationOf = perText((text) => configurationIn(uncommented(text)));

function pinnedReleases(text: string): Release[] {
  const astro = ASTRO_IMAGE.exec(text)?.[1];
  const image = astro ? `2.${Number(astro) - 2}` : IMAGE.exec(text)?.slice(1).find(Boolean);
  if (image) return RELEASES.filter((release) => release === image);
  const [, part, specifiers] = REQUIREMENT.exec(text) ?? [];
  if (!specifiers) return [];
  // Task SDK 1.n belongs to Airflow 3.n.
  const shift = part === "-task-sdk" ? 2 : 0;
  const clauses = specifiers.split(",").filter((clause) => clause.trim());
  return RELEASES.filter((release) => clauses.every((clause) => allows(clause, release, shift)));
}

/** Whether some patch of the release satisfies a clause such as `>=2.9.1`. */
function allows(clause: string, release: Release, shift: number): boolean {
  const [, operator = "", major = "", minor, patch] = /([=~!<>^]*) *(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(clause) ?? [];
  const [ourMajor = 0, ourMinor = 0] = release.split(".").map(Number);
  const sameMajor = ourMajor === Number(major) + shift;
  const order = ourMajor - (Number(major) + shift) || ourMinor - Number(minor ?? 0);
  if (operator === "!=") return true;
  if (operator.startsWith(">")) return order >= 0;
  if (operator === "<=") return order <= 0;
  if (operator === "<") return order < 0 || (order === 0 && Number(patch ?? 0) > 0);
  if (operator === "^" || (operator === "~=" && patch === undefined)) return sameMajor && order >= 0;
  return minor === undefined ? sameMajor : order === 0;
}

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
