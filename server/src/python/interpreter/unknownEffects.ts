/** What a call that is not modelled may do to its arguments. Most only read them, so the few that do not are named. */
import type { Call } from "../call";
import { PyDict, PyList } from "../containers";
import type { Unknown } from "../values";

const CHANGES_LIST = /(^|\.)(shuffle|heap(ify|push|pop|pushpop|replace)|insort(_left|_right)?)$/;
const CHANGES_DICT = /^(mergedeep\.merge|deepmerge\.[\w.]*merge|dpath\.(util\.)?(merge|set|new|delete))$/;

export function doubtChangedArgument({ symbol, attribute }: Unknown, { args: [target], runtime }: Call): void {
  if (!(target instanceof PyList || target instanceof PyDict)) return;
  const name = symbol ?? attribute?.name ?? "";
  if (!(target instanceof PyList ? CHANGES_LIST : CHANGES_DICT).test(name)) return;
  const doubt = runtime.unknown(`${name}() changes it in a way that is not known`);
  target.willResize();
  target.doubting(doubt);
  if (target instanceof PyDict) for (const key of target.keys()) target.set(key, doubt);
}
