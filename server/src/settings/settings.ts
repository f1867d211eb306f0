export const AIRFLOW_VERSIONS = ["3.0", "3.1", "3.2", "3.3"] as const;
/** These sort as text: `version >= "3.2"`. */
export type AirflowVersion = (typeof AIRFLOW_VERSIONS)[number];

export const SEVERITIES = ["error", "warning", "information", "hint"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Where an asset's task lives, when not in the domain DAG of its trigger. */
export type Granularity = "standalone" | "fused" | { readonly dag: string };

export interface Settings {
  readonly airflowVersion: AirflowVersion;
  /** The folder for generated code, relative to the project. */
  readonly output: string;
  /** When Airflow takes over, in epoch milliseconds. */
  readonly cutover?: number;
  /** Keys, names or URIs of assets that something outside the workspace updates. */
  readonly externalAssets: readonly string[];
  /** The assumed environment. Every other variable counts as unset. */
  readonly env: ReadonlyMap<string, string>;
  /** Patterns as in .gitignore. */
  readonly exclude: readonly string[];
  readonly severity: ReadonlyMap<string, Severity | "off">;
  /** An asset's URI is this followed by its key, unless `uris` has it. */
  readonly uriPrefix: string;
  readonly uris: ReadonlyMap<string, string>;
  /** By asset key. */
  readonly granularity: ReadonlyMap<string, Granularity>;
  /** The alternative translation chosen for a row, by `kind:name`. */
  readonly choices: ReadonlyMap<string, string>;
}

export const DEFAULT_SETTINGS: Settings = {
  airflowVersion: "3.3",
  output: "airflow_project",
  externalAssets: [],
  env: new Map(),
  exclude: [],
  severity: new Map(),
  uriPrefix: "dagster://assets/",
  uris: new Map(),
  granularity: new Map(),
  choices: new Map(),
};
