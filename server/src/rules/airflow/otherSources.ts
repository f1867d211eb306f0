import { isMarkedExternal } from "../../airflow/comments";
import { labelOf } from "../../airflow/conditions";
import type { AssetUse, WorkspaceAsset } from "../../airflow/model";
import { HiddenProducers } from "../../airflow/tasks/hiddenProducers";
import { normaliseUri } from "../../airflow/uri";
import { getOrCreate } from "../../collections";
import type { Analysis } from "../../plan/analysis";
import { namedAsset } from "../../plan/compare/helpers";

function isDeclaredExternal({ declarations, places }: WorkspaceAsset): boolean {
  const isMarked = places.some(({ role, span }) => role === "declares" && isMarkedExternal(span));
  return isMarked || declarations.some(({ watched }) => watched);
}

/** What may update an asset besides the tasks that were seen to: a watcher, another system, or code that was not read. */
export class OtherSources {
  private readonly hidden: HiddenProducers;
  private readonly declared = new Map<WorkspaceAsset, boolean>();
  private readonly listed: ReadonlySet<string>;

  constructor(private readonly analysis: Analysis) {
    const { airflow, program, plan, settings } = analysis;
    this.hidden = new HiddenProducers(airflow, program);
    this.listed = new Set(
      settings.externalAssets.flatMap((each) => [
        normaliseUri(each, settings.airflowVersion),
        plan.airflowAsset(each).uri,
      ]),
    );
  }

  mayUpdate({ target, span }: AssetUse): boolean {
    const { airflow, settings } = this.analysis;
    const { name, uri } = namedAsset(airflow, target) ?? { name: labelOf(target), uri: labelOf(target) };
    if (this.listed.has(uri) || settings.externalAssets.includes(name)) return true;
    const asset = airflow.assetOf(target);
    if (asset && getOrCreate(this.declared, asset, isDeclaredExternal)) return true;
    return isMarkedExternal(span) || this.hidden.mayUpdate(target);
  }
}
