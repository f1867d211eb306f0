/** Translates Python's regular expressions into JavaScript's, or declines where the two would match differently. */

export const FLAGS = { IGNORECASE: 2, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 } as const;
const INLINE_FLAGS: Readonly<Record<string, number>> = { i: 2, m: 8, s: 16, u: 32, x: 64, a: 256 };

export interface Translation {
  readonly source: string;
  readonly flags: number;
  readonly groupCount: number;
  readonly groupNumbers: ReadonlyMap<string, number>;
  /** The power of the text's length that bounds the time to search it. */
  readonly degree: number;
}

/** Also the letters that stand for control characters in a replacement. */
export const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

const ESCAPE = String.raw`\\(?:x\w\w|u\w{4}|U\w{8}|0[0-7]{0,2}|[0-7]{3}|\d\d?|.)`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?(?:P<\w+>|P=\w+\)|#[^)]*\)|<?[=!]|.)|(?:[*+?]|\{(?:\d+|\d*,\d*)\})\??|.`,
  "suy",
);
const CLASS_ITEM = new RegExp(`(${ESCAPE}|.)(?:-(${ESCAPE}|.))?`, "gsu");

class Untranslatable extends Error {}

function decline(): never {
  throw new Untranslatable();
}

function literal(character: string): string {
  return /^\w$/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** The one character that a token stands for. */
function characterOf(token: string): string {
  if (!token.startsWith("\\")) return token;
  const body = token.slice(1);
  if (/^[xuU]\p{AHex}+$/u.test(body) && parseInt(body.slice(1), 16) <= 0x10ffff)
    return String.fromCodePoint(parseInt(body.slice(1), 16));
  if (/^[0-7]+$/.test(body)) return String.fromCharCode(parseInt(body, 8));
  return CONTROL_ESCAPES[body] ?? (body === "b" ? "\b" : /^[^A-Za-z\d]/.test(body) ? body : decline());
}

interface Group {
  hasCapture: boolean;
  /** It holds an alternative or an optional group, so one turn of a loop may skip a capture. */
  hasChoice: boolean;
}

class Translator {
  source = "";
  groupCount = 0;
  degree = 1;
  readonly groupNumbers = new Map<string, number>();
  private readonly open: Group[] = [];
  private justClosed: Group | undefined;

  constructor(readonly flags: number) {}

  add(token: string): void {
    const closed = this.justClosed;
    this.justClosed = undefined;
    this.source += /^(?:[*+?]|\{.)/.test(token) ? this.quantifier(token, closed) : this.atom(token);
  }

  private quantifier(token: string, group: Group | undefined): string {
    const repeats = !token.startsWith("?");
    // JavaScript forgets a loop's captures on each turn, and Python keeps them.
    if (repeats && group?.hasCapture && group.hasChoice) decline();
    if (group?.hasCapture && !token.startsWith("+")) for (const outer of this.open) outer.hasChoice = true;
    this.degree += repeats ? (group ? Infinity : 1) : 0.25;
    return token.replace("{,", "{0,");
  }

  private atom(token: string): string {
    const isMultiline = this.flags & FLAGS.MULTILINE;
    if (token.startsWith("\\")) return this.escape(token);
    if (token.startsWith("[")) return this.characterClass(token);
    if (token.startsWith("(")) return this.group(token);
    switch (token) {
      case ")":
        this.justClosed = this.open.pop();
        return token;
      case "|":
        for (const group of this.open) group.hasChoice = true;
        this.degree += 0.25;
        return token;
      case ".":
        return this.flags & FLAGS.DOTALL ? "[^]" : "[^\\n]";
      case "^":
        return isMultiline ? "(?:^|(?<=\\n))" : "^";
      case "$":
        return isMultiline ? "(?=\\n|$)" : "(?=\\n?$)";
      default:
        return literal(token);
    }
  }

  private group(token: string): string {
    if (token.startsWith("(?#")) return "";
    if (token.startsWith("(?P=")) return this.reference(this.groupNumbers.get(token.slice(4, -1)) ?? decline());
    const captures = token === "(" || token.startsWith("(?P<");
    if (!captures && !/^\(\?(?::|<?[=!])$/.test(token)) decline();
    if (captures) {
      for (const outer of this.open) outer.hasCapture = true;
      this.groupCount++;
      if (token !== "(") this.groupNumbers.set(token.slice(4, -1), this.groupCount);
    }
    this.open.push({ hasCapture: false, hasChoice: false });
    return captures ? "(" : token;
  }

  /** A reference to a group that took no part fails in Python, and matches nothing in JavaScript. */
  private reference(group: number): string {
    return /\)[?*{]|\|/.test(this.source) ? decline() : `(?:\\${group})`;
  }

  /** The members of `\d`, `\s` or `\w`. */
  private category(letter: string): string | undefined {
    const isAscii = this.flags & FLAGS.ASCII;
    if (letter === "d") return isAscii ? "0-9" : "\\p{Nd}";
    if (letter === "w") return isAscii ? "\\w" : "\\p{L}\\p{N}_";
    if (letter === "s") return isAscii ? " \\t-\\r" : "\\p{White_Space}\\x1c-\\x1f";
    return undefined;
  }

  private escape(token: string): string {
    const letter = token.slice(1);
    const members = this.category(letter.toLowerCase());
    if (members) return `[${letter < "a" ? "^" : ""}${members}]`;
    const word = `[${this.category("w")}]`;
    if (letter === "b") return `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
    if (letter === "B") return `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word}))`;
    if (letter === "A" || letter === "Z") return letter === "A" ? "^" : "$";
    return /^[1-9]\d?$/.test(letter) ? this.reference(Number(letter)) : literal(characterOf(token));
  }

  private characterClass(token: string): string {
    if (token.length < 3) decline();
    const isNegated = token[1] === "^";
    const complements: string[] = [];
    let members = "";
    for (const [, low = "", high] of token.slice(isNegated ? 2 : 1, -1).matchAll(CLASS_ITEM)) {
      if (high !== undefined) members += `${literal(characterOf(low))}-${literal(characterOf(high))}`;
      else if (/^\\[DSW]$/.test(low)) complements.push(this.escape(low));
      else members += (low.startsWith("\\") && this.category(low.slice(1))) || literal(characterOf(low));
    }
    if (complements.length === 0) return `[${isNegated ? "^" : ""}${members}]`;
    return `(?:(?${isNegated ? "!" : "="}[${members}]|${complements.join("|")})[^])`;
  }
}

export function translate(pattern: string, givenFlags: number): Translation | undefined {
  const [prefix = "", letters = ""] = /^\(\?([aimsux]+)\)/.exec(pattern) ?? [];
  const translator = new Translator(
    [...letters].reduce((flags, letter) => flags | (INLINE_FLAGS[letter] ?? 0), givenFlags),
  );
  const isVerbose = translator.flags & FLAGS.VERBOSE;
  try {
    TOKEN.lastIndex = prefix.length;
    for (let token = TOKEN.exec(pattern)?.[0]; token !== undefined; token = TOKEN.exec(pattern)?.[0]) {
      if (isVerbose && token === "#") TOKEN.lastIndex = pattern.indexOf("\n", TOKEN.lastIndex) + 1 || pattern.length;
      else if (!isVerbose || !/^[ \t-\r]$/.test(token)) translator.add(token);
    }
    new RegExp(translator.source, "u");
    return translator;
  } catch (error) {
    if (error instanceof Untranslatable || error instanceof SyntaxError) return undefined;
    throw error;
  }
}
