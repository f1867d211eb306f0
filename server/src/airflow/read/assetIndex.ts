import { awaitedBy, placeOf } from "../conditions";
import type { AirflowDag, AirflowProject, AssetDeclaration, AssetPlace, AssetTarget, AssetUse } from "../model";

interface Entry {
  readonly uri: string;
  readonly declarations: AssetDeclaration[];
  readonly places: AssetPlace[];
}

/** Gathers every place that declares, produces, consumes or reads each asset. */
export function indexAssets(
  declared: readonly AssetDeclaration[],
  dags: readonly AirflowDag[],
): Pick<AirflowProject, "assets" | "assetOf"> {
  const assets = new Map<string, Entry>();
  const byName = new Map<string, Entry>();
  const seen = new Set<AssetDeclaration>();
  const declare = (declaration: AssetDeclaration): void => {
    if (seen.has(declaration)) return;
    seen.add(declaration);
    const { uri, name } = declaration;
    const entry = assets.get(uri) ?? { uri, declarations: [], places: [] };
    assets.set(uri, entry);
    if (!byName.has(name)) byName.set(name, entry);
    entry.declarations.push(declaration);
    entry.places.push({ role: "declares", span: placeOf(declaration) });
  };
  const assetOf = (target: AssetTarget): Entry | undefined => {
    if (target.kind !== "asset" && target.kind !== "ref") return undefined;
    return target.uri === undefined ? byName.get(target.name ?? "") : assets.get(target.uri);
  };

  const uses = dags.flatMap(usesOf);
  declared.forEach(declare);
  for (const [{ target }] of uses) if (target.kind === "asset") declare(target);
  for (const [{ target, span }, place] of uses) assetOf(target)?.places.push({ ...place, span });
  return { assets, assetOf };
}

function usesOf(dag: AirflowDag): [AssetUse, Omit<AssetPlace, "span">][] {
  const as = (uses: readonly AssetUse[], place: Omit<AssetPlace, "span">): ReturnType<typeof usesOf> =>
    uses.map((use) => [use, place]);
  return [
    ...dag.tasks.flatMap((task) => as(task.outlets, { role: "produces", dag, task })),
    ...as(awaitedBy(dag.schedule), { role: "consumes", dag }),
    ...dag.tasks.flatMap((task) => as(task.inlets, { role: "reads", dag, task })),
  ];
}
