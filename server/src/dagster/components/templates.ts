/** The `{{ ... }}` templates in a component's YAML. Those that are also Python expressions are evaluated. */
import { Call } from "../../python/call";
import { PyDict, PyList, Sequence } from "../../python/containers";
import { PyError } from "../../python/errors";
import type { Runtime } from "../../python/runtime";
import type { Expression } from "../../python/syntax/ast";
import { parseExpression } from "../../python/syntax/sourceFile";
import type { Span } from "../../python/syntax/span";
import { Unknown, type Value } from "../../python/values";

const TEMPLATE = /\{\{(.*?)\}\}/s;
const JINJA_CONSTANTS: Readonly<Record<string, Value>> = { true: true, false: false, none: null };

export class Templates {
  constructor(
    readonly runtime: Runtime,
    /** The component's place in its YAML file. */
    readonly span: Span,
    private readonly names: ReadonlyMap<string, Value>,
  ) {}

  with(names: Iterable<readonly [string, Value]>): Templates {
    return new Templates(this.runtime, this.span, new Map([...this.names, ...names]));
  }

  /** A call that is placed in the YAML file. */
  call(callee: Value, args: readonly Value[], kwargs?: ReadonlyMap<string, Value>): Value {
    const { runtime, span } = this;
    const result = runtime.attempt(() => runtime.invoke(callee, new Call(runtime, span, args, kwargs)));
    return result instanceof PyError
      ? new Unknown(`${result.type}: ${result.message}`, result.span ?? span, { variable: result.variable })
      : result;
  }

  /** With every string inside it rendered. A string that is one template gives that template's value. */
  resolve(value: Value): Value {
    this.runtime.spend(1);
    if (value instanceof PyDict) return new PyDict(value.entries().map(([key, each]) => [key, this.resolve(each)]));
    if (value instanceof Sequence) return new PyList(value.items.map((item) => this.resolve(item)));
    if (typeof value !== "string" || !value.includes("{")) return value;
    if (value.includes("{%")) return this.unknown(value);
    const pieces = value.split(TEMPLATE);
    const parts = pieces.map((piece, index) => (index % 2 === 0 ? piece : this.render(piece.trim())));
    if (parts.length === 3 && parts[0] === "" && pieces[2]?.trim() === "") return parts[1] ?? null;
    return parts.reduce((text, part) => this.runtime.binary("+", text, this.runtime.str(part)), "");
  }

  private render(text: string): Value {
    const expression = parseExpression(text);
    const value = expression && this.runtime.attempt(() => this.evaluate(expression));
    return expression === null || value === undefined || value instanceof PyError
      ? this.unknown(`{{ ${text} }}`)
      : value;
  }

  /** Undefined for what Jinja alone can read. */
  private evaluate(node: Expression): Value | undefined {
    const { runtime } = this;
    const all = (nodes: readonly Expression[], use: (values: Value[]) => Value): Value | undefined => {
      const values = nodes.map((each) => this.evaluate(each));
      return values.every((each) => each !== undefined) ? use(values) : undefined;
    };
    switch (node.kind) {
      case "Name":
        return this.names.has(node.id)
          ? this.names.get(node.id)
          : Object.hasOwn(JINJA_CONSTANTS, node.id)
            ? JINJA_CONSTANTS[node.id]
            : undefined;
      case "Constant":
        return ["str", "int", "bool", "None"].includes(node.type) ? node.value : undefined;
      case "Attribute":
        return all([node.value], ([target = null]) =>
          target instanceof PyDict && target.get(node.attr) !== undefined
            ? runtime.getItem(target, node.attr)
            : runtime.getAttribute(target, node.attr),
        );
      case "Subscript":
        return all([node.value, node.slice], ([target = null, key = null]) => runtime.getItem(target, key));
      case "List":
        return all(node.elts, (items) => new PyList(items));
      case "BinOp":
        return all([node.left, node.right], ([left = null, right = null]) => runtime.binary(node.op, left, right));
      case "Call":
        return all(
          [node.func, ...node.args, ...node.keywords.map((keyword) => keyword.value)],
          ([callee = null, ...values]) => {
            const keywords = node.keywords.map(({ arg }, index): [string, Value] => [
              arg ?? "",
              values[node.args.length + index] ?? null,
            ]);
            return this.call(callee, values.slice(0, node.args.length), new Map(keywords));
          },
        );
      default:
        return undefined;
    }
  }

  private unknown(template: string): Unknown {
    return new Unknown(`the template "${template.trim().split("\n")[0]}" is not modelled`, this.span);
  }
}
