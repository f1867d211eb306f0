/** `ast.literal_eval`. */
import { PyDict, PyList, PySet, PyTuple } from "../containers";
import type { Members } from "../library";
import type { Runtime } from "../runtime";
import type { Expression } from "../syntax/ast";
import { parseExpression } from "../syntax/sourceFile";
import { Float, type Value } from "../values";
import { unmodelled } from "./support";

function literal(runtime: Runtime, node: Expression | null | undefined): Value {
  runtime.spend(1);
  const all = (nodes: readonly Expression[]): Value[] => nodes.map((each) => literal(runtime, each));
  switch (node?.kind) {
    case "Constant":
      if (node.type === "float") return new Float(node.value);
      if (node.type === "str" || node.type === "int" || node.type === "bool" || node.type === "None") return node.value;
      break;
    case "UnaryOp":
      if (node.op === "-") return runtime.binary("*", -1, literal(runtime, node.operand));
      break;
    case "List":
      return new PyList(all(node.elts));
    case "Tuple":
      return new PyTuple(all(node.elts));
    case "Set":
      return new PySet(all(node.elts));
    case "Dict":
      return new PyDict(node.keys.map((key, index) => [literal(runtime, key), literal(runtime, node.values[index])]));
    default:
  }
  return unmodelled(runtime, "this text for ast.literal_eval");
}

export function ast(): Members {
  return { literal_eval: (call) => literal(call.runtime, parseExpression(call.text(0, "node_or_string").trim())) };
}
