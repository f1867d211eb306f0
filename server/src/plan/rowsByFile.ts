/** Finds rows by the file in which they stand, without going through them all. */
import { concatenated, indexBy, perObject } from "../collections";
import type { Text } from "../python/syntax/span";
import type { LocationPlan, Plan, Row, Scene } from "./types";

const filesOf = (_: Scene, rows: readonly Row[]): Text[] => [...new Set(rows.map(({ span }) => span.unit.file))];

const batchesByFile = perObject(({ batches, scene }: LocationPlan) =>
  indexBy(concatenated(batches.values()), (rows) => scene.reuse(filesOf, rows)),
);

export const filesWithRows = perObject(({ locations }: Plan): readonly Text[] =>
  concatenated(locations.map((each) => [...batchesByFile(each).keys()])),
);

/** In the order of the table. */
export function rowsInFile({ locations }: Plan, file: Text): Row[] {
  const batches = concatenated(locations.map((each) => batchesByFile(each).get(file) ?? []));
  return concatenated(batches).filter(({ span }) => span.unit.file === file);
}
