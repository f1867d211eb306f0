/** What a comparison works out about the workspace's DAGs. It outlasts edits to Dagster code. */
import { Memo } from "../../airflow/memo";
import type { AirflowDag, AirflowProject, AirflowTask, WorkspaceAsset } from "../../airflow/model";
import { type Keying, keyingOf } from "../../airflow/tasks/outletKeys";
import { UnfinishedSearch } from "../../airflow/tasks/unfinished";
import { getOrCreate } from "../../collections";
import { Memory } from "../../pass";
import type { Program } from "../../python/program";
import type { Sides } from "./types";

class AirflowSide {
  readonly layout: number;
  private readonly memories = new Map<string | undefined, Memory>();
  private readonly keyings = new Memo<WorkspaceAsset, Keying>();
  private readonly unfinished = new Memo<AirflowDag | AirflowTask, string | undefined>();
  private latest?: { readonly revision: number; readonly search: UnfinishedSearch };

  constructor(private readonly program: Program) {
    this.layout = program.layout;
  }

  /** For comparisons with the plan that takes this alternative, or with the project's own. */
  memoryFor(alternative?: string): Memory {
    return getOrCreate(this.memories, alternative, () => new Memory());
  }

  keyingOf(asset: WorkspaceAsset): Keying {
    return this.keyings.get(asset, () => keyingOf(asset));
  }

  unfinishedInDag(dag: AirflowDag): string | undefined {
    return this.unfinished.get(dag, () => this.search().inDag(dag));
  }

  unfinishedInTask(task: AirflowTask): string | undefined {
    return this.unfinished.get(task, () => this.search().inTasks([task]));
  }

  private search(): UnfinishedSearch {
    const { revision } = this.program;
    if (this.latest?.revision !== revision) this.latest = { revision, search: new UnfinishedSearch(this.program) };
    return this.latest.search;
  }
}

const known = new WeakMap<AirflowProject, AirflowSide>();

/** A file that comes or goes may change where an import inside a task leads. */
export function airflowSideOf({ airflow, program }: Pick<Sides, "airflow" | "program">): AirflowSide {
  let side = known.get(airflow);
  if (!side || side.layout !== program.layout) known.set(airflow, (side = new AirflowSide(program)));
  return side;
}
