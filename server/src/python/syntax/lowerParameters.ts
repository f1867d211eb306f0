import type { Parameter, ParameterKind, TypeParam } from "./ast";
import { child, childAfter, identifier, inner, reject, sourceText, spanOf, type Concrete } from "./concrete";
import { colonParts, lowerOptional } from "./lowerExpression";

export function lowerParameters(nodes: readonly Concrete[]): Parameter[] {
  const slash = nodes.findIndex((node) => node.type === "positional_separator");
  const parameters: Parameter[] = [];
  let afterStar = false;
  nodes.forEach((node, index) => {
    if (node.type === "keyword_separator") afterStar = true;
    if (node.type.endsWith("_separator")) return;
    const parameter = lowerParameter(node, afterStar ? "keywordOnly" : index < slash ? "positionalOnly" : "positional");
    const isRequired = parameter.category.startsWith("positional") && !parameter.default;
    if (isRequired && parameters.at(-1)?.default) reject();
    if (parameter.category === "varPositional") afterStar = true;
    parameters.push(parameter);
  });
  return parameters;
}

const STARRED: Readonly<Record<string, ParameterKind>> = {
  list_splat_pattern: "varPositional",
  dictionary_splat_pattern: "varKeyword",
};

function lowerParameter(node: Concrete, plainCategory: ParameterKind): Parameter {
  const head = node.type.endsWith("_parameter") ? child(node, 0) : node;
  const starred = STARRED[head.type];
  const name = identifier(starred ? child(head, 1) : head);
  return {
    kind: "Parameter",
    unit: node.unit,
    from: node.from,
    to: node.to,
    name: name.name,
    nameSpan: spanOf(name),
    category: starred ?? plainCategory,
    annotation: lowerOptional(childAfter(node, ":")),
    default: lowerOptional(childAfter(node, "=")),
  };
}

export function lowerTypeParams(list: Concrete | undefined): TypeParam[] {
  return list ? inner(list).map(lowerTypeParam) : [];
}

function lowerTypeParam(node: Concrete): TypeParam {
  const parts = colonParts(node);
  const head = parts[0] ?? reject();
  const stars = head.type === "identifier" ? "" : sourceText(child(head, 0));
  const after = (mark: string): Concrete | undefined =>
    parts.find((_, index) => {
      const previous = parts[index - 1];
      return previous?.type === ":" && sourceText(previous) === mark;
    });
  return {
    kind: "TypeParam",
    ...spanOf(node),
    name: identifier(stars ? child(head, 1) : head).name,
    category: stars === "" ? "TypeVar" : stars === "*" ? "TypeVarTuple" : "ParamSpec",
    bound: lowerOptional(after(":")),
    default: lowerOptional(after("=")),
  };
}
