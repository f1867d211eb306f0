/** `logging` and `warnings`, which define nothing and so do nothing here. */
import { type Members, nativeClass } from "../library";
import { Instance } from "../values";

function doingNothing(names: string): Record<string, () => null> {
  return Object.fromEntries(names.split(" ").map((name) => [name, () => null]));
}

const MESSAGES = "debug info warning warn error exception critical log";

export function logging(): Members {
  const logger = nativeClass("logging.Logger", Instance, {
    methods: {
      ...doingNothing(`${MESSAGES} setLevel addHandler removeHandler addFilter`),
      __getattr__: (_, call) => call.runtime.unknown(`a logger's ${call.text(0)} is not modelled`),
    },
  });
  return {
    ...doingNothing(`${MESSAGES} basicConfig disable captureWarnings`),
    NOTSET: 0,
    DEBUG: 10,
    INFO: 20,
    WARNING: 30,
    WARN: 30,
    ERROR: 40,
    CRITICAL: 50,
    getLogger: (call) => {
      const made = new Instance(logger, call);
      made.attributes.set("name", call.optional(0, "name") || "root");
      return made;
    },
  };
}

export function warnings(): Members {
  const catcher = nativeClass("warnings.catch_warnings", Instance, {
    methods: doingNothing("__init__ __enter__ __exit__"),
  });
  return { ...doingNothing("warn filterwarnings simplefilter resetwarnings"), catch_warnings: catcher };
}
