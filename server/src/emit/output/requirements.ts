/** requirements.txt: Airflow, its providers, the project's own dependencies, and whatever else the code imports. */
import type { Analysis } from "../../plan/analysis";
import { standardModules } from "../../python/loading/standardModules";
import { SourceFile } from "../../python/syntax/sourceFile";
import { walk } from "../../python/syntax/walk";
import { declaredBy, packageName } from "./manifests";
import { QUEUES } from "../triggers/queues";
import type { GeneratedFile } from "../types";

/** Packages that are not named after what they are imported as. */
const DISTRIBUTIONS: Readonly<Record<string, string>> = {
  attr: "attrs",
  "azure.core": "azure-core",
  "azure.identity": "azure-identity",
  "azure.servicebus": "azure-servicebus",
  "azure.storage.blob": "azure-storage-blob",
  "azure.storage.filedatalake": "azure-storage-file-datalake",
  bs4: "beautifulsoup4",
  cv2: "opencv-python",
  dateutil: "python-dateutil",
  "databricks.sdk": "databricks-sdk",
  "databricks.sql": "databricks-sql-connector",
  datahub: "acryl-datahub",
  delta: "delta-spark",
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
  slugify: "python-slugify",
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
  const modules = importedModules(files);
  const queues = analysis.plan.dags.flatMap(({ schedule }) => (schedule.kind === "queue" ? [schedule.queue] : []));
  const providers = [
    ...modules.flatMap((module) => providerOf(module) ?? []),
    ...queues.map((kind) => QUEUES[kind].requirement),
  ];
  const { requirements, elsewhere, locked } = declaredBy(
    analysis,
    files.flatMap(({ sources }) => sources),
  );
  // Code also needs packages that it never imports, such as database drivers.
  const declared = requirements.filter((each) => !/^(dagster|dagit|apache-airflow$)/.test(packageName(each)));
  const known = new Set(declared.map(packageName));
  const imported = modules
    .flatMap((module) => distributionOf(module) ?? [])
    .filter((name) => !known.has(packageName(name)) && !known.has(packageName(name).replace(/-binary$/, "")));
  // The public index may hold someone else's package under such a name.
  const isElsewhere = (requirement: string): boolean => elsewhere.has(packageName(requirement));
  const isDoubtful = (name: string): boolean =>
    isElsewhere(name) || (locked.size > 0 && !locked.has(packageName(name)));
  return [
    section("", [`apache-airflow~=${analysis.settings.airflowVersion}.0`, ...providers]),
    section(
      "# The project's own dependencies.\n",
      declared.filter((each) => !isElsewhere(each)),
    ),
    section(
      "# Imported but not declared by the project: check each name, and pin it.\n",
      imported.filter((each) => !isDoubtful(each)),
    ),
    section(
      "# Not known to come from the public index: install each as the project does.\n",
      [...declared.filter(isElsewhere), ...imported.filter(isDoubtful)],
      "# ",
    ),
  ]
    .filter(Boolean)
    .join("\n");
}

function section(comment: string, requirements: readonly string[], prefix = ""): string {
  const byName = new Map(requirements.toReversed().map((each) => [packageName(each), each]));
  const lines = [...byName.keys()].sort().map((name) => `${prefix}${byName.get(name)}\n`);
  return lines.length > 0 ? comment + lines.join("") : "";
}

/** In formatted code each statement starts a line. */
const IMPORT = /^[ \t]*(?:from (\S+) )?import (\((?:#.*|[^)#])*\)|.*)/gm;

/** Parsing tells an import from text in a string. It is spared for a file that seems to need no further package. */
function importedModules(files: readonly GeneratedFile[]): string[] {
  const modules: string[] = [];
  const packages = new Set<string | undefined>([undefined]);
  const packageOf = (module: string): string | undefined => providerOf(module) ?? distributionOf(module);
  for (const { path, content } of files) {
    if (typeof content !== "string" || !path.endsWith(".py")) continue;
    const seeming = [...content.matchAll(IMPORT)].flatMap(([, from, names = ""]) =>
      (names.replace(/ as \w+|#.*/g, "").match(/[\p{L}\w.*]+/gu) ?? []).map((name) =>
        from ? `${from}.${name}` : name,
      ),
    );
    if (seeming.every((module) => packages.has(packageOf(module)))) continue;
    for (const module of importsIn(new SourceFile(path, content))) {
      modules.push(module);
      packages.add(packageOf(module));
    }
  }
  return modules;
}

function importsIn({ statements }: SourceFile): string[] {
  const modules: string[] = [];
  walk(statements, (node) => {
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
