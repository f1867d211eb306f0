import type { Call } from "../call";
import { PyDict, PyIterator, PyList, PyTuple } from "../containers";
import { pyError } from "../errors";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { Bytes, type ClassValue, NativeObject, type Value } from "../values";
import { findAll, findFirst } from "./regexSearch";
import { CONTROL_ESCAPES, FLAGS, translate, type Translation } from "./regexSyntax";
import { allowOnly, errorClass, integerOr, known, mapValues, settled, tuple, unmodelled } from "./support";

class Pattern extends NativeObject {
  constructor(
    readonly text: string,
    readonly translation: Translation,
  ) {
    super();
  }

  get cls(): ClassValue {
    return patternClass();
  }

  override hashKey(): string {
    return `pattern ${this.translation.flags} ${this.text}`;
  }
}

class Match extends NativeObject {
  constructor(
    readonly pattern: Pattern,
    readonly found: RegExpExecArray,
  ) {
    super();
  }

  get cls(): ClassValue {
    return matchClass();
  }

  numberOf(group: Value): number {
    const { groupNumbers, groupCount } = this.pattern.translation;
    const number = typeof group === "string" ? groupNumbers.get(group) : known(group);
    if (typeof number !== "number" || number < 0 || number > groupCount) throw pyError("IndexError", "no such group");
    return number;
  }

  group(group: Value): string | null {
    return this.found[this.numberOf(group)] ?? null;
  }

  /** In characters, as Python counts them. */
  span(call: Call): number[] {
    const ends = this.found.indices?.[this.numberOf(call.optional(0) ?? 0)];
    return ends?.map((end) => [...this.found.input.slice(0, end)].length) ?? [-1, -1];
  }

  expand(runtime: Runtime, template: string): string {
    return template.replace(
      /\\(?:g<(\w+)>|([1-9]\d?(?!\d))|(.))/gs,
      (whole, name?: string, digits?: string, other = "") => {
        const group = name ?? digits;
        if (group !== undefined) return this.group(/^\d+$/.test(group) ? Number(group) : group) ?? "";
        if (other === "\\") return other;
        return (
          CONTROL_ESCAPES[other] ??
          (/\w/.test(other) && other !== "_" ? unmodelled(runtime, `${whole} in a replacement`) : whole)
        );
      },
    );
  }
}

const matchClass = once((): ClassValue =>
  nativeClass("re.Match", Match, {
    properties: { string: (self) => self.found.input, re: (self) => self.pattern },
    methods: {
      __getitem__: (self, call) => self.group(call.arg(0)),
      group: (self, call) =>
        call.args.length > 1
          ? new PyTuple(call.args.map((each) => self.group(each)))
          : self.group(call.optional(0) ?? 0),
      groups: (self, call) =>
        new PyTuple(self.found.slice(1).map((text) => text ?? call.optional(0, "default") ?? null)),
      groupdict: (self, call) =>
        new PyDict(
          [...self.pattern.translation.groupNumbers.keys()].map((name) => [
            name,
            self.group(name) ?? call.optional(0, "default") ?? null,
          ]),
        ),
      span: (self, call) => new PyTuple(self.span(call)),
      start: (self, call) => self.span(call)[0] ?? -1,
      end: (self, call) => self.span(call)[1] ?? -1,
      expand: (self, call) => self.expand(call.runtime, call.text(0, "template")),
    },
  }),
);

function subject(call: Call, index: number): string {
  if (settled(call.arg(index, "string")) instanceof Bytes) unmodelled(call.runtime, "a regular expression on bytes");
  return call.text(index, "string");
}

/** The text between matches, and what `between` makes of each match. */
function interleave(
  self: Pattern,
  call: Call,
  text: string,
  limit: number,
  between: (match: Match) => Value[],
): Value[] {
  const pieces: Value[] = [];
  let position = 0;
  for (const found of findAll(call.runtime, self.translation, text, limit)) {
    pieces.push(text.slice(position, found.index), ...between(new Match(self, found)));
    position = found.index + found[0].length;
  }
  return [...pieces, text.slice(position)];
}

function substitute(self: Pattern, call: Call): [string, number] {
  const { runtime } = call;
  const replacement = settled(call.arg(0, "repl"));
  let length = 0;
  const pieces = interleave(self, call, subject(call, 1), integerOr(call, 2, "count", 0), (match) => {
    const text =
      typeof replacement === "string"
        ? match.expand(runtime, replacement)
        : runtime.text(runtime.call(replacement, [match]) ?? "");
    runtime.checkSize((length += text.length));
    return [text];
  });
  return [pieces.join(""), (pieces.length - 1) / 2];
}

function first(anchor: "search" | "match" | "fullmatch"): Operation {
  return {
    parameters: 1,
    run: (self, call) => {
      const found = findFirst(self.translation, subject(call, 0), anchor);
      return found && new Match(self, found);
    },
  };
}

/** A method of a pattern. As a function of the module it takes the pattern first, and flags after its `parameters`. */
interface Operation {
  readonly parameters: number;
  readonly run: (self: Pattern, call: Call) => Value;
}

const operations = once((): Record<string, Operation> => ({
  search: first("search"),
  match: first("match"),
  fullmatch: first("fullmatch"),
  finditer: {
    parameters: 1,
    run: (self, call) =>
      PyIterator.over(findAll(call.runtime, self.translation, subject(call, 0)).map((found) => new Match(self, found))),
  },
  findall: {
    parameters: 1,
    run: (self, call) => {
      const item = ([whole, ...groups]: RegExpExecArray): Value =>
        groups.length > 1
          ? new PyTuple(groups.map((text) => text ?? ""))
          : groups.length === 1
            ? (groups[0] ?? "")
            : whole;
      return new PyList(findAll(call.runtime, self.translation, subject(call, 0)).map(item));
    },
  },
  split: {
    parameters: 2,
    run: (self, call) =>
      new PyList(
        interleave(self, call, subject(call, 0), integerOr(call, 1, "maxsplit", 0), ({ found }) =>
          found.slice(1).map((text) => text ?? null),
        ),
      ),
  },
  sub: { parameters: 3, run: (self, call) => substitute(self, call)[0] },
  subn: { parameters: 3, run: (self, call) => tuple(...substitute(self, call)) },
}));

const patternClass = once((): ClassValue =>
  nativeClass("re.Pattern", Pattern, {
    properties: {
      pattern: (self) => self.text,
      groups: (self) => self.translation.groupCount,
      groupindex: (self) => new PyDict(self.translation.groupNumbers),
    },
    methods: mapValues(operations(), ({ parameters, run }) => (self: Pattern, call: Call) => {
      allowOnly(call, parameters, "string", "repl", "count", "maxsplit");
      return run(self, call);
    }),
  }),
);

const TRANSLATIONS_KEPT = 512;
const translations = new Map<string, Translation | undefined>();

function compile(call: Call, flagsPosition: number): Pattern {
  const source = settled(call.arg(0, "pattern"));
  if (source instanceof Pattern) return source;
  if (source instanceof Bytes) unmodelled(call.runtime, "a regular expression on bytes");
  const [text, flags] = [call.runtime.text(source), integerOr(call, flagsPosition, "flags", 0)];
  const key = `${flags} ${text}`;
  if (translations.size > TRANSLATIONS_KEPT) translations.clear();
  if (!translations.has(key)) translations.set(key, translate(text, flags));
  return new Pattern(text, translations.get(key) ?? unmodelled(call.runtime, `the regular expression ${text}`));
}

export function re(): Members {
  return {
    ...FLAGS,
    I: FLAGS.IGNORECASE,
    M: FLAGS.MULTILINE,
    S: FLAGS.DOTALL,
    U: FLAGS.UNICODE,
    X: FLAGS.VERBOSE,
    A: FLAGS.ASCII,
    ...mapValues(
      operations(),
      ({ parameters, run }) =>
        (call: Call) =>
          run(compile(call, parameters + 1), call.shift()),
    ),
    Pattern: patternClass(),
    Match: matchClass(),
    error: errorClass("re.error", "Exception"),
    compile: (call) => compile(call, 1),
    escape: (call) => call.text(0, "pattern").replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, "\\$&"),
  };
}
