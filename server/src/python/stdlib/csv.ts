/** Reading CSV in the default dialect, with any delimiter. */
import type { Call } from "../call";
import { PyDict, PyIterator } from "../containers";
import type { Members } from "../library";
import type { Value } from "../values";
import { allowOnly, flag, KEYWORD, knownItems, list, textOr, unmodelled } from "./support";

const OPTIONS = ["delimiter", "quotechar", "skipinitialspace"];

function rowsOf(call: Call): string[][] {
  const { runtime } = call;
  const [delimiter, quote] = [textOr(call, KEYWORD, "delimiter", ","), textOr(call, KEYWORD, "quotechar", '"')];
  const skipsSpace = flag(call, KEYWORD, "skipinitialspace");
  const rows: string[][] = [];
  let row: string[] = [];
  let field = "";
  let state: "start" | "plain" | "quoted" | "closed" = "start";
  for (const item of knownItems(runtime, call.arg(0, "f"))) {
    const line = runtime.text(item);
    for (const character of line) {
      if (state === "quoted") {
        if (character === quote) state = "closed";
        else field += character;
      } else if (character === quote && state !== "plain") {
        if (state === "closed") field += quote;
        state = "quoted";
      } else if (character === delimiter) {
        row.push(field);
        [field, state] = ["", "start"];
      } else if (!"\r\n".includes(character) && !(skipsSpace && state === "start" && character === " ")) {
        [field, state] = [field + character, "plain"];
      }
    }
    if (state === "quoted") continue;
    rows.push(row.length === 0 && /^[\r\n]*$/.test(line) ? [] : [...row, field]);
    [row, field, state] = [[], "", "start"];
  }
  return state === "quoted" ? unmodelled(runtime, "CSV with an open quote") : rows;
}

function dictReader(call: Call): Value {
  allowOnly(call, 2, "f", "fieldnames", "restval", ...OPTIONS);
  const rows = rowsOf(call);
  const given = call.optional(1, "fieldnames");
  const names: Value[] = given ? knownItems(call.runtime, given) : (rows.shift() ?? []);
  const record = (row: readonly string[]): Value => {
    const dict = new PyDict(names.map((name, index) => [name, row[index] ?? call.kwargs.get("restval") ?? null]));
    if (row.length > names.length) dict.set(null, list(row.slice(names.length)));
    return dict;
  };
  return PyIterator.over(rows.filter((row) => row.length > 0).map(record));
}

export function csv(): Members {
  return {
    reader(call) {
      allowOnly(call, 1, ...OPTIONS);
      return PyIterator.over(rowsOf(call).map(list));
    },
    DictReader: dictReader,
  };
}
