/** `sys.version_info`, of which only the range is known. */
import type { Call } from "../call";
import { PyTuple } from "../containers";
import { nativeClass } from "../library";
import type { CompareOperator } from "../syntax/ast";
import { Instance, type Value } from "../values";

/** Neither Airflow 3 nor a recent Dagster runs on an older Python 3. */
const OLDEST_MINOR = 9;

export function versionInfo(): Value {
  const comparison = (operator: CompareOperator) => (_self: Instance, call: Call) => {
    const { runtime } = call;
    const [oldest, newest] = [OLDEST_MINOR, Number.MAX_SAFE_INTEGER].map((minor) =>
      runtime.compare(operator, new PyTuple([3, minor, 0, "final", 0]), call.arg(0)),
    );
    return oldest === newest ? (oldest ?? null) : runtime.unknown("the version of Python is not known");
  };
  const cls = nativeClass("sys.version_info", Instance, {
    methods: { __lt__: comparison("<"), __le__: comparison("<="), __gt__: comparison(">"), __ge__: comparison(">=") },
    statics: { major: 3 },
  });
  return new Instance(cls, undefined);
}
