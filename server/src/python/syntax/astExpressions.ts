/** The expression nodes. Import them from ast.ts. */
import type { Parameter } from "./ast";
import type { Span } from "./span";

interface ExprBase extends Span {
  /** The span with the grouping parentheses around it, if any. Use `outerSpan` to read it. */
  readonly parenthesized?: Span;
}

export type Context = "Load" | "Store" | "Del";

export interface Name extends ExprBase {
  readonly kind: "Name";
  readonly id: string;
  readonly ctx: Context;
}

/** An int is a `bigint` only when a `number` cannot hold it. Bytes are one character a byte. */
export type Literal =
  | { readonly type: "str"; readonly value: string }
  | { readonly type: "bytes"; readonly value: string }
  | { readonly type: "int"; readonly value: number | bigint }
  | { readonly type: "float"; readonly value: number }
  | { readonly type: "complex"; readonly value: number }
  | { readonly type: "bool"; readonly value: boolean }
  | { readonly type: "None"; readonly value: null }
  | { readonly type: "Ellipsis"; readonly value: null };

export type Constant = ExprBase & { readonly kind: "Constant" } & Literal;
export type StringConstant = Extract<Constant, { type: "str" }>;

/** An f-string, or adjacent strings of which one is. `{x=}` is spelled out as text and a value. */
export interface JoinedStr extends ExprBase {
  readonly kind: "JoinedStr";
  readonly values: readonly (StringConstant | FormattedValue)[];
}

/** A t-string. Its interpolations are `FormattedValue`s too. */
export interface TemplateStr extends ExprBase {
  readonly kind: "TemplateStr";
  readonly values: readonly (StringConstant | FormattedValue)[];
}

export interface FormattedValue extends ExprBase {
  readonly kind: "FormattedValue";
  readonly value: Expression;
  readonly conversion: "s" | "r" | "a" | null;
  readonly formatSpec: JoinedStr | null;
}

export interface Attribute extends ExprBase {
  readonly kind: "Attribute";
  readonly value: Expression;
  readonly attr: string;
  readonly attrSpan: Span;
  readonly ctx: Context;
}

export interface Subscript extends ExprBase {
  readonly kind: "Subscript";
  readonly value: Expression;
  readonly slice: Expression;
  readonly ctx: Context;
}

export interface Slice extends ExprBase {
  readonly kind: "Slice";
  readonly lower: Expression | null;
  readonly upper: Expression | null;
  readonly step: Expression | null;
}

export interface Starred extends ExprBase {
  readonly kind: "Starred";
  readonly value: Expression;
  readonly ctx: Context;
}

export interface Call extends ExprBase {
  readonly kind: "Call";
  readonly func: Expression;
  readonly args: readonly Expression[];
  readonly keywords: readonly Keyword[];
}

/** `arg=value`, or `**value` when `arg` is null. */
export interface Keyword extends Span {
  readonly kind: "Keyword";
  readonly arg: string | null;
  readonly argSpan: Span | null;
  readonly value: Expression;
}

export type BinaryOperator = "+" | "-" | "*" | "@" | "/" | "//" | "%" | "**" | "<<" | ">>" | "|" | "^" | "&";
export type UnaryOperator = "not" | "+" | "-" | "~";
export type CompareOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "is" | "is not" | "in" | "not in";

export interface BinOp extends ExprBase {
  readonly kind: "BinOp";
  readonly left: Expression;
  readonly op: BinaryOperator;
  readonly right: Expression;
}

export interface UnaryOp extends ExprBase {
  readonly kind: "UnaryOp";
  readonly op: UnaryOperator;
  readonly operand: Expression;
}

export interface BoolOp extends ExprBase {
  readonly kind: "BoolOp";
  readonly op: "and" | "or";
  readonly values: readonly Expression[];
}

export interface Compare extends ExprBase {
  readonly kind: "Compare";
  readonly left: Expression;
  readonly ops: readonly CompareOperator[];
  readonly comparators: readonly Expression[];
}

export interface IfExp extends ExprBase {
  readonly kind: "IfExp";
  readonly test: Expression;
  readonly body: Expression;
  readonly orelse: Expression;
}

export interface NamedExpr extends ExprBase {
  readonly kind: "NamedExpr";
  readonly target: Name;
  readonly value: Expression;
}

export interface Lambda extends ExprBase {
  readonly kind: "Lambda";
  readonly params: readonly Parameter[];
  readonly body: Expression;
}

export interface List extends ExprBase {
  readonly kind: "List";
  readonly elts: readonly Expression[];
  readonly ctx: Context;
}

/** As in CPython, its span includes its own parentheses when it has them. */
export interface Tuple extends ExprBase {
  readonly kind: "Tuple";
  readonly elts: readonly Expression[];
  readonly ctx: Context;
}

export interface SetDisplay extends ExprBase {
  readonly kind: "Set";
  readonly elts: readonly Expression[];
}

/** A null key stands for `**value`. */
export interface Dict extends ExprBase {
  readonly kind: "Dict";
  readonly keys: readonly (Expression | null)[];
  readonly values: readonly Expression[];
}

export interface Comprehension extends Span {
  readonly kind: "Comprehension";
  readonly target: Expression;
  readonly iter: Expression;
  readonly ifs: readonly Expression[];
  readonly isAsync: boolean;
}

interface ElementComp<Kind> extends ExprBase {
  readonly kind: Kind;
  readonly elt: Expression;
  readonly generators: readonly Comprehension[];
}

export type ListComp = ElementComp<"ListComp">;
export type SetComp = ElementComp<"SetComp">;
/** Its span includes its parentheses, which in `f(x for x in y)` are also the call's. */
export type GeneratorExp = ElementComp<"GeneratorExp">;

export interface DictComp extends ExprBase {
  readonly kind: "DictComp";
  readonly key: Expression;
  readonly value: Expression;
  readonly generators: readonly Comprehension[];
}

export interface Await extends ExprBase {
  readonly kind: "Await";
  readonly value: Expression;
}

export interface Yield extends ExprBase {
  readonly kind: "Yield";
  readonly value: Expression | null;
}

export interface YieldFrom extends ExprBase {
  readonly kind: "YieldFrom";
  readonly value: Expression;
}

export type Expression =
  | Name
  | Constant
  | JoinedStr
  | TemplateStr
  | FormattedValue
  | Attribute
  | Subscript
  | Slice
  | Starred
  | Call
  | BinOp
  | UnaryOp
  | BoolOp
  | Compare
  | IfExp
  | NamedExpr
  | Lambda
  | List
  | Tuple
  | SetDisplay
  | Dict
  | ListComp
  | SetComp
  | GeneratorExp
  | DictComp
  | Await
  | Yield
  | YieldFrom;
