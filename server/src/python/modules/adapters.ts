/** pydantic's ways to validate data against a type that is not a model. */
import { Call } from "../call";
import { PyDict } from "../containers";
import { type Members, nativeClass } from "../library";
import { parseJson } from "../stdlib/json";
import { documentText } from "../stdlib/support";
import { type ClassValue, Instance, type Value } from "../values";
import { convert } from "./coercion";
import { baseModel, initializeModel } from "./pydantic";

export function jsonArgument(call: Call, name: string): Value {
  return parseJson(call.runtime, documentText(call.runtime, call.arg(0, name)));
}

const ROOT_TYPE = "__pydantic_root_type__";

/** `RootModel[T]`, or a subclass that declares a field called `root`. */
function rootModel(): ClassValue {
  const cls: ClassValue = nativeClass("pydantic.RootModel", Instance, {
    bases: [baseModel()],
    methods: {
      __init__(self, call) {
        const root = call.optional(0, "root") ?? new PyDict(call.kwargs);
        self.attributes.set("root", convert(call.runtime, root, self.cls.lookup(ROOT_TYPE) ?? null));
        return initializeModel(self, new Call(call.runtime, call.span, [], new Map([["root", root]])));
      },
    },
    classMethods: {
      __class_getitem__: (_, call) =>
        nativeClass("pydantic.RootModel", Instance, { bases: [cls], statics: { [ROOT_TYPE]: call.arg(0) } }),
    },
  });
  return cls;
}

export function adapters(): Members {
  const validate = (self: Instance, call: Call, data: Value): Value =>
    convert(call.runtime, data, self.call?.arg(0, "type") ?? null);
  return {
    RootModel: rootModel(),
    TypeAdapter: nativeClass("pydantic.TypeAdapter", Instance, {
      methods: {
        __init__: () => null,
        validate_python: (self, call) => validate(self, call, call.arg(0, "object")),
        validate_json: (self, call) => validate(self, call, jsonArgument(call, "data")),
      },
    }),
    parse_obj_as: (call) => convert(call.runtime, call.arg(1, "obj"), call.arg(0, "type_")),
  };
}
