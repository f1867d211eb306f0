/** Rewrites calls, keeping only those arguments of Dagster's that still mean something. */
import type { Call, Node } from "../../python/syntax/ast";
import { locate, outerSpan, textOf } from "../../python/syntax/span";
import { support } from "../code/symbols";
import { pyCall, pyString } from "../python/literals";
import type { Place, Rewriter } from "./rewriter";
import { namingFunction, type Role, roleOf, runsInTask } from "./roles";
import { importsByText, readsFromWorkingFolder } from "./textReferences";
import { lookUp, reasonFor, type Word } from "./vocabulary";

/** The arguments of a decorator that its naming function needs. */
const NAMING_ARGUMENTS = ["name", "key", "key_prefix", "asset", "config_schema"];

export function visitCall(rewriter: Rewriter, call: Call, place: Place): void {
  const { resolver, surroundings } = rewriter;
  if (rewriter.respellContext(call)) return;
  if (importsByText(call, resolver))
    return rewriter.unfinished(call, "a module that is imported by its name as text is not brought along", place);
  // It is left as it is: it works once the file is there.
  const unmet = readsFromWorkingFolder(call, resolver);
  if (unmet) rewriter.issues.push(unmet);
  const argumentPlace = place === "annotation" ? "elsewhere" : place;
  const path = resolver.dagsterPath(call.func);
  const role = path && roleOf(path);
  const found = path && lookUp(path);
  if (runsInTask(role)) return visitNaming(rewriter, call, role);
  const [only, ...others] = found?.word.unwraps ? [...call.args, ...call.keywords.map(({ value }) => value)] : [];
  if (only && others.length === 0) {
    rewriter.keepOnly(call, only);
    return rewriter.visit(only, argumentPlace);
  }
  const refused = call.keywords.find(({ arg }) => found?.word.accepts?.includes(arg ?? "") === false);
  if (path && refused) return rewriter.unfinished(call, `${reasonFor(path)} with ${refused.arg ?? "**"}`, place);
  if (path && !found && place !== "step") {
    return surroundings.factoryCalls.has(call) || call.keywords.some((each) => keepsResources(rewriter, each))
      ? visitBundle(rewriter, call)
      : rewriter.unfinished(call, reasonFor(path), place);
  }
  if (call.func.kind === "Name") rewriter.visitChain(call.func, place, true);
  else rewriter.visit(call.func, place);
  visitArguments(rewriter, call, found?.attributes === 0 ? found.word : {}, argumentPlace);
}

/** A call such as `Definitions(...)`, of whose arguments only those that run factories still matter. */
function visitBundle(rewriter: Rewriter, call: Call): void {
  const { resolver, surroundings, edits } = rewriter;
  const needed = [...call.args, ...call.keywords].filter(
    (argument) => surroundings.factoryCalls.has(argument) || keepsResources(rewriter, argument),
  );
  rewriter.visitAll(needed, "elsewhere");
  const kept = needed.map((argument) => edits.render(locate(argument)));
  const bound = call.keywords.find((keyword) => surroundings.boundResources.has(keyword));
  const place = bound && pyString(resolver.modules.placeOf(bound.value));
  edits.replace(call, pyCall(support("standins", "Bundle"), kept, { place }));
}

/** One `Definitions` may hand its resources on to the one that binds them. */
function keepsResources({ resolver, surroundings }: Rewriter, argument: Node): boolean {
  if (argument.kind !== "Keyword" || argument.arg !== "resources" || resolver.top.kind === "Assign") return false;
  return [...surroundings.boundResources].some((bound) => textOf(bound).includes(".resources"));
}

function visitNaming(rewriter: Rewriter, call: Call, role: Role): void {
  rewriter.edits.replace(call.func, namingFunction(role));
  const keeps = [...NAMING_ARGUMENTS, ...(rewriter.surroundings.metadataCalls.has(call) ? ["metadata"] : [])];
  visitArguments(rewriter, call, { keeps }, "elsewhere", role !== "trigger");
}

function visitArguments(rewriter: Rewriter, call: Call, word: Partial<Word>, place: Place, keepsArgs = true): void {
  const { edits } = rewriter;
  const { keeps, renames } = word;
  // Dynamic partitions are in a Variable now, so they need no store.
  const keywords = call.keywords.filter(
    ({ arg }) => arg === null || (keeps?.includes(arg) ?? arg !== "dynamic_partitions_store"),
  );
  const args = keepsArgs ? call.args.slice(0, keeps && 1) : [];
  rewriter.visitAll([...args, ...keywords], place);
  for (const { arg, argSpan } of keywords) {
    if (arg && argSpan && renames && Object.hasOwn(renames, arg)) edits.replace(argSpan, renames[arg] ?? arg);
  }
  if (args.length === call.args.length && keywords.length === call.keywords.length) return;
  const kept = [...args.map(outerSpan), ...keywords].map((span) => edits.render(locate(span)));
  edits.replace({ start: locate(outerSpan(call.func)).end, end: locate(call).end }, `(${kept.join(", ")})`);
}
