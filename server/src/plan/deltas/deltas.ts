import type { Drafts } from "../drafts";
import type { Delta, Row } from "../types";

export function deltasOf(row: Row, _drafts: Drafts): Delta[] {
  return row.facts.unfinished ? [{ class: "REDESIGN", text: `Not translated, because ${row.facts.unfinished}.` }] : [];
}
