import type { Expression, FormattedValue, JoinedStr, StringConstant } from "./ast";
import { child, childOfType, reject, sourceText, type Concrete } from "./concrete";
import { decodeString } from "./literals";
import { lowerExpression } from "./lowerExpression";
import { isTripleQuote } from "./skip";

type Part = StringConstant | FormattedValue;

/** Most strings have no prefix, and nothing in them to decode. */
const PLAIN_STRING = /^("""|'''|"|')([^\\\r]*)\1$/;

/** One string, or several side by side. */
export function lowerString(node: Concrete): Expression {
  const { unit, from, to } = node;
  const plain = node.type === "string" ? PLAIN_STRING.exec(sourceText(node)) : null;
  if (plain) return { kind: "Constant", unit, from, to, type: "str", value: plain[2] ?? "" };
  const strings = (node.type === "string" ? [node] : node.children).map(unquote);
  const prefixes = strings.map(({ prefix }) => prefix);
  const isBytes = allOrNone(prefixes, "b");
  const isTemplate = allOrNone(prefixes, "t");
  if (!isTemplate && !prefixes.some((prefix) => prefix.includes("f"))) {
    let value = "";
    for (const { start, end, prefix } of strings) value += decodeString(unit.text.slice(start, end), prefix);
    return { kind: "Constant", unit, from, to, type: isBytes ? "bytes" : "str", value };
  }
  const values: Part[] = [];
  for (const { string, start, end, prefix } of strings) addParts(values, string, start, end, prefix);
  return { kind: isTemplate ? "TemplateStr" : "JoinedStr", unit, from, to, values };
}

const PREFIXES = new Set(["", "r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt"]);

/** A string's prefix in lower case, and the positions of the text between its quotes. */
function unquote(string: Concrete): { string: Concrete; prefix: string; start: number; end: number } {
  const { text } = string.unit;
  const quote = text.charAt(string.to - 1);
  const open = text.indexOf(quote, string.from);
  const prefix = text.slice(string.from, open).toLowerCase();
  if (!PREFIXES.has(prefix) || quote === "`") reject();
  const quoteLength = isTripleQuote(text, open) ? 3 : 1;
  return { string, prefix, start: open + quoteLength, end: string.to - quoteLength };
}

function allOrNone(prefixes: readonly string[], letter: string): boolean {
  const count = prefixes.filter((prefix) => prefix.includes(letter)).length;
  return count === 0 ? false : count === prefixes.length || reject();
}

/** Adds the text and the fields between two positions of a string or a format specifier. */
function addParts(parts: Part[], node: Concrete, start: number, end: number, prefix: string): void {
  const hasFields = node.type === "string" && /[ft]/.test(prefix);
  let position = start;
  const addTextUpTo = (to: number): void => {
    const text = node.unit.text.slice(position, to);
    addText(
      parts,
      node,
      position,
      to,
      decodeString(hasFields ? text.replace(/(\\N\{[^{}]*\})|([{}])\2/g, "$1$2") : text, prefix),
    );
  };
  for (const field of node.children) {
    if (field.type !== "interpolation" && field.type !== "format_expression") continue;
    addTextUpTo(field.from);
    addField(parts, field, prefix);
    position = field.to;
  }
  addTextUpTo(end);
}

function addText(parts: Part[], { unit }: Concrete, from: number, to: number, value: string): void {
  if (value === "") return;
  const last = parts.at(-1);
  if (last?.kind === "Constant") parts[parts.length - 1] = { ...last, to, value: last.value + value };
  else parts.push({ kind: "Constant", unit, from, to, type: "str", value });
}

function addField(parts: Part[], field: Concrete, prefix: string): void {
  const { unit, from, to } = field;
  const conversionNode = childOfType(field, "type_conversion");
  const specifier = childOfType(field, "format_specifier");
  const isEchoed = child(field, 2).type === "=";
  if (isEchoed) {
    const end = child(field, 3).from;
    addText(parts, field, from + 1, end, decodeString(unit.text.slice(from + 1, end), "r"));
  }
  const conversion = conversionNode ? unit.text[conversionNode.to - 1] : isEchoed && !specifier ? "r" : null;
  if (conversion !== null && conversion !== "r" && conversion !== "s" && conversion !== "a") reject();
  let expression = child(field, 1);
  let formatSpec = specifier ? lowerSpec(specifier, specifier.from, to - 1, prefix) : null;
  if (expression.type === "named_expression") {
    // In `{x:=10}` the colon begins a format specifier.
    formatSpec = lowerSpec(expression, child(expression, 1).from, to - 1, prefix);
    expression = child(expression, 0);
  }
  parts.push({ kind: "FormattedValue", unit, from, to, value: lowerExpression(expression), conversion, formatSpec });
}

function lowerSpec(node: Concrete, colon: number, to: number, prefix: string): JoinedStr {
  const values: Part[] = [];
  addParts(values, node, colon + 1, to, prefix);
  return { kind: "JoinedStr", unit: node.unit, from: colon, to, values };
}
