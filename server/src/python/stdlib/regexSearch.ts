/** Runs a translated regular expression, as Python would and within a time limit. */
import { createContext, Script } from "node:vm";
import { LimitExceeded } from "../errors";
import { once } from "../library";
import type { Runtime } from "../runtime";
import { FLAGS, type Translation } from "./regexSyntax";

const SAFE_STEPS = 1e7;
const TIME_LIMIT = 1000;

/** Only a `vm` script can be interrupted in the middle of a match. It runs this module's closure, not user code. */
const stopwatch = once(() => ({ script: new Script("work()"), context: createContext({}) }));

function withinLimit<T>({ degree }: Translation, text: string, work: () => T): T {
  if (Math.max(text.length, 16) ** degree < SAFE_STEPS) return work();
  const { script, context } = stopwatch();
  try {
    return script.runInContext(Object.assign(context, { work }), { timeout: TIME_LIMIT });
  } catch (error) {
    const isOutOfTime = Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || error instanceof RangeError;
    throw isOutOfTime ? new LimitExceeded(`a regular expression ran for more than ${TIME_LIMIT} ms`) : error;
  }
}

function compile({ source, flags }: Translation, mode: "g" | "y", suffix = ""): RegExp {
  return new RegExp(`(?:${source})${suffix}`, `du${mode}${flags & FLAGS.IGNORECASE ? "i" : ""}`);
}

export function findFirst(
  pattern: Translation,
  text: string,
  anchor: "search" | "match" | "fullmatch",
): RegExpExecArray | null {
  const regex = compile(pattern, anchor === "search" ? "g" : "y", anchor === "fullmatch" ? "$" : "");
  return withinLimit(pattern, text, () => regex.exec(text));
}

/** At most `limit` matches, or all if it is zero. */
export function findAll(runtime: Runtime, pattern: Translation, text: string, limit = 0): RegExpExecArray[] {
  const regex = compile(pattern, "g");
  const prefersEmpty = /\||[*+?}]\?/.test(pattern.source);
  const matches = withinLimit(prefersEmpty ? { ...pattern, degree: pattern.degree + 2 } : pattern, text, () => {
    const found: RegExpExecArray[] = [];
    for (let match = regex.exec(text); match && (limit === 0 || found.length < limit); match = regex.exec(text)) {
      found.push(match);
      if (match[0] !== "") continue;
      const longer = prefersEmpty ? nonEmptyMatchAt(pattern, text, match.index) : null;
      if (longer) found.push(longer);
      regex.lastIndex += longer?.[0].length ?? ((text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1);
    }
    return limit === 0 ? found : found.slice(0, Math.max(limit, 0));
  });
  runtime.spend(matches.length);
  return matches;
}

/** After an empty match Python tries the same place again, where JavaScript moves on. */
function nonEmptyMatchAt(pattern: Translation, text: string, index: number): RegExpExecArray | null {
  const regex = compile(pattern, "y", `(?<!^[^]{${[...text.slice(0, index)].length}})`);
  regex.lastIndex = index;
  return regex.exec(text);
}
