/** Op jobs and asset jobs. */
import { PyDict } from "../../python/containers";
import { type ClassSpec, type Members, once } from "../../python/library";
import type { ClassValue, Value } from "../../python/values";
import type { Job, Origin } from "../model";
import type { Selection } from "../selection/selection";
import type { Args } from "./args";
import { attachedCondition } from "./conditions";
import { defineGraph, graphDefinition } from "./graphs";
import { api, as, dagsterClass, decorator, Definition, type Draft, type Method, method } from "./objects";
import { nameFrom, NodeDefinition } from "./ops";
import { selectedOps } from "./opSelection";
import { jobPartitions, partitionsValue } from "./partitions";
import { attachedRetry, hooksIn } from "./policies";
import { resourcesIn } from "./resources";
import { AssetSelection, selectionOf } from "./selections";

export interface JobDraft extends Draft, Omit<Job, "assets" | "checks" | "doubt"> {
  /** Asset jobs only. */
  readonly selection?: Selection;
}

export class JobDefinition extends Definition<JobDraft> {
  get cls(): ClassValue {
    return this.draft.selection ? assetJobClass() : opJobClass();
  }
}

function jobDraft(args: Args, name: string, origin: Origin): JobDraft {
  const partitions = jobPartitions(args);
  const labels = args.labels();
  return {
    ...labels,
    tags: new Map([...labels.tags, ...args.tags("run_tags")]),
    name,
    partitions,
    partitionsGiven: args.get("partitions_def") !== undefined,
    config: args.get("config"),
    retry: attachedRetry(args, "op_retry_policy"),
    hooks: hooksIn(args, args.oneOf("hooks", "hook_defs")),
    resources: resourcesIn(args, "resource_defs"),
    origin,
    gaps: args.gaps,
  };
}

export function opJob(
  args: Args,
  { draft: { node, alias, hooks = [], gaps } }: NodeDefinition,
  origin: Origin,
): JobDefinition {
  const draft = jobDraft(args, nameFrom(args, alias ?? node.name), origin);
  const graph = node.kind === "graph" ? selectedOps(args, node) : undefined;
  return new JobDefinition({
    ...draft,
    graph,
    hooks: [...draft.hooks, ...hooks],
    gaps: [...new Set([...gaps, ...draft.gaps])],
  });
}

export function assetJob(args: Args, name: string, selection: Selection): JobDefinition {
  return new JobDefinition({ ...jobDraft(args, name, args.origin), selection });
}

function sharedSpec(): ClassSpec<JobDefinition> {
  const unchanged = (self: JobDefinition): Value => self;
  const argument = (name: string) => (self: JobDefinition) => self.passed(name) ?? null;
  const changing = (
    name: string,
    parameter: string,
    change: (draft: JobDraft, args: Args) => Partial<JobDraft>,
  ): Method<JobDefinition> =>
    method(`JobDefinition.${name}`, parameter, ({ draft }: JobDefinition, args) => {
      return new JobDefinition({ ...draft, ...change(draft, args), gaps: [...draft.gaps, ...args.gaps] });
    });
  return {
    properties: {
      name: ({ draft }) => draft.gaps.find((gap) => gap.what === "the name")?.why ?? draft.name,
      __name__: ({ draft }) => draft.name,
      partitions_def: ({ draft }) => partitionsValue(draft.partitions),
      tags: ({ draft }) => new PyDict(draft.tags),
      description: argument("description"),
      config: argument("config"),
    },
    methods: {
      with_hooks: changing("with_hooks", "hook_defs", ({ hooks }, args) => ({
        hooks: [...hooks, ...hooksIn(args, "hook_defs")],
      })),
      with_top_level_resources: changing("with_top_level_resources", "resource_defs", (_, args) => ({
        resources: resourcesIn(args, "resource_defs"),
      })),
      with_executor_def: unchanged,
      with_logger_defs: unchanged,
      with_metadata: unchanged,
      resolve: unchanged,
    },
  };
}

const assetJobClass = once((): ClassValue =>
  dagsterClass("UnresolvedAssetJobDefinition", JobDefinition, {
    ...sharedSpec(),
    properties: {
      ...sharedSpec().properties,
      selection: ({ draft }) => (draft.selection ? new AssetSelection(draft.selection) : null),
    },
  }),
);

const opJobClass = once((): ClassValue =>
  dagsterClass("JobDefinition", JobDefinition, {
    ...sharedSpec(),
    properties: {
      ...sharedSpec().properties,
      graph: method("JobDefinition.graph", "", ({ draft: { graph } }: JobDefinition, args) =>
        graph ? graphDefinition(args, graph, []) : null,
      ),
    },
    construct: api("JobDefinition", "", (args) => {
      const graph = as(NodeDefinition, args.get("graph_def"));
      return graph ? opJob(args, graph, args.origin) : args.gap("the steps", args.argument("graph_def"));
    }),
  }),
);

const DEFINE_ASSET_JOB =
  "name selection config description tags run_tags metadata partitions_def executor_def hooks op_retry_policy";

export function jobsApi(): Members {
  return {
    JobDefinition: opJobClass(),
    UnresolvedAssetJobDefinition: assetJobClass(),
    job: decorator("job", "fn", (args, fn) => {
      const graph = defineGraph(args, fn);
      return opJob(args, graph, graph.draft.origin);
    }),
    define_asset_job: api("define_asset_job", DEFINE_ASSET_JOB, (args) => {
      const isAll = args.get("selection") === undefined;
      const selection: Selection = isAll
        ? { op: "all", sources: false }
        : selectionOf(args, args.argument("selection"));
      return new JobDefinition({
        ...jobDraft(args, nameFrom(args, ""), args.origin),
        selection,
        condition: attachedCondition(args),
      });
    }),
  };
}
