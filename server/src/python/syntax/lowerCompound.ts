/** Statements with blocks. The parser sees only their headers; the unit supplies the blocks. */
import type { ExceptHandler, Expression, If, MatchCase, Statement, WithItem } from "./ast";
import { child, childAfter, childOfType, identifier, inner, nameOf, reject, spanOf, type Concrete } from "./concrete";
import { lowerArguments, lowerExpression, lowerOptional, lowerSequence, lowerTarget } from "./lowerExpression";
import { lowerParameters, lowerTypeParams } from "./lowerParameters";
import { lowerPatterns } from "./lowerPattern";
import type { Span } from "./span";

export function lowerCompound(node: Concrete): Statement {
  const span = wholeSpan(node);
  const isAsync = node.children[0]?.type === "async";
  switch (node.type) {
    case "decorated_definition":
      return lowerDefinition(
        child(node, -1),
        node.children.slice(0, -1).map((each) => lowerExpression(child(each, 1))),
      );
    case "function_definition":
    case "class_definition":
      return lowerDefinition(node, []);
    case "if_statement":
      return lowerIf(node);
    case "for_statement": {
      const target = lowerTarget(childAfter(node, "for") ?? reject());
      const iter = lowerExpression(childAfter(node, "in") ?? reject());
      return {
        kind: "For",
        ...span,
        isAsync,
        target,
        iter,
        body: blockOf(node),
        orelse: optionalBlock(node, "else_clause"),
      };
    }
    case "while_statement":
      return {
        kind: "While",
        ...span,
        test: lowerExpression(child(node, 1)),
        body: blockOf(node),
        orelse: optionalBlock(node, "else_clause"),
      };
    case "with_statement":
      return {
        kind: "With",
        ...span,
        isAsync,
        items: lowerWithItems(childOfType(node, "with_clause") ?? reject()),
        body: blockOf(node),
      };
    case "try_statement":
      return lowerTry(node);
    case "match_statement": {
      const cases = child(node, -1).children.map(lowerCase);
      return { kind: "Match", ...span, subject: lowerSequence(node.children.slice(1, -2)), cases };
    }
    default:
      return reject();
  }
}

/** A unit holds one compound statement, whose last block stands just before the closing line break. */
function wholeSpan({ unit }: Concrete): Span {
  return { unit, from: 0, to: unit.text.length - 1 };
}

function colonOf(clause: Concrete): Concrete {
  return childOfType(clause, ":") ?? reject();
}

/** From a clause's keyword to the end of its block. */
function clauseSpan(clause: Concrete): Span {
  return { unit: clause.unit, from: clause.from, to: colonOf(clause).to + 1 };
}

function blockOf(clause: Concrete): readonly Statement[] {
  return clause.unit.blockAfter(colonOf(clause).to).statements;
}

function optionalBlock(node: Concrete, clauseType: string): readonly Statement[] {
  const clause = childOfType(node, clauseType);
  return clause ? blockOf(clause) : [];
}

function lowerDefinition(node: Concrete, decoratorList: Expression[]): Statement {
  const { unit, from, to } = wholeSpan(node);
  const nameNode = childOfType(node, "identifier") ?? reject();
  const name = nameOf(nameNode);
  const nameSpan = spanOf(nameNode);
  const header = { unit, from: node.from, to: colonOf(node).to };
  const typeParams = lowerTypeParams(childOfType(node, "type_parameter"));
  if (node.type === "class_definition") {
    const list = childOfType(node, "argument_list");
    const { args: bases, keywords } = list ? lowerArguments(list) : { args: [], keywords: [] };
    return {
      kind: "ClassDef",
      unit,
      from,
      to,
      name,
      nameSpan,
      header,
      decoratorList,
      typeParams,
      bases,
      keywords,
      body: blockOf(node),
    };
  }
  node.unit.blockAfter(header.to); // Rejects a header that the outline read otherwise.
  const list = childOfType(node, "parameters") ?? reject();
  return {
    kind: "FunctionDef",
    unit,
    from,
    to,
    name,
    nameSpan,
    header,
    decoratorList,
    typeParams,
    isAsync: child(node, 0).type === "async",
    params: lowerParameters(inner(list)),
    paramsSpan: spanOf(list),
    returns: lowerOptional(childAfter(node, "->")),
  };
}

function lowerIf(node: Concrete): If {
  const branch = (clause: Concrete, orelse: readonly Statement[]): If => ({
    kind: "If",
    ...wholeSpan(node),
    from: clause.from,
    test: lowerExpression(child(clause, 1)),
    body: blockOf(clause),
    orelse,
  });
  const elifs = node.children.filter((each) => each.type === "elif_clause");
  return branch(
    node,
    elifs.reduceRight((orelse, clause) => [branch(clause, orelse)], optionalBlock(node, "else_clause")),
  );
}

/** Splits `value as target`. The grammar hangs the `as` on the last operand of a conditional or a lambda. */
function splitAs(node: Concrete): [value: Concrete, target?: Concrete] {
  if (node.type === "as_pattern") return [child(node, 0), child(node, 2)];
  if (!["conditional_expression", "lambda", "boolean_operator", "not_operator"].includes(node.type)) return [node];
  const [last, target] = splitAs(child(node, -1));
  return [{ ...node, to: last.to, children: node.children.with(-1, last) }, target];
}

function lowerWithItems(clause: Concrete): WithItem[] {
  let items = clause.children.filter((each) => each.type === "with_item").map((item) => child(item, 0));
  const only = items.length === 1 && clause.children.length === 1 ? items[0] : undefined;
  if (only?.type === "parenthesized_expression" || only?.type === "tuple") {
    const within = inner(only);
    const areItems = within.every((each) => !["list_splat", "named_expression", "yield"].includes(each.type));
    if (within.length > 0 && areItems) items = [...within];
  }
  return items.map((item) => {
    const [value, target] = splitAs(item);
    return {
      kind: "WithItem",
      ...spanOf(item),
      contextExpr: lowerExpression(value),
      optionalVars: target ? lowerTarget(target) : null,
    };
  });
}

function lowerTry(node: Concrete): Statement {
  const clauses = node.children.filter((each) => each.type === "except_clause");
  const orelse = optionalBlock(node, "else_clause");
  const finalbody = optionalBlock(node, "finally_clause");
  if (clauses.length === 0 && (finalbody.length === 0 || orelse.length > 0)) reject();
  const isStar = clauses.some((clause) => child(clause, 1).type === "*");
  return {
    kind: "Try",
    ...wholeSpan(node),
    isStar,
    body: blockOf(node),
    handlers: clauses.map(lowerHandler),
    orelse,
    finalbody,
  };
}

function lowerHandler(clause: Concrete): ExceptHandler {
  const parts = clause.children.slice(child(clause, 1).type === "*" ? 2 : 1, clause.children.indexOf(colonOf(clause)));
  const [first] = parts;
  const [only, target] =
    parts[1]?.type === "as" ? [first, parts[2]] : first && parts.length === 1 ? splitAs(first) : [];
  const types = only ? [only] : parts;
  return {
    kind: "ExceptHandler",
    ...clauseSpan(clause),
    type: types.length > 0 ? lowerSequence(types) : null,
    name: target ? identifier(target.type === "as_pattern_target" ? child(target, 0) : target) : null,
    body: blockOf(clause),
  };
}

function lowerCase(clause: Concrete): MatchCase {
  if (clause.type !== "case_clause") reject();
  return {
    kind: "MatchCase",
    ...clauseSpan(clause),
    pattern: lowerPatterns(clause.children.filter((each) => each.type === "case_pattern")),
    guard: lowerOptional(childOfType(clause, "if_clause")?.children[1]),
    body: blockOf(clause),
  };
}
