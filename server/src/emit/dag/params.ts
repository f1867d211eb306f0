/** The fields of Config classes as the params of a DAG, so that Airflow's trigger form offers them. */
import type { AnnAssign } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import type { ClassValue } from "../../python/values";
import { imported } from "../code/symbols";
import { pyCall, pyDict, pyLiteral, pyString } from "../python/literals";
import type { StepNode } from "./nodes";

const JSON_TYPES: Readonly<Record<string, string>> = {
  int: "integer",
  float: "number",
  str: "string",
  bool: "boolean",
};

/** What a requested run's conf already holds. */
const RESERVED = ["ops", "resources", "partition_key", "tags", "asset_selection", "run_key"];

export function configClassOf({ op }: StepNode): ClassValue | undefined {
  return op.parameters.flatMap((parameter) => (parameter.role === "config" ? (parameter.configClass ?? []) : []))[0];
}

/** Those that a form can hold. Others are set as in Dagster, under `ops` in the run's conf. */
function fieldsOf(node: StepNode): Map<string, AnnAssign> {
  const fields = new Map<string, AnnAssign>();
  const classes = node.op.config === undefined ? (configClassOf(node)?.mro ?? []) : [];
  for (const field of classes.toReversed().flatMap(({ definition }) => definition?.node.body ?? [])) {
    if (field.kind !== "AnnAssign" || field.target.kind !== "Name" || field.target.id.startsWith("_")) continue;
    if (typeOf(field)) fields.set(field.target.id, field);
    else fields.delete(field.target.id);
  }
  return fields;
}

function typeOf({ annotation }: AnnAssign): string | undefined {
  const name = textOf(annotation).replace(/^(?:\w+\.)?Optional\[(\w+)\]$|^(\w+) *\| *None$/, "$1$2");
  return Object.hasOwn(JSON_TYPES, name) ? JSON_TYPES[name] : undefined;
}

export class Params {
  /** For each step, its fields and the params that stand for them. */
  private readonly byNode = new Map<StepNode, [field: string, param: string][]>();
  private readonly declarations: [string, string][] = [];

  /** Where a job or schedule brings config, a param has no default: one would override that config. */
  constructor(nodes: readonly StepNode[], hasRunConfig: boolean) {
    const fields = nodes.map((node) => [node, fieldsOf(node)] as const);
    const counts = new Map(RESERVED.map((name) => [name, 1]));
    for (const [, own] of fields) for (const name of own.keys()) counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const [node, own] of fields) {
      const names = Array.from(own, ([name, field]): [string, string] => {
        const param = counts.get(name) === 1 ? name : `${node.id}.${name}`;
        this.declarations.push([pyString(param), declare(field, hasRunConfig)]);
        return [name, param];
      });
      this.byNode.set(node, names);
    }
  }

  get ofDag(): string | undefined {
    return this.declarations.length > 0 ? pyDict(this.declarations) : undefined;
  }

  of(node: StepNode): string | undefined {
    const names = this.byNode.get(node) ?? [];
    return names.length > 0 ? pyLiteral(Object.fromEntries(names)) : undefined;
  }
}

function declare(field: AnnAssign, hasRunConfig: boolean): string {
  const { value } = field;
  const type = typeOf(field) ?? "";
  const fits = value?.kind === "Constant" && JSON_TYPES[value.type] === type;
  const param = imported("airflow.sdk", "Param");
  // Airflow's form takes an empty string for a missing value.
  if (fits && !hasRunConfig && value.value !== "") return pyCall(param, [textOf(value)], { type: pyString(type) });
  return pyCall(param, ["None"], { type: pyLiteral(["null", type]) });
}
