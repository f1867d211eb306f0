import type { Alias, Expression, ImportFrom, Statement } from "./ast";
import { child, childAfter, childOfType, identifier, nameOf, reject, spanOf, type Concrete } from "./concrete";
import { lowerCompound } from "./lowerCompound";
import { lowerExpression, lowerName, lowerOptional, lowerSequence, lowerTarget } from "./lowerExpression";
import { binaryOperator } from "./lowerOperators";
import { lowerTypeParams } from "./lowerParameters";

export function lowerStatements(nodes: readonly Concrete[]): Statement[] {
  return (nodes.length === 1 ? nodes : nodes.filter((node) => node.type !== ";")).map(lowerStatement);
}

function lowerStatement(node: Concrete): Statement {
  const { unit, from, to } = node;
  switch (node.type) {
    case "expression_statement": {
      const first = child(node, 0);
      if (first.type === "assignment") return lowerAssignment(first);
      if (first.type === "augmented_assignment") return lowerAugmented(first);
      const value = lowerSequence(node.children);
      return value.kind === "NamedExpr" && !value.parenthesized ? reject() : { kind: "Expr", unit, from, to, value };
    }
    case "import_statement":
      return { kind: "Import", unit, from, to, names: node.children.slice(1).map(lowerAlias) };
    case "import_from_statement":
      return lowerImportFrom(node);
    case "return_statement":
      return { kind: "Return", unit, from, to, value: lowerOptional(node.children[1]) };
    case "raise_statement": {
      const cause = lowerOptional(childAfter(node, "from"));
      return { kind: "Raise", unit, from, to, exc: lowerOptional(node.children[1]), cause };
    }
    case "assert_statement":
      if (node.children.length > 3) reject();
      return {
        kind: "Assert",
        unit,
        from,
        to,
        test: lowerExpression(child(node, 1)),
        msg: lowerOptional(node.children[2]),
      };
    case "delete_statement": {
      const list = child(node, 1);
      const targets = list.type === "expression_list" ? list.children : [list];
      return { kind: "Delete", unit, from, to, targets: targets.map((target) => lowerTarget(target, "Del")) };
    }
    case "global_statement":
      return { kind: "Global", unit, from, to, names: node.children.slice(1).map(identifier) };
    case "nonlocal_statement":
      return { kind: "Nonlocal", unit, from, to, names: node.children.slice(1).map(identifier) };
    case "pass_statement":
      return { kind: "Pass", unit, from, to };
    case "break_statement":
      return { kind: "Break", unit, from, to };
    case "continue_statement":
      return { kind: "Continue", unit, from, to };
    case "type_alias_statement": {
      const left = child(child(node, 1), 0);
      const isGeneric = left.type === "generic_type";
      const name = lowerName(isGeneric ? child(left, 0) : left, "Store");
      const typeParams = lowerTypeParams(childOfType(left, "type_parameter"));
      return { kind: "TypeAlias", unit, from, to, name, typeParams, value: lowerExpression(child(node, 3)) };
    }
    default:
      return lowerCompound(node);
  }
}

function lowerAssignment(node: Concrete): Statement {
  const { unit, from, to } = node;
  if (child(node, 1).type === ":") {
    const target = singleTarget(child(node, 0));
    const annotation = lowerExpression(child(node, 2));
    if (annotation.kind === "Slice") reject();
    return { kind: "AnnAssign", unit, from, to, target, annotation, value: lowerOptional(node.children[4]) };
  }
  const targets: Expression[] = [];
  let rest = node;
  for (; rest.type === "assignment" && child(rest, 1).type === "="; rest = child(rest, 2)) {
    targets.push(lowerTarget(child(rest, 0)));
  }
  return { kind: "Assign", unit, from, to, targets, value: lowerExpression(rest) };
}

function lowerAugmented(node: Concrete): Statement {
  const op = binaryOperator(child(node, 1).type.slice(0, -1));
  return {
    kind: "AugAssign",
    ...spanOf(node),
    target: singleTarget(child(node, 0)),
    op,
    value: lowerExpression(child(node, 2)),
  };
}

function singleTarget(node: Concrete): Expression {
  const target = lowerTarget(node);
  return target.kind === "Name" || target.kind === "Attribute" || target.kind === "Subscript" ? target : reject();
}

function lowerImportFrom(node: Concrete): ImportFrom {
  const source = child(node, 1);
  const isRelative = source.type === "relative_import";
  const moduleName = isRelative ? source.children[1] : source;
  const names = node.children.slice(3).filter((each) => each.type !== "(" && each.type !== ")");
  return {
    kind: "ImportFrom",
    unit: node.unit,
    from: node.from,
    to: node.to,
    module: moduleName ? dottedName(moduleName) : null,
    moduleSpan: spanOf(source),
    level: isRelative ? child(source, 0).children.length : 0,
    names: names.map(lowerAlias),
  };
}

function lowerAlias(node: Concrete): Alias {
  const isRenamed = node.type === "aliased_import";
  const name = isRenamed ? child(node, 0) : node;
  return {
    kind: "Alias",
    unit: node.unit,
    from: node.from,
    to: node.to,
    name: dottedName(name),
    nameSpan: spanOf(name),
    asname: isRenamed ? nameOf(child(node, 2)) : null,
    asnameSpan: isRenamed ? spanOf(child(node, 2)) : null,
  };
}

function dottedName(node: Concrete): string {
  return nameOf(node).replace(/[\s\\]+/g, "");
}
