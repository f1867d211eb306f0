/** `string`, `textwrap` and `unicodedata`. */
import type { Call } from "../call";
import { pyError } from "../errors";
import { type Members, nativeClass } from "../library";
import { Instance, type Value } from "../values";
import { allowOnly, callMethod, integerOr, known, knownItems, list, unmodelled } from "./support";

function substitute(self: Instance, call: Call, isSafe: boolean): string {
  const { runtime } = call;
  if (["delimiter", "idpattern", "pattern"].some((name) => self.cls.lookup(name) !== undefined))
    unmodelled(runtime, "a template with its own syntax");
  if (call.doubt) throw call.doubt;
  const mapping = call.optional(0);
  const isGiven = (name: string): boolean =>
    mapping !== undefined && (!isSafe || known(runtime.truth(runtime.compare("in", name, mapping))));
  let length = 0;
  return runtime
    .text(runtime.getAttribute(self, "template"))
    .replace(/\$(?:\$|([_a-z]\w*)|\{([_a-z]\w*)\})?/gi, (whole, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) {
        if (whole === "$" && !isSafe) throw pyError("ValueError", "Invalid placeholder in string");
        return "$";
      }
      const value =
        call.kwargs.has(name) || !isGiven(name) ? call.kwargs.get(name) : runtime.getItem(mapping ?? null, name);
      if (value === undefined && !isSafe) throw pyError("KeyError", `'${name}'`);
      const text = value === undefined ? whole : known(runtime.str(value));
      runtime.checkSize((length += text.length));
      return text;
    });
}

export function string(): Members {
  const lower = "abcdefghijklmnopqrstuvwxyz";
  const letters = lower + lower.toUpperCase();
  const [digits, punctuation, whitespace] = ["0123456789", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"];
  return {
    ascii_lowercase: lower,
    ascii_uppercase: lower.toUpperCase(),
    ascii_letters: letters,
    digits,
    hexdigits: `${digits}abcdefABCDEF`,
    octdigits: "01234567",
    punctuation,
    whitespace,
    printable: digits + letters + punctuation + whitespace,
    capwords: (call) => {
      const separator = call.optional(1, "sep") ?? null;
      const words = knownItems(call.runtime, callMethod(call.runtime, call.text(0, "s"), "split", separator));
      return callMethod(
        call.runtime,
        separator ?? " ",
        "join",
        list(words.map((word) => callMethod(call.runtime, word, "capitalize"))),
      );
    },
    Template: nativeClass("string.Template", Instance, {
      methods: {
        __init__: (self, call) => {
          self.attributes.set("template", call.arg(0, "template"));
          return null;
        },
        substitute: (self, call) => substitute(self, call, false),
        safe_substitute: (self, call) => substitute(self, call, true),
      },
    }),
  };
}

function dedent(text: string): string {
  const lines = text.split("\n").map((line) => (/^[ \t]+$/.test(line) ? "" : line));
  let margin: string | undefined;
  for (const line of lines) {
    if (line === "") continue;
    margin ??= /^[ \t]*/.exec(line)?.[0] ?? "";
    while (!line.startsWith(margin)) margin = margin.slice(0, -1);
  }
  return lines.map((line) => line.slice(margin?.length)).join("\n");
}

function indent(call: Call): Value {
  allowOnly(call, 2, "text", "prefix");
  const prefix = call.text(1, "prefix");
  const lines = knownItems(call.runtime, callMethod(call.runtime, call.text(0, "text"), "splitlines", true)).map(
    String,
  );
  call.runtime.checkSize(lines.length * prefix.length);
  return lines.map((line) => (line.trim() ? prefix + line : line)).join("");
}

/** Only where no word would be broken, at a hyphen or for its length. */
function wrap(call: Call): string[] {
  allowOnly(call, 2, "text", "width");
  const [text, width] = [call.text(0, "text"), integerOr(call, 1, "width", 70)];
  const chunks = text.replace(/[\n-\r]/g, " ").match(/ +|[^ ]+/g) ?? [];
  if (
    /[\t\ud800-\udfff]/.test(text) ||
    (text.length > width && text.includes("-")) ||
    chunks.some((chunk) => chunk.length > width)
  ) {
    unmodelled(call.runtime, "wrapping this text");
  }
  const lines = [""];
  for (const chunk of chunks) {
    const line = lines.at(-1) ?? "";
    if (line.length + chunk.length <= width) lines[lines.length - 1] = line + chunk;
    else lines.push(chunk.trim());
  }
  return lines.map((line) => line.replace(/ +$/, "")).filter((line) => line !== "");
}

export function unicodedata(): Members {
  return {
    normalize(call) {
      const form = call.text(0);
      if (!/^NFK?[CD]$/.test(form)) throw pyError("ValueError", "invalid normalization form");
      return call.text(1).normalize(form);
    },
  };
}

export function textwrap(): Members {
  return {
    dedent: (call) => dedent(call.text(0, "text")),
    indent,
    wrap: (call) => list(wrap(call)),
    fill: (call) => wrap(call).join("\n"),
  };
}
