/** Finds rows by the files in which their code stands, without going through them all again after an edit. */
import { concatenated, indexBy, perObject } from "../collections";
import type { Span, Text } from "../python/syntax/span";
import type { LocationPlan, Plan, Row, Scene } from "./types";

export interface RowPlace {
  readonly row: Row;
  readonly span: Span;
}

export class RowIndex {
  /** `spansOf` must read nothing but the row's subject and span. */
  constructor(private readonly spansOf: (row: Row) => readonly Span[]) {}

  private readonly filesOf = (_: Scene, rows: readonly Row[]): Text[] => {
    const files = new Set<Text>();
    for (const row of rows) for (const { unit } of this.spansOf(row)) files.add(unit.file);
    return [...files];
  };

  private readonly batchesByFile = perObject(({ batches, scene }: LocationPlan) =>
    indexBy(concatenated(batches.values()), (rows) => scene.reuse(this.filesOf, rows)),
  );

  readonly files = perObject(({ locations }: Plan): readonly Text[] => [
    ...new Set(concatenated(locations.map((each) => [...this.batchesByFile(each).keys()]))),
  ]);

  placesAt(plan: Plan, path: string): RowPlace[] {
    const files = this.files(plan).filter((file) => file.path === path);
    return concatenated(files.map((file) => this.placesIn(plan, file)));
  }

  /** In the order of the table. */
  placesIn({ locations }: Plan, file: Text): RowPlace[] {
    const places: RowPlace[] = [];
    for (const location of locations) {
      for (const row of concatenated(this.batchesByFile(location).get(file) ?? []))
        for (const span of this.spansOf(row)) if (span.unit.file === file) places.push({ row, span });
    }
    return places;
  }
}

const bySpan = new RowIndex(({ span }) => [span]);

export const filesWithRows = bySpan.files;

export function rowsInFile(plan: Plan, file: Text): Row[] {
  return bySpan.placesIn(plan, file).map(({ row }) => row);
}
