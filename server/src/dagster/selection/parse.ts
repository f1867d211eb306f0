/** Dagster's two grammars of selection strings. */
import { combine, type Selection, traverse } from "./selection";

const TOKEN = /\s*("[^"\\\r\n]*"|<null>|\d+|[A-Za-z_*][\w*/]*|[=+:()])/y;
const MAX_NESTING = 200;

/** Undefined for a string that Dagster refuses. */
export function parseSelection(text: string, sources = false): Selection | undefined {
  return new Parser(text, sources).parse() ?? parseClause(text) ?? parseTag(text);
}

/** The older grammar: `*a`, `a++`, `prefix/a`. */
export function clauseOf(text: string): { name: string; up?: number; down?: number } | undefined {
  const [, up = "", name, down = ""] = /^(\*?\+*)([./\p{L}\p{N}[\]?_-]+)(\+*\*?)$/u.exec(text.trim()) ?? [];
  if (name === undefined) return undefined;
  const depth = (marks: string): number | undefined => (marks.includes("*") ? Infinity : marks.length || undefined);
  return { name, up: depth(up), down: depth(down) };
}

function parseClause(text: string): Selection | undefined {
  const clause = clauseOf(text);
  return clause && reach({ op: "keys", keys: [clause.name] }, clause.up, clause.down);
}

function parseTag(text: string): Selection | undefined {
  return text.startsWith("tag:") ? tagSelection(text.slice("tag:".length), false) : undefined;
}

/** From `key` or `key=value`. */
export function tagSelection(text: string, sources: boolean): Selection {
  return { op: "attribute", name: "tag", terms: [text.includes("=") ? text : `${text}=`], sources };
}

function reach(item: Selection, up: number | undefined, down: number | undefined): Selection {
  const ways = [
    ...(up === undefined ? [] : [traverse("upstream", item, up)]),
    ...(down === undefined ? [] : [traverse("downstream", item, down)]),
  ];
  return ways.length > 0 ? combine("or", ways) : item;
}

class Refused {}

/** The newer grammar: `+key:"a" and not group:b`. */
class Parser {
  private readonly tokens: string[] = [];
  private next = 0;
  private nesting = 0;

  constructor(
    private readonly text: string,
    private readonly sources: boolean,
  ) {}

  parse(): Selection | undefined {
    let end = 0;
    TOKEN.lastIndex = 0;
    for (let match = TOKEN.exec(this.text); match; match = TOKEN.exec(this.text)) {
      this.tokens.push(match[1] ?? "");
      end = TOKEN.lastIndex;
    }
    if (this.text.slice(end).trim() !== "") return undefined;
    try {
      const selection = this.anyOf();
      return this.next === this.tokens.length ? selection : undefined;
    } catch (error) {
      if (error instanceof Refused) return undefined;
      throw error;
    }
  }

  private anyOf(): Selection {
    const operands = [this.allOf()];
    while (this.take("or", "OR")) operands.push(this.allOf());
    return combine("or", operands);
  }

  private allOf(): Selection {
    const operands = [this.negation()];
    while (this.take("and", "AND")) operands.push(this.negation());
    return combine("and", operands);
  }

  private negation(): Selection {
    if (++this.nesting > MAX_NESTING) throw new Refused();
    const all: Selection = { op: "all", sources: this.sources };
    let selection: Selection = all;
    if (this.take("not", "NOT")) selection = { op: "subtract", left: all, right: this.negation() };
    else if (!this.take("*")) selection = this.traversal();
    this.nesting--;
    return selection;
  }

  private traversal(): Selection {
    const digits = this.digits();
    if (digits !== undefined) this.expect("+");
    const up = digits ?? (this.take("+") ? Infinity : undefined);
    const item = this.item();
    return reach(item, up, this.take("+") ? (this.digits() ?? Infinity) : undefined);
  }

  private item(): Selection {
    const word = this.tokens[this.next++];
    if (word === "sinks" || word === "roots") this.expect("(");
    if (word === "(" || word === "sinks" || word === "roots") {
      const child = this.anyOf();
      this.expect(")");
      return word === "(" ? child : { op: word, child };
    }
    this.expect(":");
    return this.attribute(word, this.value());
  }

  private attribute(name: string | undefined, term: string): Selection {
    const { sources } = this;
    switch (name) {
      case "key":
        if (!term.includes("*")) return { op: "keys", keys: [term], lenient: true };
        return { op: "wildcard", name, pattern: term, sources: true };
      case "tag":
        return tagSelection(`${term}=${this.take("=") ? this.value() : ""}`, sources);
      case "group":
        if (term.includes("*")) return { op: "wildcard", name, pattern: term, sources };
        return { op: "attribute", name, terms: [term], sources };
      case "kind":
        return { op: "attribute", name, terms: [term], sources };
      case "owner":
      case "partitions":
      case "is":
        return { op: "attribute", name, terms: [term], sources: true };
      default:
        throw new Refused();
    }
  }

  private value(): string {
    const token = this.tokens[this.next++] ?? "";
    if (token === "<null>") return "";
    if (token.startsWith('"')) return token.slice(1, -1);
    if (token === "*" || !/^[A-Za-z_*]/.test(token)) throw new Refused();
    return token;
  }

  private digits(): number | undefined {
    return /^\d/.test(this.tokens[this.next] ?? "") ? Number(this.tokens[this.next++]) : undefined;
  }

  private take(...spellings: string[]): boolean {
    const found = spellings.includes(this.tokens[this.next] ?? "");
    if (found) this.next++;
    return found;
  }

  private expect(token: string): void {
    if (!this.take(token)) throw new Refused();
  }
}
