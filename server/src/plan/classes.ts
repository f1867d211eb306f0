import type { TranslationClass } from "./types";

const BEST_FIRST: readonly TranslationClass[] = ["MECH", "JUDG", "REDESIGN", "NONE"];

export function worstClass(classes: Iterable<TranslationClass>): TranslationClass {
  const present = new Set(classes);
  return BEST_FIRST.findLast((each) => present.has(each)) ?? "MECH";
}
