/** include/assets.py: the one place where assets get their names and URIs. */
import type { Analysis } from "../plan/analysis";
import type { AirflowAsset } from "../plan/types";
import { support } from "./code/symbols";
import { constantFor, Names } from "./python/identifiers";
import { pyCall, pyDict, pyString } from "./python/literals";

export class AssetsFile {
  readonly path = "include/assets.py";
  private readonly names = new Names(["URIS"]);
  private readonly constants = new Map<string, { readonly name: string; readonly asset: AirflowAsset }>();

  constructor(private readonly analysis: Analysis) {}

  reference(asset: AirflowAsset): string {
    const constant = this.constants.get(asset.name) ?? { name: this.names.claim(constantFor(asset.name)), asset };
    this.constants.set(asset.name, constant);
    return support("assets", constant.name);
  }

  get text(): string {
    const { uriPrefix, uris } = this.analysis.settings;
    const conventional = `${pyString(uriPrefix)} + name`;
    const physical = pyDict(Array.from(uris, ([key, uri]) => [pyString(key), pyString(uri)]));
    const produced = new Set(
      this.analysis.plan.dags.flatMap(({ tasks }) => tasks.flatMap(({ outlets }) => outlets.map(({ name }) => name))),
    );
    const constants = Array.from(this.constants.values(), ({ name, asset }) => {
      const made =
        asset.uri === (uris.get(asset.name) ?? uriPrefix + asset.name)
          ? pyCall("asset_for", asset.name.split("/").map(pyString))
          : pyCall("Asset", [], { name: pyString(asset.name), uri: pyString(asset.uri) });
      return `${name} = ${made}${produced.has(asset.name) ? "" : "  # dagshift: external"}`;
    });
    return [
      "from airflow.sdk import Asset\n",
      ...(uris.size > 0 ? [`URIS = ${physical}`] : []),
      "def asset_for(*key: str) -> Asset:",
      '    """The name is the whole key, since Airflow needs names to be unique as well as URIs."""',
      '    name = "/".join(key)',
      `    return Asset(name=name, uri=${uris.size > 0 ? `URIS.get(name, ${conventional})` : conventional})`,
      ...constants.sort(),
    ].join("\n");
  }
}
