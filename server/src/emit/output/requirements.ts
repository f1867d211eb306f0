/** requirements.txt: Airflow, its providers, the project's own dependencies, and whatever else the code imports. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { standardModules } from "../../python/loading/standardModules";
import { SourceFile } from "../../python/syntax/sourceFile";
import { walk } from "../../python/syntax/walk";
import { QUEUES } from "../triggers/queues";
import type { GeneratedFile } from "../types";

/** Packages that are not named after what they are imported as. */
const DISTRIBUTIONS: Readonly<Record<string, string>> = {
  attr: "attrs",
  "azure.identity": "azure-identity",
  "azure.servicebus": "azure-servicebus",
  "azure.storage.blob": "azure-storage-blob",
  "azure.storage.filedatalake": "azure-storage-file-datalake",
  bs4: "beautifulsoup4",
  cv2: "opencv-python",
  dateutil: "python-dateutil",
  dbt: "dbt-core",
  docx: "python-docx",
  dotenv: "python-dotenv",
  git: "GitPython",
  github: "PyGithub",
  "google.api_core": "google-api-core",
  "google.auth": "google-auth",
  "google.oauth2": "google-auth",
  "google.protobuf": "protobuf",
  googleapiclient: "google-api-python-client",
  jwt: "PyJWT",
  kafka: "kafka-python",
  MySQLdb: "mysqlclient",
  PIL: "pillow",
  psycopg2: "psycopg2-binary",
  skimage: "scikit-image",
  sklearn: "scikit-learn",
  "snowflake.connector": "snowflake-connector-python",
  "snowflake.snowpark": "snowflake-snowpark-python",
  yaml: "PyYAML",
};

/** Airflow brings these along, at versions that it chooses. */
const WITH_AIRFLOW = [
  "airflow",
  "croniter",
  "pendulum",
  "pydantic",
  "pydantic_core",
  "typing_extensions",
  "upath",
  "yaml",
];

/** Providers whose names have two parts. */
const PROVIDER_FAMILIES = ["apache", "atlassian", "cncf", "common", "dbt", "ibm", "microsoft"];

export function requirementsText(analysis: Analysis, files: readonly GeneratedFile[]): string {
  const modules = files.flatMap(importedModules);
  const queues = analysis.plan.dags.flatMap(({ schedule }) => (schedule.kind === "queue" ? [schedule.queue] : []));
  const providers = [
    ...modules.flatMap((module) => providerOf(module) ?? []),
    ...queues.map((kind) => QUEUES[kind].requirement),
  ];
  const declared = declaredRequirements(analysis.root, files);
  const known = new Set(declared.map(packageName));
  const imported = modules
    .flatMap((module) => distributionOf(module) ?? [])
    .filter((name) => !known.has(packageName(name)) && !known.has(packageName(name).replace(/-binary$/, "")));
  return [
    section("", [`apache-airflow~=${analysis.settings.airflowVersion}.0`, ...providers]),
    section("# The project's own dependencies.\n", declared),
    section("# Imported but not declared by the project: check each name, and pin it.\n", imported),
  ]
    .filter(Boolean)
    .join("\n");
}

function section(comment: string, requirements: readonly string[]): string {
  const byName = new Map(requirements.toReversed().map((each) => [packageName(each), each]));
  const lines = [...byName.keys()].sort().map((name) => `${byName.get(name)}\n`);
  return lines.length > 0 ? comment + lines.join("") : "";
}

/** The name in a requirement, in the form that package indexes compare. */
function packageName(requirement: string): string {
  return (/^[\w.-]*/.exec(requirement)?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "-");
}

function importedModules({ path, content }: GeneratedFile): string[] {
  if (typeof content !== "string" || !path.endsWith(".py")) return [];
  const modules: string[] = [];
  walk(new SourceFile(path, content).statements, (node) => {
    if (node.kind === "Import") modules.push(...node.names.map(({ name }) => name));
    if (node.kind === "ImportFrom" && node.level === 0)
      modules.push(...node.names.map(({ name }) => `${node.module}.${name}`));
  });
  return modules;
}

function providerOf(module: string): string | undefined {
  const [top, providers, first = "", second] = module.split(".");
  if (top !== "airflow" || providers !== "providers") return undefined;
  return `apache-airflow-providers-${PROVIDER_FAMILIES.includes(first) ? `${first}-${second}` : first}`;
}

function distributionOf(module: string): string | undefined {
  const [top = "", second, third = ""] = module.split(".");
  if (top === "include" || top.startsWith("dagster") || standardModules().has(top) || WITH_AIRFLOW.includes(top))
    return undefined;
  if (top === "google" && second === "cloud") return `google-cloud-${third.replace(/_v\d.*/, "")}`;
  const prefix = Object.keys(DISTRIBUTIONS).find((each) => `${module}.`.startsWith(`${each}.`));
  return prefix === undefined ? top : DISTRIBUTIONS[prefix];
}

/** All of them but Dagster's, since code also needs packages that it never imports, such as database drivers. */
function declaredRequirements(root: string, files: readonly GeneratedFile[]): string[] {
  const folders = new Set<string>();
  for (const source of files.flatMap(({ sources }) => sources))
    for (let folder = dirname(source); isWithin(root, folder) && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  return [...folders]
    .sort()
    .flatMap(requirementsIn)
    .map((line) => line.replace(/(^|\s)#.*|\s--hash.*|\\$/g, "").trim())
    .filter((line) => /^[A-Za-z0-9][\w.-]*\s*($|[[<>=!~;@(])[^\r\n]*$/.test(line))
    .filter((line) => !/^(dagster|dagit|apache-airflow$)/.test(packageName(line)));
}

/** From the first kind of manifest in the folder that lists any. */
function requirementsIn(folder: string): string[] {
  const read = (name: string): string =>
    existsSync(join(folder, name)) ? new TextDecoder().decode(readFileSync(join(folder, name))) : "";
  const listed = /\binstall_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/.exec(
    read("setup.py").replace(/#.*/g, ""),
  )?.[1];
  const candidates = [
    projectDependencies(read("pyproject.toml")),
    Array.from(listed?.matchAll(/"([^"]*)"|'([^']*)'/g) ?? [], (match) => match[1] ?? match[2] ?? ""),
    read("requirements.txt").split(/\r?\n/),
  ];
  return candidates.find((lines) => lines.length > 0) ?? [];
}

function projectDependencies(toml: string): string[] {
  try {
    const { project } = parseToml(toml);
    const dependencies = typeof project === "object" && "dependencies" in project ? project.dependencies : undefined;
    return Array.isArray(dependencies) ? dependencies.filter((each) => typeof each === "string") : [];
  } catch {
    return []; // The imports still name the packages.
  }
}
