/** The patterns of `case` clauses. */
import type { Expression, Identifier, Pattern } from "./ast";
import { child, endOfComma, identifier, inner, nameOf, reject, spanOf, type Concrete } from "./concrete";
import { attribute, lowerExpression, lowerName } from "./lowerExpression";

/** Patterns with no brackets of their own: a sequence if there is a comma. */
export function lowerPatterns(nodes: readonly Concrete[]): Pattern {
  const first = nodes[0] ?? reject();
  const last = nodes.at(-1) ?? first;
  const commaEnd = endOfComma(last.unit, last.to);
  if (first === last && commaEnd === undefined) return lowerPattern(first);
  return { kind: "MatchSequence", ...spanOf(first), to: commaEnd ?? last.to, patterns: nodes.map(lowerPattern) };
}

function lowerPattern(node: Concrete): Pattern {
  const span = spanOf(node);
  switch (node.type) {
    case "case_pattern":
      return lowerPattern(parts(node)[0] ?? reject());
    case "as_pattern":
      return { kind: "MatchAs", ...span, pattern: lowerPattern(child(node, 0)), name: identifier(child(node, 2)) };
    case "union_pattern": {
      const patterns = parts(node).flatMap((part) => (part.type === "union_pattern" ? parts(part) : [part]));
      return { kind: "MatchOr", ...span, patterns: patterns.filter((part) => part.type !== "|").map(lowerPattern) };
    }
    case "_":
      return { kind: "MatchAs", ...span, pattern: null, name: null };
    case "splat_pattern":
      return { kind: "MatchStar", ...span, name: captured(child(node, 1)) };
    case "true":
    case "false":
    case "none":
      return { kind: "MatchSingleton", ...span, value: node.type === "none" ? null : node.type === "true" };
    case "tuple_pattern":
    case "list_pattern": {
      const items = inner(node);
      const isGroup =
        node.type === "tuple_pattern" && items.length === 1 && endOfComma(node.unit, child(node, 1).to) === undefined;
      return isGroup
        ? lowerPattern(child(node, 1))
        : { kind: "MatchSequence", ...span, patterns: items.map(lowerPattern) };
    }
    case "dict_pattern":
      return lowerMapping(node);
    case "class_pattern":
      return lowerClass(node);
    default:
      if (node.type === "dotted_name" && node.children.length === 1) {
        return { kind: "MatchAs", ...span, pattern: null, name: captured(child(node, 0)) };
      }
      return { kind: "MatchValue", ...span, value: lowerValue(node) };
  }
}

function captured(node: Concrete): Identifier | null {
  return nameOf(node) === "_" ? null : identifier(node);
}

/** A node's children, with each minus sign joined to its number. */
function parts(node: Concrete): Concrete[] {
  const joined: Concrete[] = [];
  for (const part of node.children) {
    const sign = joined.at(-1);
    const isSigned = sign?.type === "-" && (node.type !== "complex_pattern" || joined.length === 1);
    if (isSigned) joined[joined.length - 1] = { ...sign, type: "unary_operator", to: part.to, children: [sign, part] };
    else joined.push(part);
  }
  return joined;
}

function lowerValue(node: Concrete): Expression {
  if (node.type === "complex_pattern")
    return lowerExpression({ ...node, type: "binary_operator", children: parts(node) });
  if (node.type !== "dotted_name") return lowerExpression(node);
  const attributes = node.children.slice(1).filter((part) => part.type !== ".");
  return attributes.reduce<Expression>(attribute, lowerName(child(node, 0), "Load"));
}

function lowerMapping(node: Concrete): Pattern {
  const keys: Expression[] = [];
  const patterns: Pattern[] = [];
  let rest: Identifier | null = null;
  for (const part of parts(node).slice(1, -1)) {
    if (part.type === "splat_pattern") rest = identifier(child(part, 1));
    else if (part.type === "case_pattern") patterns.push(lowerPattern(part));
    else if (part.type !== ":") keys.push(lowerValue(part));
  }
  return { kind: "MatchMapping", ...spanOf(node), keys, patterns, rest };
}

function lowerClass(node: Concrete): Pattern {
  const patterns: Pattern[] = [];
  const kwdAttrs: string[] = [];
  const kwdPatterns: Pattern[] = [];
  for (const argument of node.children.slice(2, -1)) {
    const content = child(argument, 0);
    // The grammar reads `a=b as c` as `(a=b) as c`.
    const keyword = content.type === "as_pattern" ? child(child(content, 0), 0) : content;
    if (keyword.type !== "keyword_pattern") {
      patterns.push(lowerPattern(argument));
      continue;
    }
    const value = parts(keyword)[2] ?? reject();
    kwdAttrs.push(nameOf(child(keyword, 0)));
    kwdPatterns.push(
      lowerPattern(
        keyword === content ? value : { ...content, from: value.from, children: content.children.with(0, value) },
      ),
    );
  }
  return { kind: "MatchClass", ...spanOf(node), cls: lowerValue(child(node, 0)), patterns, kwdAttrs, kwdPatterns };
}
