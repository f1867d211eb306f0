/** The header of a generated file: what it was made from, and whether it has been edited since. */
import { perText } from "../airflow/memo";
import { digest } from "./hasher";

export { fingerprintsOf } from "./fingerprint";

/** Raise it whenever the same source would get other fingerprints. */
const FORMAT = 1;

const STAMP = /^(?:#|<!--) dagshift-format: (\d+) checksum: (\w+)(?: -->)?[ \t]*$/m;
const ENTRY = /^# dagshift-(dag|choice): (\[.*\])[ \t]*$/gm;

export interface Origins {
  /** By DAG id: the fingerprint of each definition that it was made from. */
  readonly dags: ReadonlyMap<string, ReadonlyMap<string, string>>;
  /** The alternative translations that were chosen, as in the `choices` setting. */
  readonly choices: ReadonlyMap<string, string>;
}

export interface Provenance extends Origins {
  readonly edited: boolean;
}

/** Git and editors change line ends, the last newline and the byte order mark without anyone editing the file. */
export function asSaved(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .trimEnd();
}

function checksumOf(text: string): string {
  return digest(asSaved(text).replace(STAMP, "").trimEnd(), 16);
}

/** JSON that holds nothing which could end a comment or hide text. */
function oneLine(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The header's lines that record these origins. */
export function originLines({ dags, choices }: Origins): string[] {
  return [
    ...Array.from(choices, (choice) => `# dagshift-choice: ${oneLine(choice)}`),
    ...Array.from(dags, ([id, prints]) => `# dagshift-dag: ${oneLine([id, Object.fromEntries(prints)])}`),
  ];
}

/** Joins two parts of a file with a comment line between them that holds the checksum of both. */
export function stamped(before: string, after: string, comment: (text: string) => string): string {
  const withChecksum = (checksum: string): string =>
    `${before}${comment(`dagshift-format: ${FORMAT} checksum: ${checksum}`)}\n${after}`;
  return withChecksum(checksumOf(withChecksum("0")));
}

/** Undefined for a file that was not generated. A header of another format gives no origins. */
export function provenanceOf(text: string): Provenance | undefined {
  const saved = asSaved(text);
  const stamp = STAMP.exec(saved);
  if (!stamp) return undefined;
  const dags = new Map<string, Map<string, string>>();
  const choices = new Map<string, string>();
  const header = Number(stamp[1]) === FORMAT ? saved.slice(0, stamp.index) : "";
  for (const [, kind, json = ""] of header.matchAll(ENTRY)) {
    const [name, value] = parseEntry(json);
    if (typeof name !== "string") continue;
    if (kind === "choice" && typeof value === "string") choices.set(name, value);
    if (kind === "dag" && typeof value === "object" && value) dags.set(name, new Map(Object.entries(value)));
  }
  return { dags, choices, edited: stamp[2] !== checksumOf(saved) };
}

export const provenanceOfFile = perText(provenanceOf);

function parseEntry(json: string): unknown[] {
  try {
    return JSON.parse(json);
  } catch {
    return []; // Someone has edited the header.
  }
}
