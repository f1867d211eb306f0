import type { Comprehension, Context, Expression, Keyword, Name } from "./ast";
import {
  child,
  childAfter,
  childOfType,
  endOfComma,
  inner,
  nameOf,
  reject,
  sourceText,
  spanOf,
  type Concrete,
} from "./concrete";
import { numberLiteral } from "./literals";
import {
  extend,
  lowerAwait,
  lowerBinary,
  lowerBoolean,
  lowerComparison,
  lowerConditional,
  lowerUnary,
} from "./lowerOperators";
import { lowerParameters } from "./lowerParameters";
import { lowerString } from "./lowerString";

export function lowerExpression(node: Concrete): Expression {
  const { unit, from, to } = node;
  switch (node.type) {
    case "identifier":
      return lowerName(node, "Load");
    case "type":
    case "as_pattern_target":
      return lowerExpression(child(node, 0));
    case "string":
    case "concatenated_string":
      return lowerString(node);
    case "none":
      return { kind: "Constant", unit, from, to, type: "None", value: null };
    case "true":
    case "false":
      return { kind: "Constant", unit, from, to, type: "bool", value: node.type === "true" };
    case "integer":
    case "float":
      return { kind: "Constant", unit, from, to, ...numberLiteral(sourceText(node), node.type === "float") };
    case "ellipsis":
      return { kind: "Constant", unit, from, to, type: "Ellipsis", value: null };
    case "attribute":
    case "member_type":
      return attribute(lowerExpression(child(node, 0)), child(node, 2));
    case "call":
      return lowerCall(node);
    case "subscript":
      return lowerSubscript(node, node.children.slice(2, -1));
    case "generic_type":
      return lowerSubscript(node, inner(child(node, 1)));
    case "slice":
    case "constrained_type":
      return lowerSlice(node);
    case "binary_operator":
    case "union_type":
      return lowerBinary(node);
    case "unary_operator":
    case "not_operator":
    case "list_splat":
    case "list_splat_pattern":
    case "splat_type":
      return lowerUnary(node);
    case "boolean_operator":
      return lowerBoolean(node);
    case "comparison_operator":
      return lowerComparison(node);
    case "conditional_expression":
      return lowerConditional(node);
    case "await":
      return lowerAwait(node);
    case "list":
    case "list_pattern":
      return { kind: "List", unit, from, to, elts: inner(node).map(lowerExpression), ctx: "Load" };
    case "tuple":
    case "tuple_pattern":
    case "parenthesized_expression":
      return lowerParenthesized(node);
    case "expression_list":
    case "pattern_list":
      return lowerSequence(node.children);
    case "set":
    case "dictionary":
      return lowerBraces(node);
    case "list_comprehension":
    case "set_comprehension":
    case "generator_expression":
    case "dictionary_comprehension":
      return lowerComprehension(node);
    case "named_expression":
      return {
        kind: "NamedExpr",
        unit,
        from,
        to,
        target: lowerName(child(node, 0), "Store"),
        value: lowerExpression(child(node, 2)),
      };
    case "lambda": {
      const params = lowerParameters(childOfType(node, "lambda_parameters")?.children ?? []);
      return { kind: "Lambda", unit, from, to, params, body: lowerExpression(child(node, -1)) };
    }
    case "yield":
      if (node.children[1]?.type === "from")
        return { kind: "YieldFrom", unit, from, to, value: lowerExpression(child(node, 2)) };
      return { kind: "Yield", unit, from, to, value: lowerOptional(node.children[1]) };
    default:
      return reject();
  }
}

export function lowerOptional(node: Concrete | undefined): Expression | null {
  return node ? lowerExpression(node) : null;
}

export function lowerName(node: Concrete, ctx: Context): Name {
  if (node.type !== "identifier") reject();
  return { kind: "Name", unit: node.unit, from: node.from, to: node.to, id: nameOf(node), ctx };
}

export function lowerTarget(node: Concrete, ctx: Context = "Store"): Expression {
  return node.type === "identifier" ? lowerName(node, ctx) : asTarget(lowerExpression(node), ctx);
}

function asTarget(target: Expression, ctx: Context): Expression {
  switch (target.kind) {
    case "Name":
    case "Attribute":
    case "Subscript":
      return { ...target, ctx };
    case "Starred":
      return { ...target, ctx, value: asTarget(target.value, ctx) };
    case "Tuple":
    case "List":
      return { ...target, ctx, elts: target.elts.map((element) => asTarget(element, ctx)) };
    default:
      return reject();
  }
}

/** Expressions with no brackets of their own: a tuple if there is a comma. */
export function lowerSequence(nodes: readonly Concrete[]): Expression {
  const first = nodes[0] ?? reject();
  const last = nodes.at(-1) ?? first;
  const commaEnd = endOfComma(last.unit, last.to);
  if (first === last && commaEnd === undefined) return lowerExpression(first);
  return {
    kind: "Tuple",
    unit: first.unit,
    from: first.from,
    to: commaEnd ?? last.to,
    elts: nodes.map(lowerExpression),
    ctx: "Load",
  };
}

export function attribute(object: Expression, name: Concrete): Expression {
  const { unit, to } = name;
  return extend(object, (value, from) => ({
    kind: "Attribute",
    unit,
    from,
    to,
    value,
    attr: nameOf(name),
    attrSpan: spanOf(name),
    ctx: "Load",
  }));
}

function lowerParenthesized(node: Concrete): Expression {
  const { unit, from, to } = node;
  const items = inner(node);
  const only = items.length === 1 ? items[0] : undefined;
  if (only && endOfComma(unit, only.to) === undefined) {
    const value = lowerExpression(only);
    return value.kind === "Starred" ? reject() : { ...value, parenthesized: spanOf(node) };
  }
  return { kind: "Tuple", unit, from, to, elts: items.map(lowerExpression), ctx: "Load" };
}

function lowerCall(node: Concrete): Expression {
  const { unit, to } = node;
  const list = child(node, 1);
  const { args, keywords } =
    list.type === "argument_list" ? lowerArguments(list) : { args: [lowerExpression(list)], keywords: [] };
  return extend(lowerExpression(child(node, 0)), (func, from) => ({
    kind: "Call",
    unit,
    from,
    to,
    func,
    args,
    keywords,
  }));
}

export function lowerArguments(list: Concrete): { args: Expression[]; keywords: Keyword[] } {
  const args: Expression[] = [];
  const keywords: Keyword[] = [];
  if (list.children.length === 2 && endOfComma(list.unit, list.from + 1) !== undefined) reject();
  for (const item of inner(list)) {
    const { unit, from, to } = item;
    if (item.type === "keyword_argument") {
      const name = child(item, 0);
      keywords.push({
        kind: "Keyword",
        unit,
        from,
        to,
        arg: nameOf(name),
        argSpan: spanOf(name),
        value: lowerExpression(child(item, 2)),
      });
    } else if (item.type === "dictionary_splat") {
      keywords.push({
        kind: "Keyword",
        unit,
        from,
        to,
        arg: null,
        argSpan: null,
        value: lowerExpression(child(item, 1)),
      });
    } else {
      const value = lowerExpression(item);
      if (keywords.length > 0 && value.kind !== "Starred") reject();
      args.push(value);
    }
  }
  return { args, keywords };
}

function lowerSubscript(node: Concrete, items: readonly Concrete[]): Expression {
  const { unit, to } = node;
  const index = lowerSequence(items);
  const slice: Expression =
    index.kind === "Starred" ? { kind: "Tuple", ...spanOf(index), elts: [index], ctx: "Load" } : index;
  return extend(lowerExpression(child(node, 0)), (value, from) => ({
    kind: "Subscript",
    unit,
    from,
    to,
    value,
    slice,
    ctx: "Load",
  }));
}

/** The operands and colons of `a:b:c`, which in an annotation the grammar nests. */
export function colonParts(node: Concrete): readonly Concrete[] {
  const content = node.type === "type" ? child(node, 0) : node;
  if (content.type === "slice") return content.children;
  return content.type === "constrained_type" ? content.children.flatMap(colonParts) : [content];
}

function lowerSlice(node: Concrete): Expression {
  const bounds: (Expression | null)[] = [null];
  for (const part of colonParts(node)) {
    if (part.type === ":") bounds.push(null);
    else bounds[bounds.length - 1] = lowerExpression(part);
  }
  const [lower = null, upper = null, step = null] = bounds;
  return { kind: "Slice", ...spanOf(node), lower, upper, step };
}

function lowerBraces(node: Concrete): Expression {
  const { unit, from, to } = node;
  const items = inner(node);
  if (!items.every(({ type }) => type === "pair" || type === "dictionary_splat")) {
    return { kind: "Set", unit, from, to, elts: items.map(lowerExpression) };
  }
  const keys = items.map((item) => (item.type === "pair" ? lowerExpression(child(item, 0)) : null));
  const values = items.map((item) => lowerExpression(child(item, -1)));
  return { kind: "Dict", unit, from, to, keys, values };
}

function lowerComprehension(node: Concrete): Expression {
  const { unit, from, to } = node;
  const generators: (Comprehension & { to: number; ifs: Expression[] })[] = [];
  for (const clause of node.children.slice(2, -1)) {
    if (clause.type === "for_in_clause") {
      if (child(clause, -2).type !== "in") reject();
      generators.push({
        kind: "Comprehension",
        ...spanOf(clause),
        target: lowerTarget(childAfter(clause, "for") ?? reject()),
        iter: lowerExpression(child(clause, -1)),
        ifs: [],
        isAsync: child(clause, 0).type === "async",
      });
    } else {
      const generator = generators.at(-1) ?? reject();
      generator.ifs.push(lowerExpression(child(clause, 1)));
      generator.to = clause.to;
    }
  }
  const body = child(node, 1);
  if (node.type === "dictionary_comprehension") {
    return {
      kind: "DictComp",
      unit,
      from,
      to,
      key: lowerExpression(child(body, 0)),
      value: lowerExpression(child(body, 2)),
      generators,
    };
  }
  const kind =
    node.type === "list_comprehension" ? "ListComp" : node.type === "set_comprehension" ? "SetComp" : "GeneratorExp";
  const elt = lowerExpression(body);
  // The grammar takes a star here, which needs a Python newer than either engine runs on.
  return elt.kind === "Starred" ? reject() : { kind, unit, from, to, elt, generators };
}
