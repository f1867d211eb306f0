/** A dbt manifest, and dbt's selection syntax over it. */
import { PyDict, Sequence } from "../../python/containers";
import type { Value } from "../../python/values";
import { fits } from "../selection/resolve";

export function field(value: Value | undefined, ...path: string[]): Value | undefined {
  return path.reduce((current, name) => (current instanceof PyDict ? current.get(name) : undefined), value);
}

export function textField(value: Value | undefined, ...path: string[]): string | undefined {
  const found = field(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function textsField(value: Value | undefined, ...path: string[]): string[] {
  const found = field(value, ...path);
  return (found instanceof Sequence ? found.items : [found]).filter((item) => typeof item === "string");
}

export interface DbtNode {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly properties: Value;
  readonly parents: DbtNode[];
  readonly children: DbtNode[];
}

const ASSET_TYPES = ["model", "seed", "snapshot"];

export function isAsset(node: DbtNode): boolean {
  return ASSET_TYPES.includes(node.type) && textField(node.properties, "config", "materialized") !== "ephemeral";
}

/** Whether dagster-dbt makes a test a check of this one of its parents. */
export function isCheckOf({ parents, properties }: DbtNode, node: DbtNode): boolean {
  const ref = field(properties, "config", "meta", "dagster", "ref") ?? field(properties, "meta", "dagster", "ref");
  if (!ref) return parents.length === 1 || textField(properties, "attached_node") === node.id;
  const version = (value: Value): Value => field(value, "version") ?? null;
  return textField(ref, "name") === node.name && version(ref) === version(node.properties);
}

/** The key that dagster-dbt gives a node unless a translator says otherwise. */
export function defaultKey(properties: Value): string[] {
  const name = textField(properties, "name") ?? "";
  const configured = [field(properties, "config"), properties].map((each) =>
    textsField(each, "meta", "dagster", "asset_key"),
  );
  const fromMeta = configured.find((parts) => parts.length > 0);
  if (fromMeta) return fromMeta;
  if (textField(properties, "resource_type") === "source") return [textField(properties, "source_name") ?? "", name];
  if (field(properties, "version")) return [textField(properties, "alias") ?? name];
  return [...textsField(properties, "config", "schema"), name];
}

const matches = (text: string | undefined, pattern: string): boolean =>
  text !== undefined && fits(text, pattern.split("*"));

/** A prefix of the node's path, with or without its package, or else its last part: for a versioned model, the version. */
function matchesFqn({ properties, type }: DbtNode, pattern: string): boolean {
  const fqn = textsField(properties, "fqn");
  const isUnder = (path: readonly string[]): boolean =>
    matches(path.join("."), pattern) || matches(path.join("."), `${pattern}.*`);
  return type !== "source" && (fqn.at(-1) === pattern || isUnder(fqn) || isUnder(fqn.slice(1)));
}

const METHODS: Readonly<Record<string, (node: DbtNode, value: string) => boolean>> = {
  fqn: matchesFqn,
  tag: ({ properties }, value) => textsField(properties, "tags").some((tag) => matches(tag, value)),
  resource_type: ({ type }, value) => type === value,
  package: ({ properties }, value) => matches(textField(properties, "package_name"), value),
  group: ({ properties }, value) => matches(textField(properties, "config", "group"), value),
  access: ({ properties }, value) => textField(properties, "access") === value,
  file: ({ properties }, value) =>
    [value, `${value}.*`].some((name) => matches(textField(properties, "original_file_path")?.split("/").at(-1), name)),
  path: ({ properties }, value) =>
    [value, `${value.replace(/\/$/, "")}/*`].some((path) => matches(textField(properties, "original_file_path"), path)),
  source: ({ type, name, properties }, value) => {
    const source = textField(properties, "source_name");
    return type === "source" && [source, `${source}.${name}`].some((each) => matches(each, value));
  },
};

export class Manifest {
  readonly nodes = new Map<string, DbtNode>();

  constructor(readonly value: PyDict) {
    for (const section of ["nodes", "sources"]) {
      const table = value.get(section);
      for (const [id, properties] of table instanceof PyDict ? table.entries() : []) {
        const [name = "", type = ""] = [textField(properties, "name"), textField(properties, "resource_type")];
        if (typeof id === "string") this.nodes.set(id, { id, name, type, properties, parents: [], children: [] });
      }
    }
    for (const node of this.nodes.values()) {
      for (const parent of textsField(node.properties, "depends_on", "nodes").flatMap(
        (id) => this.nodes.get(id) ?? [],
      )) {
        node.parents.push(parent);
        parent.children.push(node);
      }
    }
  }

  /** The assets and sources that a node reads, looking through ephemeral models. */
  upstreamOf(node: DbtNode): DbtNode[] {
    const seen = new Set(node.parents);
    const isReal = (each: DbtNode): boolean => isAsset(each) || each.type === "source";
    for (const each of seen) if (!isReal(each)) each.parents.forEach((parent) => seen.add(parent));
    return [...seen].filter(isReal);
  }

  /** The selected nodes, or else the criterion that is not understood. Spaces unite, and commas intersect. */
  select(selection: string): Set<DbtNode> | string {
    const selected = new Set<DbtNode>();
    for (const term of selection.split(/\s+/).filter(Boolean)) {
      const sets: Set<DbtNode>[] = [];
      for (const criterion of term.split(",")) {
        const set = this.matching(criterion);
        if (!set) return criterion;
        sets.push(set);
      }
      for (const node of sets[0] ?? []) if (sets.every((set) => set.has(node))) selected.add(node);
    }
    return selected;
  }

  private matching(criterion: string): Set<DbtNode> | undefined {
    const [, at, up, named, value = "", down] =
      /^(@)?(?:(\d*)\+)?(?:([\w.]+):)?(.*?)(?:\+(\d*))?$/.exec(criterion) ?? [];
    const [method = "", ...path] = (
      named ?? (value.includes("/") ? "path" : /\.(sql|py|csv)$/.test(value) ? "file" : "fqn")
    ).split(".");
    const inConfig = ({ properties }: DbtNode): boolean => {
      const setting = field(properties, "config", ...path);
      return typeof setting === "boolean"
        ? `${setting}` === value.toLowerCase()
        : textsField(properties, "config", ...path).includes(value);
    };
    const test = method === "config" ? inConfig : Object.hasOwn(METHODS, method) ? METHODS[method] : undefined;
    if (!test) return undefined;
    const start = [...this.nodes.values()].filter((node) => test(node, value));
    const reached = at
      ? spread(spread(start, "children", ""), "parents", "")
      : [...spread(start, "parents", up), ...spread(start, "children", down)];
    // A test comes with any node that it reads, whether that node is being selected or excluded.
    return new Set([...reached, ...reached.flatMap((node) => node.children.filter(({ type }) => type === "test"))]);
  }
}

/** `depth` is absent for no steps, and empty for all. */
function spread(start: readonly DbtNode[], way: "parents" | "children", depth: string | undefined): DbtNode[] {
  const reached = new Set(start);
  let frontier = start;
  for (let steps = depth === "" ? Infinity : Number(depth ?? 0); steps > 0 && frontier.length > 0; steps--) {
    frontier = frontier.flatMap((node) => node[way]).filter((node) => !reached.has(node) && reached.add(node));
  }
  return [...reached];
}
