/** The types that Dagster checks a step's inputs and outputs against, as code. Whatever is in doubt is not checked. */
import type { Op } from "../../dagster/model";
import { PyDict } from "../../python/containers";
import type { Call, Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyTextOf } from "../../python/syntax/body";
import { scopeOf } from "../../python/syntax/scopes";
import { textOf } from "../../python/syntax/span";
import { Unknown } from "../../python/values";
import { imported, support } from "../code/symbols";
import { chainOf, isDagster, type Resolver } from "../project/resolver";
import { pyCall } from "../python/literals";
import type { StepSetting } from "./inputs";

const BUILT_IN = /^(int|float|bool|str|bytes|list|dict|set|frozenset|tuple)$/;

/** The names in `typing` and in Dagster that stand for a built-in type. Dagster takes only a list for a `Sequence`. */
const SYNONYMS = new Map(
  "List:list Sequence:list Dict:dict Mapping:dict Set:set Tuple:tuple Int:int Float:float Bool:bool String:str Nothing:None"
    .split(" ")
    .map((entry) => [entry.slice(0, entry.indexOf(":")), entry.slice(entry.indexOf(":") + 1)]),
);

const MAKES_TYPE = /DagsterType|_dagster_type\(|_dataframe_type\(/;
const DEEPEST = 20;

/** The code that gives an input's value, and fails the task if that is not of the input's type. */
export function checkedInput(name: string, code: string, setting: StepSetting): string {
  const definition = annotatedFunction(setting);
  const ins = setting.node.op.origin.arguments.get("ins")?.value ?? null;
  const option = optionFor(argumentOf(setting, "ins"), name);
  const isInferred = ins === null || option !== undefined || (ins instanceof PyDict && ins.get(name) === undefined);
  const annotation = isInferred ? definition?.params.find((each) => each.name === name)?.annotation : undefined;
  const type = new TypeWriter(setting).code(typeIn(option) ?? annotation);
  // It goes into the function, where a variable may have the name of a built-in type.
  const isHidden = definition && type?.match(/\w+/g)?.some((word) => isHiddenIn(definition, word));
  return type && !isHidden ? pyCall(support("type_checks", "checked"), [code, type]) : code;
}

function isHiddenIn(definition: FunctionDef, word: string): boolean {
  return (BUILT_IN.test(word) || word === "object") && scopeOf(definition).locals.has(word);
}

/** By output name. */
export function outputTypes(setting: StepSetting): Map<string, string> {
  const { node, draft } = setting;
  const { op } = node;
  const definition = annotatedFunction(setting);
  const outs = argumentOf(setting, "out") ?? argumentOf(setting, "outs");
  const annotations = definition && node.checks.size === 0 ? returnTypes(op, definition) : [];
  const types = new Map<string, string>();
  for (const [index, { name, dynamic }] of op.outputs.entries()) {
    const option = optionFor(outs, name);
    const declared = typeIn(option) ?? argumentOf(setting, "dagster_type");
    const isInferred = outs ? option !== undefined : /^(op|asset)$/.test(op.origin.api);
    const writer = new TypeWriter(setting);
    const code = writer.code(declared ?? (isInferred && !dynamic ? annotations[index] : undefined));
    // In a file that is rewritten in place, a class may be defined after the task.
    if (code) types.set(name, draft.home && writer.namesOwnClass ? `lambda: ${code}` : code);
  }
  return types;
}

/** The function whose annotations Dagster reads. A decorator hands them on only through `functools.wraps`. */
function annotatedFunction({ draft, node: { op } }: StepSetting): FunctionDef | undefined {
  if (op.fn instanceof Unknown || op.fn.node.kind === "Lambda") return undefined;
  const definition = draft.sources.definitionOf(op.fn, op.origin);
  const wraps = op.fn.node.decoratorList.some((each) => /\bwraps\(/.test(textOf(each)));
  if (!wraps) return op.fn.node;
  return definition.kind === "FunctionDef" && definition !== op.fn.node ? definition : undefined;
}

/** One for each output. Dagster ignores the annotation of a generator. */
function returnTypes({ outputs, fn }: Op, definition: FunctionDef): readonly Expression[] {
  const { returns } = definition;
  const bodies = [definition, ...(fn instanceof Unknown || fn.node.kind === "Lambda" ? [] : [fn.node])];
  if (!returns || bodies.some((each) => /\byield\b/.test(bodyTextOf(each)))) return [];
  if (outputs.length === 1) return [returns];
  const isTuple = returns.kind === "Subscript" && /\b[Tt]uple$/.test(textOf(returns.value));
  return isTuple && returns.slice.kind === "Tuple" ? returns.slice.elts : [];
}

function argumentOf({ draft, node }: StepSetting, name: string): Node | undefined {
  const span = node.op.origin.arguments.get(name)?.span;
  return span && draft.sources.modules.of(span).ancestry(span).at(-1);
}

/** The `In(...)` or `Out(...)` of this name, if it is written out in the decorator. */
function optionFor(given: Node | undefined, name: string): Call | undefined {
  const option =
    given?.kind === "Dict"
      ? given.values[given.keys.findIndex((key) => key?.kind === "Constant" && key.value === name)]
      : given;
  const isPlain = option?.kind === "Call" && option.keywords.every(({ arg }) => arg !== null);
  return isPlain && /\b(Asset|Dynamic)?(In|Out)$/.test(textOf(option.func)) ? option : undefined;
}

function typeIn(option: Call | undefined): Expression | undefined {
  const first = option && !/Asset(In|Out)$/.test(textOf(option.func)) ? option.args[0] : undefined;
  return option?.keywords.find(({ arg }) => arg === "dagster_type")?.value ?? first;
}

class TypeWriter {
  namesOwnClass = false;

  constructor(private readonly setting: StepSetting) {}

  /** Undefined for a type that every value has. One that checks by a function of its own blocks the step. */
  code(type: Node | null | undefined, depth = 0): string | undefined {
    const resolver = type && depth < DEEPEST ? this.setting.draft.sources.resolverAt(type) : undefined;
    if (!type || !resolver) return undefined;
    switch (type.kind) {
      case "Constant":
        return textOf(type) === "None" ? "None" : undefined;
      case "BinOp":
        return this.optional([type.left, type.right], depth);
      case "Subscript":
        return this.generic(type, resolver, depth);
      case "Call":
        return this.made(type, resolver, depth);
      case "Name":
      case "Attribute":
        return this.named(type, resolver, depth);
      default:
        return undefined;
    }
  }

  /** Dagster takes no other union. */
  private optional(members: readonly Expression[], depth: number): string | undefined {
    const [only, ...others] = members.filter((member) => textOf(member) !== "None");
    const code = others.length === 0 ? this.code(only, depth + 1) : undefined;
    return code && code !== "None" ? `${code} | None` : undefined;
  }

  private generic(type: Expression & { kind: "Subscript" }, resolver: Resolver, depth: number): string | undefined {
    const target = resolver.resolve(type.value)?.target;
    const name = target?.kind === "library" ? (target.path.at(-1) ?? "") : "";
    const items = type.slice.kind === "Tuple" ? type.slice.elts : [type.slice];
    if (name === "Optional" || name === "Union") return this.optional(items, depth);
    if (name === "Annotated" || (isDagster(target) && /^(Output|MaterializeResult)$/.test(name)))
      return this.code(items[0], depth + 1);
    const container = SYNONYMS.get(name) ?? (name ? undefined : this.code(type.value, depth + 1));
    if (!container || !/^(list|dict|set|tuple)$/.test(container)) return undefined;
    const codes = items.map((item) => this.code(item, depth + 1));
    if (codes.every((code) => code === undefined) || items.some((item) => textOf(item) === "...")) return container;
    return `${container}[${codes.map((code) => code ?? "object").join(", ")}]`;
  }

  private made(call: Call, resolver: Resolver, depth: number): string | undefined {
    const { draft, report } = this.setting;
    const target = resolver.resolve(call.func)?.target;
    if (isDagster(target) && target.path.at(-1) === "PythonObjectDagsterType")
      return this.code(call.args[0] ?? call.keywords.find(({ arg }) => arg === "python_type")?.value, depth + 1);
    if (isDagster(target) || (target?.kind === "member" && draft.sources.mentions(MAKES_TYPE)))
      report.block(call, "the check of a custom Dagster type is not translated");
    return undefined;
  }

  private named(type: Expression, resolver: Resolver, depth: number): string | undefined {
    const { target, length } = resolver.resolve(type) ?? {};
    if (!target || target.kind === "module" || length !== chainOf(type).length) return undefined;
    if (target.kind === "library") {
      const isVocabulary = isDagster(target) || /^typing(_extensions)?$/.test(target.path[0] ?? "");
      return isVocabulary ? SYNONYMS.get(target.path.at(-1) ?? "") : libraryClass(type, resolver, target.path);
    }
    const binder = target.module.binders.get(target.name)?.at(-1);
    if (!binder) return BUILT_IN.test(target.name) ? target.name : undefined;
    if (binder.kind === "Assign" || binder.kind === "AnnAssign") return this.code(binder.value, depth + 1);
    if (binder.kind !== "ClassDef") return undefined;
    this.namesOwnClass = true;
    return this.setting.draft.definition(binder);
  }
}

/** Imports what the user's code did, since a dotted name may lead through attributes that are no modules. */
function libraryClass(type: Expression, resolver: Resolver, path: readonly string[]): string {
  const [root, ...attributes] = chainOf(type);
  const alias = root?.kind === "Name" ? resolver.importOf(root)?.alias : undefined;
  const isDotted = alias !== undefined && !alias.asname && alias.name.includes(".");
  const length = isDotted ? path.length : Math.max(path.length - attributes.length, 1);
  const [head, rest] = [path.slice(0, length), path.slice(length)];
  const first = length === 1 ? imported(head.join()) : imported(head.slice(0, -1).join("."), head.at(-1));
  return [first, ...rest].join(".");
}
