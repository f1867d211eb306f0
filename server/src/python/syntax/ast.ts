/** Python's syntax as plain objects, named and shaped like CPython's `ast`. Absent parts are `null`. */
import type { Span } from "./span";

/** A name that is not an expression: of a function, a parameter, an attribute, an import. */
export interface Identifier extends Span {
  readonly kind: "Identifier";
  readonly name: string;
}

// Expressions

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

// Definitions

/** As `inspect.Parameter.kind`. */
export type ParameterKind = "positionalOnly" | "positional" | "varPositional" | "keywordOnly" | "varKeyword";

/** Its span runs from any star to the end of its default. */
export interface Parameter extends Span {
  readonly kind: "Parameter";
  readonly name: string;
  readonly nameSpan: Span;
  readonly category: ParameterKind;
  readonly annotation: Expression | null;
  readonly default: Expression | null;
}

export interface TypeParam extends Span {
  readonly kind: "TypeParam";
  readonly name: string;
  readonly category: "TypeVar" | "TypeVarTuple" | "ParamSpec";
  readonly bound: Expression | null;
  readonly default: Expression | null;
}

/**
 * Read its statements with `bodyOf(fn)`. Unlike CPython's, the span of a definition starts at its
 * first decorator, so that it is the whole statement; `header` runs from the keyword to the colon.
 */
export interface FunctionDef extends Span {
  readonly kind: "FunctionDef";
  readonly name: string;
  readonly nameSpan: Span;
  readonly header: Span;
  readonly isAsync: boolean;
  readonly decoratorList: readonly Expression[];
  readonly typeParams: readonly TypeParam[];
  readonly params: readonly Parameter[];
  /** The parameter list with its parentheses. */
  readonly paramsSpan: Span;
  readonly returns: Expression | null;
}

export interface ClassDef extends Span {
  readonly kind: "ClassDef";
  readonly name: string;
  readonly nameSpan: Span;
  readonly header: Span;
  readonly decoratorList: readonly Expression[];
  readonly typeParams: readonly TypeParam[];
  readonly bases: readonly Expression[];
  readonly keywords: readonly Keyword[];
  readonly body: readonly Statement[];
}

// Simple statements

export interface Expr extends Span {
  readonly kind: "Expr";
  readonly value: Expression;
}

export interface Assign extends Span {
  readonly kind: "Assign";
  readonly targets: readonly Expression[];
  readonly value: Expression;
}

export interface AugAssign extends Span {
  readonly kind: "AugAssign";
  readonly target: Expression;
  readonly op: BinaryOperator;
  readonly value: Expression;
}

export interface AnnAssign extends Span {
  readonly kind: "AnnAssign";
  readonly target: Expression;
  readonly annotation: Expression;
  readonly value: Expression | null;
}

export interface TypeAlias extends Span {
  readonly kind: "TypeAlias";
  readonly name: Name;
  readonly typeParams: readonly TypeParam[];
  readonly value: Expression;
}

export interface Return extends Span {
  readonly kind: "Return";
  readonly value: Expression | null;
}

export interface Delete extends Span {
  readonly kind: "Delete";
  readonly targets: readonly Expression[];
}

export interface Raise extends Span {
  readonly kind: "Raise";
  readonly exc: Expression | null;
  readonly cause: Expression | null;
}

export interface Assert extends Span {
  readonly kind: "Assert";
  readonly test: Expression;
  readonly msg: Expression | null;
}

/** `name` is dotted, or `*`. */
export interface Alias extends Span {
  readonly kind: "Alias";
  readonly name: string;
  readonly nameSpan: Span;
  readonly asname: string | null;
  readonly asnameSpan: Span | null;
}

export interface Import extends Span {
  readonly kind: "Import";
  readonly names: readonly Alias[];
}

export interface ImportFrom extends Span {
  readonly kind: "ImportFrom";
  readonly module: string | null;
  /** The module's name with its leading dots. */
  readonly moduleSpan: Span;
  readonly level: number;
  readonly names: readonly Alias[];
}

export interface Global extends Span {
  readonly kind: "Global";
  readonly names: readonly Identifier[];
}

export interface Nonlocal extends Span {
  readonly kind: "Nonlocal";
  readonly names: readonly Identifier[];
}

export interface Pass extends Span {
  readonly kind: "Pass";
}

export interface Break extends Span {
  readonly kind: "Break";
}

export interface Continue extends Span {
  readonly kind: "Continue";
}

/** Text that does not parse, or is past a limit. It stands for one statement, or for a whole file. */
export interface Invalid extends Span {
  readonly kind: "Invalid";
  readonly cause: "syntax" | "limit";
  /** A clause for a message, such as "a bracket is never closed". */
  readonly reason: string;
  /** The names that it seems meant to bind, so that they can be unknown and not undefined. */
  readonly names: readonly string[];
}

// Compound statements

/** An `elif` is an `If` alone in `orelse`. */
export interface If extends Span {
  readonly kind: "If";
  readonly test: Expression;
  readonly body: readonly Statement[];
  readonly orelse: readonly Statement[];
}

export interface For extends Span {
  readonly kind: "For";
  readonly isAsync: boolean;
  readonly target: Expression;
  readonly iter: Expression;
  readonly body: readonly Statement[];
  readonly orelse: readonly Statement[];
}

export interface While extends Span {
  readonly kind: "While";
  readonly test: Expression;
  readonly body: readonly Statement[];
  readonly orelse: readonly Statement[];
}

export interface WithItem extends Span {
  readonly kind: "WithItem";
  readonly contextExpr: Expression;
  readonly optionalVars: Expression | null;
}

export interface With extends Span {
  readonly kind: "With";
  readonly isAsync: boolean;
  readonly items: readonly WithItem[];
  readonly body: readonly Statement[];
}

export interface ExceptHandler extends Span {
  readonly kind: "ExceptHandler";
  readonly type: Expression | null;
  readonly name: Identifier | null;
  readonly body: readonly Statement[];
}

export interface Try extends Span {
  readonly kind: "Try";
  /** Its handlers are `except*`. */
  readonly isStar: boolean;
  readonly body: readonly Statement[];
  readonly handlers: readonly ExceptHandler[];
  readonly orelse: readonly Statement[];
  readonly finalbody: readonly Statement[];
}

export interface MatchCase extends Span {
  readonly kind: "MatchCase";
  readonly pattern: Pattern;
  readonly guard: Expression | null;
  readonly body: readonly Statement[];
}

export interface Match extends Span {
  readonly kind: "Match";
  readonly subject: Expression;
  readonly cases: readonly MatchCase[];
}

export type Statement =
  | FunctionDef
  | ClassDef
  | Expr
  | Assign
  | AugAssign
  | AnnAssign
  | TypeAlias
  | Return
  | Delete
  | Raise
  | Assert
  | Import
  | ImportFrom
  | Global
  | Nonlocal
  | Pass
  | Break
  | Continue
  | Invalid
  | If
  | For
  | While
  | With
  | Try
  | Match;

// Patterns

export type Pattern = Span &
  (
    | { readonly kind: "MatchValue"; readonly value: Expression }
    | { readonly kind: "MatchSingleton"; readonly value: boolean | null }
    | { readonly kind: "MatchSequence"; readonly patterns: readonly Pattern[] }
    | {
        readonly kind: "MatchMapping";
        readonly keys: readonly Expression[];
        readonly patterns: readonly Pattern[];
        readonly rest: Identifier | null;
      }
    | {
        readonly kind: "MatchClass";
        readonly cls: Expression;
        readonly patterns: readonly Pattern[];
        readonly kwdAttrs: readonly string[];
        readonly kwdPatterns: readonly Pattern[];
      }
    | { readonly kind: "MatchStar"; readonly name: Identifier | null }
    | { readonly kind: "MatchAs"; readonly pattern: Pattern | null; readonly name: Identifier | null }
    | { readonly kind: "MatchOr"; readonly patterns: readonly Pattern[] }
  );

export type Node =
  | Statement
  | Expression
  | Pattern
  | Identifier
  | Keyword
  | Comprehension
  | Parameter
  | TypeParam
  | Alias
  | WithItem
  | ExceptHandler
  | MatchCase;
