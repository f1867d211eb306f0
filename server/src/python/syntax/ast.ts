/** Python's syntax as plain objects, named and shaped like CPython's `ast`. Absent parts are `null`. */
import type { BinaryOperator, Comprehension, Expression, Keyword, Name } from "./astExpressions";
import type { Span } from "./span";

export type * from "./astExpressions";

/** A name that is not an expression: of a function, a parameter, an attribute, an import. */
export interface Identifier extends Span {
  readonly kind: "Identifier";
  readonly name: string;
}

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
