/** What Dagster's decorators make of the functions under them. */
import type { Expression, Node } from "../../python/syntax/ast";
import { support } from "../code/symbols";
import type { Resolver } from "../project/resolver";
import { lookUp } from "./vocabulary";

/** A `declaration` runs only to wire others together, and is left behind. */
export type Role = "asset" | "check" | "op" | "trigger" | "hook" | "setup" | "declaration";

const ROLES: Readonly<Record<string, Role>> = {
  asset: "asset",
  observable_source_asset: "asset",
  asset_check: "check",
  op: "op",
  multi_asset: "op",
  multi_asset_check: "op",
  multi_observable_source_asset: "op",
  sensor: "trigger",
  schedule: "trigger",
  asset_sensor: "trigger",
  multi_asset_sensor: "trigger",
  run_status_sensor: "trigger",
  run_failure_sensor: "trigger",
  success_hook: "hook",
  failure_hook: "hook",
  resource: "setup",
  io_manager: "setup",
};

/** Decorators that change nothing about how a function or class runs. */
const INERT = /^(public|beta|preview|experimental|deprecated|superseded|usable_as_dagster_type|definitions)$/;

export function roleOf(path: readonly string[]): Role | "inert" | undefined {
  const name = path.at(-1) ?? "";
  if (path[0] === "dagster" && Object.hasOwn(ROLES, name)) return ROLES[name];
  if (INERT.test(name)) return "inert";
  return lookUp(path) ? undefined : "declaration";
}

/** The dotted name of a decorator of Dagster's, with or without arguments. */
export function decoratorPath(resolver: Resolver, decorator: Expression): readonly string[] | undefined {
  return resolver.dagsterPath(decorator.kind === "Call" ? decorator.func : decorator);
}

export function decoratorRole(resolver: Resolver, decorator: Expression): Role | "inert" | undefined {
  const path = decoratorPath(resolver, decorator);
  return path && roleOf(path);
}

export function runsInTask(role: Role | "inert" | undefined): role is "asset" | "check" | "op" | "trigger" | "hook" {
  return role !== undefined && role !== "inert" && role !== "setup" && role !== "declaration";
}

export function isStepDefinition(resolver: Resolver, node: Node): boolean {
  return node.kind === "FunctionDef" && node.decoratorList.some((each) => runsInTask(decoratorRole(resolver, each)));
}

/** What stands for the decorator in a factory, so that a task can find the function by its name. */
export function namingFunction(role: Role): string {
  return support("factories", `named_${role === "asset" || role === "check" ? role : "op"}`);
}
