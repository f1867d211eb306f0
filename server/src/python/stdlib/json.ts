/** `JSON.parse` would lose the order of keys, and which numbers are floats. */
import { normalize } from "../builtins/numbers";
import type { Call } from "../call";
import { PyDict, PyList, Sequence } from "../containers";
import { pyError } from "../errors";
import { type Members, once } from "../library";
import type { Runtime } from "../runtime";
import { Float, type Value } from "../values";
import {
  allowOnly,
  callMethod,
  DATA_DEPTH,
  documentText,
  errorClass,
  flag,
  KEYWORD,
  known,
  knownItems,
  libraryError,
  settled,
  unmodelled,
} from "./support";

const decodeError = once(() => errorClass("json.JSONDecodeError", "ValueError"));
const TOKEN = /[ \t\r\n]*([[\]{},:"]|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null|NaN|-?Infinity|$)/y;
const STRING_STOP = /"|\\./gs;

class Reader {
  private position = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly text: string,
  ) {}

  document(): Value {
    const value = this.value(this.token(), 0);
    return this.token() === "" ? value : this.fail();
  }

  private fail(): never {
    throw libraryError(decodeError(), `the JSON is not valid at character ${this.position}`);
  }

  private token(): string {
    TOKEN.lastIndex = this.position;
    const token = TOKEN.exec(this.text)?.[1] ?? this.fail();
    this.position = TOKEN.lastIndex;
    return token;
  }

  private value(token: string, depth: number): Value {
    if (depth > DATA_DEPTH) unmodelled(this.runtime, `JSON nested more than ${DATA_DEPTH} deep`);
    if (token === '"') return this.string();
    if (token === "[") return new PyList(this.items("]", (first) => this.value(first, depth + 1)));
    if (token === "{") return new PyDict(this.items("}", (first) => this.entry(first, depth + 1)));
    if (token === "null") return null;
    if (token === "true" || token === "false") return token === "true";
    if (/^-?\d+$/.test(token)) return normalize(BigInt(token));
    return /^[-\dNI]/.test(token) ? new Float(Number(token)) : this.fail();
  }

  private entry(first: string, depth: number): [string, Value] {
    const key = first === '"' ? this.string() : this.fail();
    return this.token() === ":" ? [key, this.value(this.token(), depth)] : this.fail();
  }

  private items<Item>(closer: string, read: (first: string) => Item): Item[] {
    const first = this.token();
    if (first === closer) return [];
    const items = [read(first)];
    for (let token = this.token(); token !== closer; token = this.token())
      items.push(token === "," ? read(this.token()) : this.fail());
    return items;
  }

  private string(): string {
    const start = this.position - 1;
    STRING_STOP.lastIndex = this.position;
    while ((STRING_STOP.exec(this.text)?.[0] ?? this.fail()) !== '"');
    this.position = STRING_STOP.lastIndex;
    try {
      return String(JSON.parse(this.text.slice(start, this.position)));
    } catch {
      return this.fail();
    }
  }
}

export function parseJson(runtime: Runtime, text: string): Value {
  return new Reader(runtime, text).document();
}

class Writer {
  private readonly runtime: Runtime;
  private readonly indent: string | undefined;
  private readonly comma: string;
  private readonly colon: string;

  constructor(private readonly call: Call) {
    allowOnly(call, 1, "obj", "indent", "separators", "sort_keys", "ensure_ascii", "default");
    const runtime = (this.runtime = call.runtime);
    const indent = call.kwargs.get("indent") ?? undefined;
    if (typeof indent === "number") runtime.checkSize(indent);
    this.indent =
      indent === undefined || typeof indent === "string" ? indent : " ".repeat(Math.max(0, runtime.integer(indent)));
    const separators = call.kwargs.get("separators") ?? undefined;
    const [comma = indent === undefined ? ", " : ",", colon = ": "] =
      separators === undefined ? [] : knownItems(runtime, separators);
    [this.comma, this.colon] = [runtime.text(comma), runtime.text(colon)];
  }

  write(source: Value, depth: number): string {
    if (depth > DATA_DEPTH) throw pyError("ValueError", "Circular reference detected");
    this.runtime.spend(1);
    const value = settled(source);
    if (typeof value === "string") return this.quote(value);
    if (value === null || typeof value !== "object") return String(value);
    if (value instanceof Float)
      return Number.isFinite(value.value) ? known(this.runtime.repr(value)) : String(value.value);
    if (value instanceof Sequence)
      return this.group(
        "[",
        value.items.map((item) => this.write(item, depth + 1)),
        "]",
        depth,
      );
    if (value instanceof PyDict)
      return this.group(
        "{",
        this.entries(value).map(([key, item]) => this.key(key) + this.colon + this.write(item, depth + 1)),
        "}",
        depth,
      );
    const convert = this.call.kwargs.get("default") ?? undefined;
    if (convert === undefined) throw pyError("TypeError", "the object is not JSON serializable");
    return this.write(this.runtime.call(convert, [source]), depth + 1);
  }

  private entries(dict: PyDict): [Value, Value][] {
    const before = (a: Value, b: Value): boolean => known(this.runtime.truth(this.runtime.compare("<", a, b)));
    return flag(this.call, KEYWORD, "sort_keys")
      ? dict.entries().sort(([a], [b]) => (before(a, b) ? -1 : 1))
      : dict.entries();
  }

  private key(source: Value): string {
    const key = settled(source);
    if (typeof key === "object" && key !== null && !(key instanceof Float))
      throw pyError("TypeError", "keys must be str, int, float, bool or None");
    return this.quote(typeof key === "string" ? key : this.write(key, 0));
  }

  private quote(text: string): string {
    const quoted = JSON.stringify(text);
    if (!flag(this.call, KEYWORD, "ensure_ascii", true)) return quoted;
    return quoted.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  }

  private group(open: string, items: string[], close: string, depth: number): string {
    this.runtime.checkSize(
      items.reduce(
        (length, item) => length + item.length + this.comma.length + (this.indent?.length ?? 0) * (depth + 1),
        0,
      ),
    );
    if (this.indent === undefined || items.length === 0) return open + items.join(this.comma) + close;
    const margin = `\n${this.indent.repeat(depth)}`;
    return open + margin + this.indent + items.join(this.comma + margin + this.indent) + margin + close;
  }
}

export function json(): Members {
  const parse = (call: Call, source: Value): Value => {
    allowOnly(call, 1, "s", "fp");
    return parseJson(call.runtime, documentText(call.runtime, source));
  };
  return {
    JSONDecodeError: decodeError(),
    loads: (call) => {
      if (call.arg(0, "s") === null)
        throw pyError("TypeError", "the JSON object must be str, bytes or bytearray, not NoneType");
      return parse(call, call.arg(0, "s"));
    },
    load: (call) => parse(call, callMethod(call.runtime, call.arg(0, "fp"), "read")),
    dumps: (call) => new Writer(call).write(call.arg(0, "obj"), 0),
  };
}
