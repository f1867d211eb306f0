/** The releases of Airflow that a folder's lock files, images and requirements allow. */
import type { Text } from "../../python/syntax/span";
import { perText } from "../memo";
import { RELEASES, type Release } from "../versions";

type Pin = readonly Release[];

/** The rest of a lock file says what other packages ask for. */
const LOCKED = /^name = "apache-airflow(?:-core)?"\r?\nversion = "(\d+\.\d+)/gm;
const REQUIREMENT =
  /(?<![\w-])apache[-_]airflow(-core|-task-sdk)?(?:\[[^\]\n]*\])?["']?\s*(?:=\s*(?:\{[^}\n]*?version\s*=\s*)?["']|\(?(?=[=~!<>]))((?:[=~!<>^]* *\d[\d.*]*[a-z\d]* *(?:,|\|\|)? *)+)/gi;
const IMAGE = /\bapache\/airflow:(?:slim-)?(\d+\.\d+)|\/runtime:(3\.\d+)-\d|\bAIRFLOW_VERSION[=:] *["']?(\d+\.\d+)/;
/** Astro Runtime 6 is Airflow 2.4, and each later major is the next minor. */
const ASTRO_IMAGE = /\/astro-runtime:([6-9]|1[0-3])\./;

export const uncommented = (text: string): string => text.replace(/#.*/g, "");

const common = (left: Pin, right: Pin): Pin => left.filter((release) => right.includes(release));

const lockedIn = perText((text): Pin => {
  const versions = Array.from(text.matchAll(LOCKED), ([, version]) => version);
  return RELEASES.filter((release) => versions.includes(release));
});

const pinnedIn = perText((commented): Pin => {
  const text = uncommented(commented);
  // What a Dockerfile installs replaces what its image came with.
  return narrowest([requiredIn(text), imageIn(text)]);
});

/** The most telling first. A file such as requirements-old.txt may be about something else. */
const PINNING_FILES: readonly (readonly [name: RegExp, read: (file: Text) => Pin])[] = [
  [/^(uv|poetry)\.lock$/, lockedIn],
  [/^Dockerfile$/, pinnedIn],
  [/^requirements\.(txt|in)$/, pinnedIn],
  [/^(pyproject\.toml|setup\.cfg|Pipfile)$/, pinnedIn],
  [/^(Dockerfile.+|requirements.+\.(txt|in)|constraints.*\.txt)$/, pinnedIn],
  [/^(docker-)?compose.*\.ya?ml$/, pinnedIn],
];

/** Oldest first, and empty without a pin. `filesNamed` gives a folder's files. */
export function allowedBy(filesNamed: (name: RegExp) => Text[]): Pin {
  return narrowest(PINNING_FILES.flatMap(([name, read]) => filesNamed(name).map(read)));
}

/** Each pin settles what those before it leave open, and is passed over if it contradicts them. */
function narrowest(pins: readonly Pin[]): Pin {
  return pins.reduce((allowed, pin) => {
    const both = allowed.length > 0 ? common(allowed, pin) : pin;
    return both.length > 0 ? both : allowed;
  }, []);
}

function imageIn(text: string): Pin {
  const astro = ASTRO_IMAGE.exec(text)?.[1];
  const version = astro ? `2.${Number(astro) - 2}` : IMAGE.exec(text)?.slice(1).find(Boolean);
  return RELEASES.filter((release) => release === version);
}

function requiredIn(text: string): Pin {
  const pins = Array.from(text.matchAll(REQUIREMENT), ([, part, specifiers = ""]) => {
    // Task SDK 1.n belongs to Airflow 3.n.
    const shift = part === "-task-sdk" ? 2 : 0;
    const choices = specifiers.split("||").map((choice) => choice.split(",").filter((clause) => clause.trim()));
    return RELEASES.filter((release) => choices.some((all) => all.every((clause) => allows(clause, release, shift))));
  });
  const agreed = pins.reduce(common, pins[0] ?? []);
  // Requirements that contradict each other are for different environments.
  return agreed.length > 0 ? agreed : RELEASES.filter((release) => pins.some((pin) => pin.includes(release)));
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
