/** python-decouple, which reads settings from the environment. Its `.env` and `settings.ini` files are never read. */
import { typeClass } from "../builtins/types";
import type { Call } from "../call";
import { PyList } from "../containers";
import { pyError } from "../errors";
import type { Members } from "../library";
import { allowOnly, known, textOr, unmodelled } from "../stdlib/support";
import { NativeFunction, type Value } from "../values";
import { booleanOf } from "./coercion";
import { noteDefault, unsetVariable } from "./environ";

function config(call: Call): Value {
  const { runtime } = call;
  const name = call.text(0, "option");
  const [fallback, cast] = [call.optional(1, "default"), call.optional(2, "cast")];
  noteDefault(runtime, name, fallback);
  const value = runtime.variable(name) ?? fallback;
  if (value === undefined) return unsetVariable(runtime, name);
  if (cast === undefined) return value;
  if (cast !== typeClass("bool")) return runtime.call(cast, [value]);
  const text = known(runtime.str(value));
  const truth = text === "" ? false : booleanOf(text);
  if (truth === undefined) throw pyError("ValueError", `Invalid truth value: ${text}`);
  return truth;
}

function commaSeparated(options: Call): Value {
  allowOnly(options, 2, "cast", "delimiter");
  const [cast, delimiter] = [options.optional(0, "cast") ?? typeClass("str"), textOr(options, 1, "delimiter", ",")];
  return new NativeFunction("decouple.Csv", (call) => {
    const text = textOr(call, 0, "value", "");
    if (/["'\\#]/.test(text) || delimiter.length !== 1) unmodelled(call.runtime, "splitting this setting");
    const items = text.split(delimiter).filter((item) => item !== "");
    return new PyList(items.map((item) => call.runtime.call(cast, [item.trim()])));
  });
}

export function decouple(): Members {
  return { config, Csv: commaSeparated, AutoConfig: () => new NativeFunction("decouple.config", config) };
}
