/** Dagster's enums. */
import { pyError } from "../../python/errors";
import type { Members } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import type { ClassValue, Value } from "../../python/values";
import type { Args } from "./args";
import { as, dagsterClass, DagsterObject } from "./objects";

const ENUMS: Readonly<Record<string, string>> = {
  DefaultScheduleStatus: "RUNNING STOPPED",
  DefaultSensorStatus: "RUNNING STOPPED",
  AssetCheckSeverity: "WARN ERROR",
  Backoff: "LINEAR EXPONENTIAL",
  Jitter: "FULL PLUS_MINUS",
  ScheduleType: "HOURLY DAILY WEEKLY MONTHLY",
  DagsterRunStatus: "QUEUED NOT_STARTED MANAGED STARTING STARTED SUCCESS FAILURE CANCELING CANCELED",
};

class EnumMember extends DagsterObject {
  constructor(
    readonly cls: ClassValue,
    readonly name: string,
  ) {
    super();
  }

  override hashKey(): string {
    return `${this.cls.qualifiedName}.${this.name}`;
  }
}

function enumClass(name: string, members: string): ClassValue {
  const member = (text: string, error: string): Value => {
    const found = cls.attributes.get(text);
    if (!(found instanceof EnumMember)) throw pyError(error, `'${text}' is not a valid ${name}`);
    return found;
  };
  const cls: ClassValue = dagsterClass(name, EnumMember, {
    construct: (call) => as(EnumMember, call.arg(0)) ?? member(call.text(0), "ValueError"),
    properties: { name: (self) => self.name, value: (self) => self.name },
    methods: {
      __str__: (self) => `${name}.${self.name}`,
      __repr__: (self) => `<${name}.${self.name}: '${self.name}'>`,
    },
    classMethods: { __class_getitem__: (_, call) => member(call.text(0), "KeyError") },
  });
  for (const each of members.split(" ")) cls.attributes.set(each, new EnumMember(cls, each));
  return cls;
}

/** The name of the member that an argument is. */
export function memberOf(args: Args, name: string, what: string): string | undefined {
  const value = args.get(name);
  const member = as(EnumMember, value);
  if (!member && value !== undefined) args.gap(what, args.argument(name));
  return member?.name;
}

export function statusValue(runtime: Runtime, name: string, running: boolean): Value {
  return runtime.getAttribute(runtime.importMember("dagster", name), running ? "RUNNING" : "STOPPED");
}

export function enumsApi(): Members {
  return Object.fromEntries(Object.entries(ENUMS).map(([name, members]) => [name, enumClass(name, members)]));
}
