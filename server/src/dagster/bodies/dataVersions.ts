import { bodyTextOf } from "../../python/syntax/body";
import type { Span, Text } from "../../python/syntax/span";
import { FunctionValue } from "../../python/values";
import type { Asset } from "../model";
import { opsIn } from "./ops";
import { argumentOf, scanOf } from "./scan";

const ARGUMENT = "data_version";
const mentioning = new WeakMap<Text, { text: string; mentions: boolean }>();

/** Asked of every asset after every edit, so most files are ruled out by a cached search. */
function mayUse(file: Text): boolean {
  let known = mentioning.get(file);
  if (known?.text !== file.text)
    mentioning.set(file, (known = { text: file.text, mentions: file.text.includes(ARGUMENT) }));
  return known.mentions;
}

/** Where an asset's function reports a data version. That of an observation is translated. */
export function dataVersionUse({ kind, computation }: Asset): Span | undefined {
  if (kind !== "materializable") return undefined;
  for (const { fn } of opsIn(computation?.body)) {
    if (!(fn instanceof FunctionValue) || fn.node.kind === "Lambda" || !mayUse(fn.node.unit.file)) continue;
    const calls = bodyTextOf(fn.node).includes(ARGUMENT) ? scanOf(fn.node).calls : [];
    const use = calls.map((call) => argumentOf(call, ARGUMENT)).find(Boolean);
    if (use) return use;
  }
  return undefined;
}
