/**
 * Builds a statement's tree from templates. The statement is looked up with its lists emptied, and then each item of
 * each list on its own. A project has a few hundred such shapes, so tree-sitter reads a small part of its text.
 */
import { reject, type Concrete, type ParsedUnit } from "./concrete";
import { LIMITS, Rejection } from "./problems";
import { NO_CHILDREN, Setting, TOO_DEEP, WHOLE_TOKEN, type Template } from "./parser";
import { tokensOf, type Tokens } from "./tokens";

const STATEMENT = new Setting();
/** Whatever a list or tuple can hold, a call can. Lowering rejects the rest. */
const ARGUMENT = new Setting("a(", ")");
const PARAMETER = new Setting("def a(", "):\n");
const ENTRY = new Setting("{", "}");

/** The statements of a unit. Throws a `Rejection` if it has any error. */
export function parse(unit: ParsedUnit): readonly Concrete[] {
  const tokens = tokensOf(unit.text);
  return new TreeBuilder(unit, tokens).stretch(STATEMENT, 0, tokens.shapes.length, 0);
}

class TreeBuilder {
  constructor(
    private readonly unit: ParsedUnit,
    private readonly tokens: Tokens,
  ) {}

  /** The nodes of the tokens from `first` up to `limit`. */
  stretch(setting: Setting, first: number, limit: number, depth: number): Concrete[] {
    const { shapes, separators } = this.tokens;
    const shown = [first];
    let shape = shapes[first] ?? "";
    for (let index = first; ;) {
      const list = separators[index];
      index = list?.[list.length - 1] ?? index + 1;
      if (index >= limit) break;
      shown.push(index);
      shape += shapes[index];
    }
    let templates = setting.known(shape);
    if (templates === undefined) templates = setting.learn(shown.map((index) => shapes[index] ?? ""));
    return this.fill(templates ?? reject(), shown, depth);
  }

  /** `shown` holds the index in the statement of each token of the templates' shape. */
  private fill(templates: readonly Template[], shown: readonly number[], depth: number): Concrete[] {
    if (depth > LIMITS.treeDepth) throw new Rejection(TOO_DEEP);
    const { unit } = this;
    const { edges, separators } = this.tokens;
    const nodes = new Array<Concrete>(templates.length);
    for (let index = 0, template = templates[0]; template; template = templates[++index]) {
      const { type, toDistance } = template;
      const first = shown[template.first] ?? 0;
      const last = shown[template.last] ?? 0;
      const from = (edges[2 * first] ?? 0) + template.fromDistance;
      const to = toDistance === WHOLE_TOKEN ? (edges[2 * last + 1] ?? 0) : (edges[2 * last] ?? 0) + toDistance;
      let children: readonly Concrete[] = NO_CHILDREN;
      if (template.children !== NO_CHILDREN) {
        const filled = this.fill(template.children, shown, depth + 1);
        const list = separators[first];
        if (list && filled[0]?.children === NO_CHILDREN) this.addItems(filled, type, list, depth + 1);
        children = filled;
      }
      nodes[index] = { type, unit, from, to, children };
    }
    return nodes;
  }

  /** Puts a list's items between its two brackets. */
  private addItems(brackets: Concrete[], type: string, separators: readonly number[], depth: number): void {
    const setting = type === "parameters" ? PARAMETER : type === "dictionary" ? ENTRY : ARGUMENT;
    const closing = brackets.pop() ?? reject();
    for (let index = 1; index < separators.length; index++) {
      const first = (separators[index - 1] ?? 0) + 1;
      const limit = separators[index] ?? 0;
      if (first < limit) brackets.push(this.stretch(setting, first, limit, depth)[0] ?? reject());
      else if (index < separators.length - 1) reject();
    }
    brackets.push(closing);
  }
}
