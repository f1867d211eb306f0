/** One planned DAG as a function that creates its tasks and orders them. */
import type { Computation, Key } from "../../dagster/model";
import type { AirflowAsset, PlannedDag, PlannedTask } from "../../plan/types";
import type { Span } from "../../python/syntax/span";
import { imported, storage, support } from "../code/symbols";
import { indent, type Keywords, pyCall, pyListOrNothing, pyString } from "../python/literals";
import { dagArguments, dagBody, triggerTask } from "../triggers/index";
import type { DagFile } from "../triggers/types";
import { ResourceScope, runConfigsOf } from "./bindings";
import type { Draft } from "./draft";
import { mayUse, requireCode } from "./inputs";
import { labelArguments } from "./labels";
import {
  isGated,
  isOptional,
  nodesOfComputation,
  nodesOfJob,
  type OutputOf,
  type StepNode,
  upstreamOf,
  type Work,
} from "./nodes";
import { Params } from "./params";
import { standaloneAsset } from "./standalone";
import { stepFunction } from "./step";
import { inlineVariables, type Vertex, wire } from "./wiring";

/** The steps of one computation or op job. */
interface Steps {
  readonly nodes: readonly StepNode[];
  readonly work?: Work;
}

interface StepExpansion {
  readonly task: PlannedTask;
  readonly main: Steps;
  readonly fused: readonly Steps[];
}

type Expansion = StepExpansion | { readonly task: PlannedTask; readonly call: string };

export function assemble(dag: PlannedDag, draft: Draft, file: DagFile): void {
  new Assembler(dag, draft, file).assemble();
}

class Assembler {
  private readonly expansions: readonly Expansion[];
  private readonly tasks: ReadonlyMap<string, PlannedTask>;
  private readonly params: Params;
  private readonly producers = new Map<Key, OutputOf>();
  private readonly vertices: Vertex[] = [];
  private readonly inner: Vertex[] = [];

  constructor(
    private readonly dag: PlannedDag,
    private readonly draft: Draft,
    private readonly file: DagFile,
  ) {
    this.tasks = new Map(dag.tasks.map((task) => [task.id, task]));
    this.expansions = dag.tasks.map((task) => this.expand(task));
    const mains = this.expansions.flatMap((each) => ("main" in each ? each.main.nodes : []));
    const fused = this.expansions.flatMap((each) => ("main" in each ? each.fused.flatMap(({ nodes }) => nodes) : []));
    for (const node of mains) for (const [output, { key }] of node.assets) this.producers.set(key, { node, output });
    this.params = new Params([...fused, ...mains], runConfigsOf(dag).length > 0);
  }

  assemble(): void {
    const { dag, draft, file } = this;
    const keywords = { ...dagArguments(dag, file), ...labelArguments(dag), params: this.params.ofDag };
    const [only] = this.expansions;
    const isOneTask = only && "main" in only && only.main.nodes.length === 1 && !only.main.nodes.some(isGated);
    const standalone = isOneTask && standaloneAsset(dag, keywords, file);
    if (standalone) return void only.main.nodes.map((node) => this.define(node, only, standalone));
    const ends = new Map<string, readonly Vertex[]>();
    for (const expansion of this.expansions) {
      const after = withoutImplied(expansion.task.after, this.tasks).flatMap((id) => ends.get(id) ?? []);
      const { id } = expansion.task;
      ends.set(id, "call" in expansion ? [this.add(id, expansion.call, after)] : this.addSteps(expansion, after));
    }
    const body = inlineVariables(dagBody(dag, file, wire(this.vertices)).join("\n"), [...this.vertices, ...this.inner]);
    const name = draft.name(dag.id, `${dag.id}_dag`);
    const decorator = pyCall(imported("airflow.sdk", "dag"), [], { dag_id: pyString(dag.id), ...keywords });
    draft.dagFunctions.push(`@${decorator}\ndef ${name}():\n${indent(body || "pass")}\n${name}()`);
  }

  private expand(task: PlannedTask): Expansion {
    const { work, id } = task;
    const call = triggerTask(task, this.dag, this.file);
    if (call !== undefined) return { task, call };
    if (work.kind === "op-job") {
      const { job } = work;
      const others = new Set(this.dag.tasks.filter((each) => each !== task).map((each) => each.id));
      const nodes =
        job.graph && !job.doubt
          ? nodesOfJob(job, job.graph, (wanted) => (others.has(wanted) ? `${wanted}-op` : wanted))
          : undefined;
      if (nodes) return { task, main: { nodes }, fused: [] };
      return this.refuse(
        task,
        job.doubt?.span ?? job.origin.name,
        `the job's graph is unknown: ${job.doubt?.reason ?? "it has none"}`,
      );
    }
    if (work.kind === "unfinished") return this.refuse(task, work.span, work.reason);
    if (work.kind !== "computation") throw new Error(`Nothing writes the task ${id}.`);
    const fused = work.fused.map((computation) => this.stepsOf(this.fusedWork(computation)));
    const main = this.stepsOf({ id, ...work });
    const refusal = [...fused, main].find((steps) => typeof steps === "string");
    if (typeof main === "string" || refusal) return this.refuse(task, work.computation.origin.name, refusal ?? "");
    const inside = fused.filter((steps) => typeof steps !== "string");
    if (inside.some(({ nodes }) => nodes.length > 1) || (inside.length > 0 && main.nodes.length > 1)) {
      return this.refuse(task, work.computation.origin.name, "a graph of several ops cannot be fused into one task");
    }
    return { task, main, fused: inside };
  }

  private fusedWork(computation: Computation): Work {
    const assets = [...computation.outputs.values()].flatMap((key) => this.dag.location.assets.get(key) ?? []);
    return {
      id: computation.name,
      computation,
      assets,
      checks: this.dag.location.checks.filter((check) => check.computation === computation),
    };
  }

  /** Or else why there are none. */
  private stepsOf(work: Work): Steps | string {
    const { body } = work.computation;
    if (body.kind === "opaque") return `${body.integration} is not translated`;
    if (work.assets.some(({ opaque }) => opaque)) return "the keys of its assets cannot be read from source";
    const nodes = nodesOfComputation(work, body, this.dag.job);
    const isDoubled = this.dag.keys.kind === "mapped" && nodes.some(({ mappedOver }) => mappedOver);
    if (isDoubled) return "Airflow cannot map over a dynamic output inside tasks that are mapped over partitions";
    return nodes.length > 0 ? { nodes, work } : "its graph cannot be read from source";
  }

  /** A task that keeps its place and its assets, and fails. */
  private refuse(task: PlannedTask, span: Span, reason: string): Expansion {
    const report = this.draft.report(this.dag, task.id);
    report.block(span, reason);
    const keywords = {
      task_id: pyString(task.id),
      inlets: this.assetList(task.inlets),
      outlets: this.assetList(task.outlets),
    };
    const decorators = (): string[] => [pyCall(imported("airflow.sdk", "task"), [], keywords)];
    const plan = {
      wantedName: task.id,
      source: undefined,
      parameters: [],
      values: new Map(),
      lead: [],
      report,
      decorators,
    };
    return { task, call: `${this.draft.define(plan).name}()` };
  }

  private assetList(assets: readonly AirflowAsset[], aliases: readonly string[] = []): string | undefined {
    return pyListOrNothing([...assets.map((asset) => this.file.asset(asset)), ...aliases]);
  }

  private add(id: string, call: string, after: Iterable<Vertex>, into = this.vertices): Vertex {
    const vertex = { variable: this.draft.name(`${id}_task`), call, after: new Set(after) };
    into.push(vertex);
    return vertex;
  }

  /** Gives the vertices that later tasks must follow. */
  private addSteps(expansion: StepExpansion, after: readonly Vertex[]): Vertex[] {
    const { nodes, work } = expansion.main;
    const outer = new Map<StepNode, Vertex>();
    const inner = new Map<StepNode, Vertex>();
    const stages = new Map<StepNode, number>();
    const groups = new Map<string, { vertex: Vertex & { definition?: string }; name: string; members: Vertex[] }>();
    for (const node of nodes) {
      const reads = upstreamOf(node);
      // A collecting task also follows the dynamic output itself, so that it runs when that is empty.
      const upstream = reads.flatMap((read) => [
        read.node,
        ...(read.collects ? [read.node.mappedOver?.node ?? []].flat() : []),
      ]);
      const stage = Math.max(
        0,
        ...reads.map((read) => (stages.get(read.node) ?? 0) + Number(!read.node.mappedOver !== !node.mappedOver)),
      );
      stages.set(node, stage);
      const follows = upstream.length > 0 ? upstream.flatMap((each) => outer.get(each) ?? []) : after;
      const call = `${this.define(node, expansion)}()`;
      if (!node.mappedOver) {
        const vertex = this.add(node.id, call, follows);
        outer.set(node, isGated(node) ? this.addGate(node, vertex) : vertex);
        continue;
      }
      const key = `${node.mappedOver.node.id} ${node.mappedOver.output} ${stage}`;
      const group = groups.get(key) ?? this.addGroup(node, node.mappedOver, outer);
      groups.set(key, group);
      for (const vertex of follows)
        if (vertex !== group.vertex && vertex !== outer.get(node.mappedOver.node)) group.vertex.after.add(vertex);
      const siblings = upstream
        .filter((each) => outer.get(each) === group.vertex)
        .flatMap((each) => inner.get(each) ?? []);
      inner.set(node, this.add(node.id, call, siblings, group.members));
      outer.set(node, group.vertex);
    }
    for (const { vertex, name, members } of groups.values()) {
      const decorator = pyCall(imported("airflow.sdk", "task_group"), [], { prefix_group_id: "False" });
      vertex.definition = `@${decorator}\ndef ${name}(mapping_key):\n${indent(wire(members).statements.join("\n"))}`;
      this.inner.push(...members);
    }
    const read = new Set(nodes.flatMap((node) => upstreamOf(node).map((each) => each.node)));
    const ends = nodes.filter((node) => (work ? node.assets.size + node.checks.size > 0 : !read.has(node)));
    return [...new Set(ends.flatMap((node) => outer.get(node) ?? []))];
  }

  private addGate({ id }: StepNode, step: Vertex): Vertex {
    const gate = pyCall(`${support("steps", "blocking_checks")}.override`, [], { task_id: pyString(`${id}-checks`) });
    return this.add(`${id}_checks`, pyCall(gate, [pyString(id)]), [step]);
  }

  private addGroup(
    first: StepNode,
    over: OutputOf,
    outer: ReadonlyMap<StepNode, Vertex>,
  ): { vertex: Vertex; name: string; members: Vertex[] } {
    const list = pyCall(`${storage("mapping_keys")}.override`, [], { task_id: pyString(`${first.id}-keys`) });
    const source = outer.get(over.node);
    const keys = this.add(
      `${first.id}_keys`,
      pyCall(list, [over.node.id, over.output].map(pyString)),
      source ? [source] : [],
    );
    const name = this.draft.name(`each_${first.id}`);
    return {
      vertex: this.add(`each_${first.id}`, `${name}.expand(mapping_key=${keys.variable})`, [keys]),
      name,
      members: [],
    };
  }

  /** Gives the name of the step's function. */
  private define(node: StepNode, { task, main, fused }: StepExpansion, outermost?: string): string {
    const report = this.draft.report(this.dag, main.work ? task.id : node.id);
    const define = (each: StepNode, { work }: Steps, earlier: string[], keywords?: Keywords): string => {
      const resources = new ResourceScope(this.dag, work?.computation.resources);
      const { draft, file, dag } = this;
      const setting = {
        draft,
        file,
        dag,
        node: each,
        assets: work?.assets ?? [],
        resources,
        uses: new Set<string>(),
        report,
      };
      const above = keywords && outermost;
      return stepFunction(setting, {
        task: keywords,
        above,
        fused: earlier,
        lead: this.requirements(each, work),
        params: this.params.of(each),
      }).name;
    };
    const first = fused.flatMap((steps) => steps.nodes.map((each) => define(each, steps, [])));
    const names = new Set(
      Array.from(node.assets.values(), ({ key }) => this.file.analysis.plan.airflowAsset(key).name),
    );
    const outlets = task.outlets.filter(({ name }) => main.nodes.length === 1 || names.has(name));
    const readsAssets = upstreamOf(node).length === 0 || [...node.inputs.values()].some(({ kind }) => kind === "asset");
    // Which assets an op reports on is known only as it runs.
    const reports = mayUse({ draft: this.draft, node }, /\bAssetMaterialization\b/)
      ? [pyCall(imported("airflow.sdk", "AssetAlias"), [pyString(`${this.dag.id}/${node.id}`)])]
      : [];
    const lineage = {
      inlets: this.assetList(readsAssets ? task.inlets : []),
      outlets: this.assetList(outlets, reports),
    };
    return define(node, main, first, outermost ? { ...lineage, outlets: undefined } : lineage);
  }

  /** Dagster skips what depends on an asset that an earlier step of the run chose not to update. */
  private requirements(node: StepNode, work: Work | undefined): string[] {
    if (!work || upstreamOf(node).length > 0) return [];
    const keys = new Set([
      ...work.assets.flatMap(({ deps }) => deps.map(({ key }) => key)),
      ...work.checks.map(({ asset }) => asset),
    ]);
    const own = new Set(work.assets.map(({ key }) => key));
    const outputs = [...keys].flatMap((key) => (own.has(key) ? [] : (this.producers.get(key) ?? [])));
    return outputs.filter(isOptional).map((output) => requireCode([output]));
  }
}

/** Leaves out a task that another of them follows anyway, as a check follows its asset. */
function withoutImplied(ids: readonly string[], tasks: ReadonlyMap<string, PlannedTask>): string[] {
  const implied = new Set(ids.flatMap((id) => tasks.get(id)?.after.slice(0, 1) ?? []));
  return ids.filter((id) => !implied.has(id));
}
