export type RowFacts = Readonly<Record<string, unknown>>;
