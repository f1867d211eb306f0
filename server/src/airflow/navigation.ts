import { locate } from "../python/syntax/span";
import type { AirflowProject, WorkspaceAsset } from "./model";

/** The asset that is declared, produced, consumed or read at an offset. The narrowest place wins. */
export function assetAt(project: AirflowProject, path: string, offset: number): WorkspaceAsset | undefined {
  let found: { asset: WorkspaceAsset; length: number } | undefined;
  for (const asset of project.assets.values()) {
    for (const { span } of asset.places) {
      if (span.unit.file.path !== path) continue;
      const { start, end } = locate(span);
      if (start <= offset && offset <= end && end - start < (found?.length ?? Infinity)) {
        found = { asset, length: end - start };
      }
    }
  }
  return found?.asset;
}
