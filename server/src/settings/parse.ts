import { isAbsolute, normalize, sep } from "node:path";
import { oneOf, UserError } from "../userError";
import { parseInstant } from "../zones/iso";
import { AIRFLOW_VERSIONS, DEFAULT_SETTINGS, SEVERITIES, type Granularity, type Settings } from "./settings";

type Reader<T> = (value: unknown, name: string) => T;

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

const text: Reader<string> = (value, name) => {
  if (typeof value !== "string") throw new UserError(`${name} must be a string, in quotes`);
  return value;
};

const texts: Reader<string[]> = (value, name) => {
  if (!Array.isArray(value)) throw new UserError(`${name} must be a list of strings`);
  return value.map((item) => text(item, `each item of ${name}`));
};

function tableOf<T>(read: Reader<T>): Reader<Map<string, T>> {
  return (value, name) => {
    if (!isTable(value)) throw new UserError(`${name} must be a table`);
    return new Map(Object.entries(value).map(([key, item]) => [key, read(item, `${name}.${key}`)]));
  };
}

/** `3.3.2` means 3.3, and so does the TOML number 3.3. */
export const readAirflowVersion: Reader<Settings["airflowVersion"]> = (value, name) => {
  const spelling = String(value).replace(/^3$/, "3.0");
  return oneOf(/^(3\.\d+)\.\d+$/.exec(spelling)?.[1] ?? spelling, AIRFLOW_VERSIONS, name);
};

export const readInstant: Reader<number> = (value, name) => {
  const instant = parseInstant(value instanceof Date ? value.toISOString() : String(value));
  if (instant === undefined) {
    throw new UserError(`${name} must be a date or instant such as 2027-01-14T00:00:00Z, not ${JSON.stringify(value)}`);
  }
  return instant;
};

const subfolder: Reader<string> = (value, name) => {
  const [first, ...rest] = normalize(text(value, name).replaceAll("\\", "/")).split(sep).filter(Boolean);
  if (isAbsolute(text(value, name)) || first === undefined || first === "." || first === ".." || first.endsWith(":")) {
    throw new UserError(`${name} must be a folder inside the project, not ${JSON.stringify(value)}`);
  }
  return [first, ...rest].join("/");
};

/** Paths are typed as `src\old` and `./old` too, which in a .gitignore would silently match nothing. */
function asIgnorePattern(pattern: string): string {
  return pattern.replace(/\\(?![#![\] ])/g, "/").replace(/^(!?)\.\//, "$1/");
}

const uri: Reader<string> = (value, name) => {
  if (!/^(?!airflow:)[a-z][a-z\d+.-]*:\/\/\S*$/i.test(text(value, name))) {
    throw new UserError(`${name} must be a URI such as s3://lake/orders, with a scheme other than airflow`);
  }
  return text(value, name);
};

const granularity: Reader<Granularity> = (value, name) => {
  if (!isTable(value)) return oneOf(value, ["standalone", "fused"] as const, `${name}, unless it is { dag = "id" },`);
  const dag = text(value.dag, `${name}.dag`);
  if (!/^\w[\w.-]{0,249}$/.test(dag)) throw new UserError(`${name}.dag may hold only letters, digits, _, . and -`);
  return { dag };
};

const KEYS: Record<string, Reader<Partial<Settings>>> = {
  "airflow-version": (value, name) => ({ airflowVersion: readAirflowVersion(value, name) }),
  output: (value, name) => ({ output: subfolder(value, name) }),
  cutover: (value, name) => ({ cutover: readInstant(value, name) }),
  "external-assets": (value, name) => ({ externalAssets: texts(value, name) }),
  env: (value, name) => ({ env: tableOf(text)(value, name) }),
  exclude: (value, name) => ({ exclude: texts(value, name).map(asIgnorePattern) }),
  severity: (value, name) => ({
    severity: tableOf((level, rule) => oneOf(level, [...SEVERITIES, "off" as const], rule))(value, name),
  }),
  "uri-prefix": (value, name) => ({ uriPrefix: uri(value, name) }),
  uris: (value, name) => ({ uris: tableOf(uri)(value, name) }),
  granularity: (value, name) => ({ granularity: tableOf(granularity)(value, name) }),
  choices: (value, name) => ({ choices: tableOf(text)(value, name) }),
};

/** Settings from a TOML table. A key that is not a setting is refused, since a typo would silently do nothing. */
export function parseSettings(table: unknown): Settings {
  if (!isTable(table)) throw new UserError("the settings must be a table");
  return Object.entries(table).reduce((settings, [key, value]) => {
    const read = Object.hasOwn(KEYS, key) ? KEYS[key] : undefined;
    if (!read) throw new UserError(`"${key}" is not a setting; the settings are ${Object.keys(KEYS).join(", ")}`);
    return { ...settings, ...read(value, key) };
  }, DEFAULT_SETTINGS);
}
