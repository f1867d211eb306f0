/** A step's types as code. A type that cannot be checked as Dagster would check it blocks the step. */
import { typeName } from "../../python/builtins/types";
import { PyTuple } from "../../python/containers";
import { scopeOf } from "../../python/syntax/scopes";
import {
  ClassValue,
  GenericAlias,
  Instance,
  libraryName,
  type ModuleValue,
  Unknown,
  type Value,
} from "../../python/values";
import { imported } from "../code/symbols";
import { hasRegisteredType } from "../project/registeredTypes";
import { isDagster } from "../project/resolver";
import { lookUp } from "../rewrite/vocabulary";
import { bodyMentions, mayUse, type StepSetting } from "./inputs";
import { dagsterName, declarationOf, type Declared, inputType, type OutputType } from "./stepTypes";

const BUILT_IN = /^(int|float|complex|bool|str|bytes|bytearray|list|dict|set|frozenset|tuple|range|type)$/;

/** Dagster's names for built-in types. */
const SYNONYMS: Readonly<Record<string, string>> = {
  Int: "int",
  Float: "float",
  Bool: "bool",
  String: "str",
  List: "list",
  Dict: "dict",
  Set: "set",
  Tuple: "tuple",
};

/** Dagster takes only a list for a `Sequence`, and only a dict for a `Mapping`. */
const CONCRETE: Readonly<Record<string, string>> = {
  "collections.abc.Sequence": "list",
  "collections.abc.Mapping": "dict",
};

const CUSTOM = "the check of a custom Dagster type is not translated";

/** Undefined if every value will do. */
export function inputTypeCode(name: string, setting: StepSetting): string | undefined {
  const declared = inputType(setting.node.op, name);
  return declared && new TypeWriter(declared, setting).code();
}

export function outputTypeCode({ checked }: OutputType, setting: StepSetting): string | undefined {
  const writer = checked && new TypeWriter(checked, setting);
  const code = writer?.code();
  // In a file that is rewritten in place, a class may be defined after the task.
  return code && setting.draft.home && writer?.namesOwnClass ? `lambda: ${code}` : code;
}

/** Whether the annotation demands that an `Output` is returned, or forbids it. Undefined if it cannot matter. */
export function wrappedCode({ annotation }: OutputType, setting: StepSetting): string | undefined {
  if (!annotation) return undefined;
  if (dagsterName(annotation.type) === "Output") return "True";
  return bodyMentions(setting.node, /\breturn[ (]/) && mayUse(setting, /\bOutput\b/) ? "False" : undefined;
}

function importOf(module: readonly string[]): RegExp {
  return new RegExp(`\\b(from|import) +([\\w., ]+, *)?${module.join("\\.")}\\b`);
}

function nameIn({ attributes }: ModuleValue, type: Value): string | undefined {
  if (type instanceof ClassValue && attributes.get(type.name) === type) return type.name;
  return [...attributes].find(([, value]) => value === type)?.[0];
}

class TypeWriter {
  namesOwnClass = false;

  constructor(
    private readonly declared: Declared,
    private readonly setting: StepSetting,
  ) {}

  /** Undefined for a type that every value has. */
  code(type: Value = this.declared.type): string | undefined {
    if (type === null) return "None";
    if (type instanceof GenericAlias) return this.generic(type);
    if (type instanceof Instance) return this.refuse(CUSTOM);
    if (type instanceof Unknown && !type.symbol) return this.made(type);
    if (hasRegisteredType(this.setting.draft.sources, type)) return this.refuse(CUSTOM);
    const name = libraryName(type);
    return name === undefined ? this.ownClass(type) : this.named(name, type);
  }

  private generic({ origin, args }: GenericAlias): string | undefined {
    const [first = null] = args;
    const name = libraryName(origin) ?? "";
    const ofDagster = dagsterName(origin) ?? "";
    if (name === "typing.Union") return this.union(args);
    if (ofDagster === "Optional") return this.union([first, null]);
    if (name === "typing.Annotated" || /^(Output|MaterializeResult)$/.test(ofDagster)) return this.code(first);
    if (name === "list" && dagsterName(first) === "DynamicOutput")
      return first instanceof GenericAlias ? this.code(first.args[0] ?? null) : undefined;
    const container = SYNONYMS[ofDagster] ?? CONCRETE[name] ?? name;
    // Dagster refuses any other as it loads the project.
    if (!/^(list|dict|set|tuple)$/.test(container)) return undefined;
    const items = args.some((each) => typeName(each) === "ellipsis") ? [] : args.map((each) => this.code(each));
    const spelled = items.map((item) => item ?? this.builtIn("object"));
    return this.builtIn(container) + (items.some(Boolean) ? `[${spelled.join(", ")}]` : "");
  }

  private union(members: readonly Value[]): string | undefined {
    const codes = [...new Set(members.map((each) => this.code(each)))];
    return codes.includes(undefined) ? undefined : codes.join(" | ");
  }

  /** What a call gave, or anything else that has no name. */
  private made(type: Unknown): string | undefined {
    const call = type.origin?.call;
    const callee = type.origin?.callee;
    const given = call?.optional(0, "python_type");
    if (given !== undefined && dagsterName(callee) === "PythonObjectDagsterType")
      return this.union(given instanceof PyTuple ? given.items : [given]);
    const isCustom = isDagster({ kind: "library", path: callee?.symbol?.split(".") ?? [] });
    return isCustom
      ? this.refuse(CUSTOM, call?.span)
      : this.refuse(`a type that it is checked against is unknown: ${type.reason}`);
  }

  private named(name: string, type: Value): string | undefined {
    const path = name.split(".");
    if (name === "object" || name === "typing.Any") return undefined;
    if (name === "NoneType") return "None";
    if (BUILT_IN.test(name)) return this.builtIn(name);
    if (isDagster({ kind: "library", path })) return this.ofDagster(path, dagsterName(type) ?? "");
    // The evaluator has one class for both of Pydantic's.
    if (name === "pydantic.BaseModel" && this.setting.draft.sources.modules.mentions(/\bpydantic\.v1\b/))
      return this.refuse("which of Pydantic's two base classes it is checked against is unknown");
    if (name.startsWith("collections.abc.")) return this.abstract(name, path.at(-1) ?? "");
    return this.libraryClass(path) ?? this.ownClass(type);
  }

  private ofDagster(path: readonly string[], name: string): string | undefined {
    if (/^(Any|Output|MaterializeResult)$/.test(name)) return undefined;
    if (/^(Nothing|ObserveResult)$/.test(name)) return "None";
    const builtIn = SYNONYMS[name];
    return builtIn ? this.builtIn(builtIn) : lookUp(path)?.word.code || this.refuse(CUSTOM);
  }

  /** Without items, `typing.Sequence` is still a list, but the class in `collections.abc` is taken as it is. */
  private abstract(name: string, member: string): string {
    const { text, imports } = this.setting.draft.sources.modules.of(this.declared.span);
    const statement = imports.get(member)?.statement;
    const isAbstract =
      text.includes(`abc.${member}`) || (statement?.kind === "ImportFrom" && statement.module === "collections.abc");
    const concrete = CONCRETE[name];
    return concrete && !isAbstract ? this.builtIn(concrete) : imported("collections.abc", member);
  }

  /** From a module that the project imports too, since a dotted name may lead through attributes that are no modules. */
  private libraryClass(path: readonly string[]): string | undefined {
    const { modules } = this.setting.draft.sources;
    const length = path.findLastIndex((_, end) => end > 0 && modules.mentions(importOf(path.slice(0, end))));
    if (length < 0) return undefined;
    // Spelled as the step's own module would.
    const taken = modules.of(this.declared.span).imports.has(path[length] ?? "") ? length : length - 1;
    const first = taken === 0 ? imported(path[0] ?? "") : imported(path.slice(0, taken).join("."), path[taken]);
    return [first, ...path.slice(taken + 1)].join(".");
  }

  private ownClass(type: Value): string | undefined {
    const { draft, node } = this.setting;
    const home =
      (type instanceof ClassValue ? type.definition?.scope.module : undefined) ?? declarationOf(node.op)?.module;
    const name = home && nameIn(home, type);
    if (!home || name === undefined)
      return this.refuse("a class that it is checked against is not at the top level of a module");
    this.namesOwnClass = true;
    return draft.global(draft.sources.modules.at(home.path), name);
  }

  /** The code may go into the step's function or beside it, where the name can mean something else. */
  private builtIn(name: string): string {
    const { draft, node } = this.setting;
    const fn = declarationOf(node.op)?.node;
    const isHidden = fn && (scopeOf(fn).locals.has(name) || draft.sources.modules.of(fn).binders.has(name));
    return isHidden ? `${imported("builtins")}.${name}` : name;
  }

  private refuse(reason: string, span = this.declared.span): undefined {
    this.setting.report.block(span, reason);
    return undefined;
  }
}
