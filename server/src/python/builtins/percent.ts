/** printf-style formatting: `"%s-%03d" % values`. */
import { PyDict, PyTuple } from "../containers";
import { pyError } from "../errors";
import type { Run } from "../interpreter/run";
import { Float, Unknown, unwrap, type Value } from "../values";
import { convert, formatValue } from "./format";
import { numeric, truncate } from "./numbers";
import { concatenate, type Text } from "./text";
import { typeName } from "./types";

const CONVERSION = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;

export function percentFormat(run: Run, template: string, operand: Value): Text {
  const inner = unwrap(operand);
  if (inner instanceof PyTuple && inner.doubt) return inner.doubt.derive();
  const values = inner instanceof PyTuple ? inner.items : [operand];
  let used = 0;
  const next = (): Value => {
    const value = operand instanceof Unknown ? operand : values[used++];
    if (value === undefined) throw pyError("TypeError", "not enough arguments for format string");
    return value;
  };
  const amount = (text: string | undefined): string | undefined => (text === "*" ? String(run.integer(next())) : text);
  const pieces: Text[] = [];
  let end = 0;
  for (const { 0: whole, 1: key, 2: flags = "", 3: width, 4: precision, 5: type = "", index } of template.matchAll(
    CONVERSION,
  )) {
    pieces.push(template.slice(end, index));
    end = index + whole.length;
    if (type === "%") pieces.push("%");
    else {
      const layout = { flags, width: amount(width) ?? "", precision: amount(precision) };
      pieces.push(formatOne(run, key === undefined ? next() : run.getItem(operand, key), type, layout));
    }
  }
  if (used < values.length && !(inner instanceof PyDict || inner instanceof Unknown)) {
    throw pyError("TypeError", "not all arguments converted during string formatting");
  }
  return concatenate(run, [...pieces, template.slice(end)]);
}

interface Layout {
  readonly flags: string;
  readonly width: string;
  readonly precision: string | undefined;
}

function formatOne(run: Run, value: Value, type: string, { flags, width, precision }: Layout): Text {
  const isLeft = flags.includes("-");
  const decimals = precision === undefined ? "" : `.${Number(precision)}`;
  const textSpec = width === "" ? decimals : `${isLeft ? "<" : ">"}${width}${decimals}`;
  if (/^[sra]$/.test(type)) return formatValue(run, convert(run, value, type), textSpec);
  if (!/^[cdiuoxXeEfFgG]$/.test(type)) throw pyError("ValueError", `unsupported format character '${type}'`);
  const plain = unwrap(value);
  if (plain instanceof Unknown) return formatValue(run, plain, type);
  if (type === "c" && typeof plain === "string") return formatValue(run, plain, textSpec);
  const number = numeric(plain);
  if (number === undefined)
    throw pyError("TypeError", `%${type} format: a real number is required, not ${typeName(value)}`);
  const sign = flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
  const spec = `${isLeft ? "<" : ""}${sign}${flags.includes("#") ? "#" : ""}${flags.includes("0") && !isLeft ? "0" : ""}${width}`;
  if (/[efg]/i.test(type)) return formatValue(run, new Float(Number(number)), spec + decimals + type);
  const integer = typeof number === "number" ? truncate(number) : number;
  const code = type.replace(/[iu]/, "d");
  if (precision === undefined) return formatValue(run, integer, spec + code);
  const digits = formatValue(run, integer, `${sign}0${Number(precision) + (integer < 0 || sign ? 1 : 0)}${code}`);
  return formatValue(run, digits, width === "" ? "" : `${isLeft ? "<" : ">"}${width}`);
}
