/** The built-in functions that, called with no arguments, look at their caller's scope. */
import { PyDict, PyList } from "../containers";
import type { Frame } from "../interpreter/frame";
import type { Scope } from "../scope";
import { NativeFunction, type Value } from "../values";
import { Super } from "./objects";
import { NamespaceView } from "./reflection";

export function callInScope({ scope }: Frame, callee: Value): Value | undefined {
  if (!(callee instanceof NativeFunction)) return undefined;
  switch (callee.name) {
    case "super":
      return implicitSuper(scope);
    case "globals":
      return new NamespaceView(scope.module);
    case "locals":
    case "vars":
      return scope.namespace ? new NamespaceView(scope.namespace) : new PyDict(scope.variables);
    case "dir":
      return new PyList([...scope.variables.keys()].sort());
    default:
      return undefined;
  }
}

function implicitSuper(scope: Scope): Super | undefined {
  const cls = scope.callee?.definingClass;
  const self = scope.variables.get(scope.callee?.node.params[0]?.name ?? "");
  if (cls && self !== undefined) return new Super(cls, self);
  return scope.parent && implicitSuper(scope.parent);
}
