/** Resources, IO managers, `Config` and `EnvVar`. */
import type { Call } from "../../python/call";
import { type ClassSpec, type Members, nativeClass, once } from "../../python/library";
import { baseModel } from "../../python/modules/pydantic";
import type { Span } from "../../python/syntax/span";
import {
  type ClassValue,
  type FunctionValue,
  GenericAlias,
  Instance,
  type Native,
  Unknown,
  type Value,
} from "../../python/values";
import type { Argument, Resource } from "../model";
import type { Args } from "./args";
import { functionIn } from "./functions";
import { api, as, dagsterClass, DagsterObject, decorator, markerClass, method } from "./objects";

/** What `@resource`, `@io_manager` and `@input_manager` make. */
class ResourceObject extends DagsterObject {
  constructor(
    readonly isIoManager: boolean,
    readonly fn: FunctionValue | undefined,
    /** The call that defined it. */
    readonly args: Args,
    readonly config?: Value,
  ) {
    super();
  }

  get cls(): ClassValue {
    return this.isIoManager ? ioManagerDefinitionClass() : resourceDefinitionClass();
  }

  override passed(name: string): Value | undefined {
    return name === "resource_fn" ? this.fn : this.args.get(name);
  }
}

export class EnvVarObject extends DagsterObject {
  constructor(
    readonly name: string | Unknown,
    readonly integer: boolean,
  ) {
    super();
  }

  get cls(): ClassValue {
    return envVarClass();
  }
}

export function resourceOf(key: string, { value, span }: Argument, argument?: Span): Resource {
  const definition = as(ResourceObject, value);
  const isIoManager = definition?.isIoManager ?? (key === "io_manager" || isIoManagerValue(value));
  return { key, isIoManager, value, fn: definition?.fn, config: definition?.config, span, argument };
}

/** The resources that a dict argument binds. */
export function resourcesIn(args: Args, name: string): Map<string, Resource> {
  const entries = [...args.dict(name, "the resources")];
  return new Map(
    entries.map(([key, entry]) => [key, { ...resourceOf(key, entry, args.span(name)), callers: args.origin.callers }]),
  );
}

function isIoManagerValue(value: Value): boolean {
  if (value instanceof Instance) {
    const { cls } = value;
    return (
      cls.inherits(ioManagerClass()) ||
      cls.inherits("dagster.ConfigurableIOManagerFactory") ||
      cls.unknownBases.some(isIoManagerValue)
    );
  }
  if (!(value instanceof Unknown)) return false;
  const source = value.origin?.callee ?? value.attribute?.of;
  return /io_?manager/i.test(value.symbol ?? "") || (source !== undefined && isIoManagerValue(source));
}

function definitionSpec(name: string, isIoManager: boolean): ClassSpec<ResourceObject> {
  return {
    construct: api(
      name,
      "resource_fn",
      (args) => new ResourceObject(isIoManager, functionIn(args.get("resource_fn")), args),
    ),
    methods: {
      configured: method(`${name}.configured`, "config_or_config_fn", (self, args) => {
        return new ResourceObject(self.isIoManager, self.fn, self.args, args.get("config_or_config_fn"));
      }),
      __call__: (_, call) => call.runtime.unknown("a resource is built at run time"),
    },
  };
}

/** The resource is the value given. */
const hardcoded: Native = (call) => call.arg(0, call.kwargs.has("value") ? "value" : "io_manager");

const resourceDefinitionClass = once((): ClassValue =>
  dagsterClass("ResourceDefinition", ResourceObject, {
    ...definitionSpec("ResourceDefinition", false),
    statics: { hardcoded_resource: hardcoded, none_resource: () => null },
  }),
);

const ioManagerDefinitionClass = once((): ClassValue =>
  dagsterClass("IOManagerDefinition", ResourceObject, {
    ...definitionSpec("IOManagerDefinition", true),
    bases: [resourceDefinitionClass()],
    statics: { hardcoded_io_manager: hardcoded },
  }),
);

const ioManagerClass = once(() => markerClass("IOManager"));

function variableValue({ name, integer }: EnvVarObject, call: Call): Value {
  const { runtime } = call;
  if (name instanceof Unknown) return name;
  const value = runtime.variable(name);
  if (value === undefined) return call.optional(0, "default") ?? null;
  return integer ? runtime.call(runtime.importMember("builtins", "int"), [value]) : value;
}

const envVarClass = once((): ClassValue => {
  const make = (integer: boolean): Native =>
    api("EnvVar", "name", (args) => new EnvVarObject(args.textOrUnknown("name") ?? "", integer));
  return dagsterClass("EnvVar", EnvVarObject, {
    construct: make(false),
    statics: { int: make(true) },
    properties: { env_var_name: (self) => self.name },
    methods: { get_value: variableValue },
  });
});

/** A type that only wraps another, as in `ResourceParam[Client]`. */
function genericClass(name: string): ClassValue {
  return nativeClass(`dagster.${name}`, Instance, {
    classMethods: { __class_getitem__: (cls, call) => new GenericAlias(cls, call.args) },
  });
}

function resourceDecorator(name: string, isIoManager: boolean): Native {
  return decorator(
    name,
    "fn config_schema description",
    (args, fn) => new ResourceObject(isIoManager, functionIn(fn), args),
  );
}

export function resourcesApi(): Members {
  const config = markerClass("Config", baseModel());
  const factory = nativeClass("dagster.ConfigurableResourceFactory", Instance, {
    bases: [config],
    classMethods: { configure_at_launch: (cls, call) => partialResource(cls, call), __class_getitem__: (cls) => cls },
  });
  const ioManagerFactory = markerClass("ConfigurableIOManagerFactory", factory);
  const inputManager = markerClass("InputManager");
  return {
    Config: config,
    PermissiveConfig: markerClass("PermissiveConfig", config),
    ConfigurableResourceFactory: factory,
    ConfigurableResource: markerClass("ConfigurableResource", factory),
    ConfigurableIOManagerFactory: ioManagerFactory,
    ConfigurableLegacyIOManagerAdapter: markerClass("ConfigurableLegacyIOManagerAdapter", ioManagerFactory),
    ConfigurableIOManager: markerClass("ConfigurableIOManager", ioManagerFactory, ioManagerClass()),
    IOManager: ioManagerClass(),
    InputManager: inputManager,
    TreatAsResourceParam: markerClass("TreatAsResourceParam"),
    ResourceDefinition: resourceDefinitionClass(),
    IOManagerDefinition: ioManagerDefinitionClass(),
    ResourceParam: genericClass("ResourceParam"),
    ResourceDependency: genericClass("ResourceDependency"),
    EnvVar: envVarClass(),
    resource: resourceDecorator("resource", false),
    io_manager: resourceDecorator("io_manager", true),
    input_manager: resourceDecorator("input_manager", true),
  };
}

/** The fields that it lacks come from the run's config, so none is required yet. */
function partialResource(cls: ClassValue, call: Call): Value {
  const resource = new Instance(cls, call);
  for (const [name, value] of call.kwargs) resource.attributes.set(name, value);
  return resource;
}
