/** What the code for triggers sees of a DAG's file. */
import type { Origin, Parameter } from "../../dagster/model";
import type { Analysis } from "../../plan/analysis";
import type { AirflowAsset, PlannedDag } from "../../plan/types";
import type { Span } from "../../python/syntax/span";
import type { FunctionValue, Value } from "../../python/values";
import type { AssetsFile } from "../assetsFile";
import { imported, support } from "../code/symbols";
import { pyCall } from "../python/literals";
import type { DagFile, Dialect } from "../triggers/types";
import { ResourceScope, runConfigsOf, runConfigSupplier } from "./bindings";
import type { Draft } from "./draft";
import { resourceValues } from "./step";
import { valueCode } from "./values";

export class DraftDagFile implements DagFile {
  readonly imports = { from: imported };
  readonly analysis: Analysis;

  constructor(
    private readonly draft: Draft,
    private readonly dag: PlannedDag,
    private readonly assets: AssetsFile,
  ) {
    this.analysis = draft.sources.modules.analysis;
  }

  asset(asset: AirflowAsset): string {
    return this.assets.reference(asset);
  }

  constant(wantedName: string, expression: string): string {
    return this.draft.constant(wantedName, expression);
  }

  callable(fn: FunctionValue, parameters: readonly Parameter[], dialect: Dialect): string {
    const { draft, dag } = this;
    const { made, taskId } = this.ownerOf(fn);
    const report = draft.report(dag, taskId);
    if (parameters[0]?.role === "context") draft.sources.dialects.set(fn.node, dialect);
    const values = resourceValues(parameters);
    const source = draft.find(fn, made, report);
    const resources = new ResourceScope(dag).argument(
      draft,
      new Set(values.keys()),
      made?.origin.name ?? fn.node,
      report,
    );
    return draft.define({
      wantedName: made?.name ?? fn.name.replace(/\W/g, ""),
      source,
      parameters,
      values,
      passed: parameters.filter(({ name, role }) => role !== "context" && !values.has(name)).map(({ name }) => name),
      lead: [],
      report,
      decorators: () => [pyCall(support("steps", "using"), resources ? [resources] : [])],
    }).name;
  }

  value(value: Value): string | undefined {
    const config = runConfigsOf(this.dag).find((each) => each.value === value);
    if (!config) return valueCode(value, this.draft);
    const code = runConfigSupplier(this.draft, config, this.draft.report(this.dag));
    return code && `(${code})()`;
  }

  unfinished(span: Span, reason: string, taskId?: string): string {
    return this.draft.report(this.dag, taskId).block(span, reason);
  }

  /** The sensor, schedule or observation whose function this is. */
  private ownerOf(fn: FunctionValue): { made?: { origin: Origin; name: string }; taskId?: string } {
    for (const { id, work } of this.dag.tasks) {
      const owner =
        work.kind === "requests" ? work.trigger : work.kind === "computation" ? work.computation.body : undefined;
      if (owner && "fn" in owner && owner.fn === fn) return { made: decorated(owner), taskId: id };
    }
    const sensor = this.dag.callbacks.find((each) => each.fn === fn);
    return { made: sensor && decorated(sensor) };
  }
}

/** A function that was handed to a class, such as `SensorDefinition`, is no factory's product. */
function decorated<T extends { readonly origin: Origin }>(owner: T): T | undefined {
  return /^[a-z]/.test(owner.origin.api) ? owner : undefined;
}
