/** Where our tree first departs from CPython's, or undefined. Ours may have more fields. */
export function difference(ours, theirs, path = "", checksPlaces = true) {
  if (ours?.kind === "Identifier") ours = ours.name;
  if (theirs === null || typeof theirs !== "object" || ours === null || typeof ours !== "object") {
    return ours === theirs ? undefined : `${path}: ${JSON.stringify(ours)}, not ${JSON.stringify(theirs)}`;
  }
  if (Array.isArray(theirs) && ours.length > theirs.length) return `${path}: too many`;
  if (ours.type === "int") ours = { ...ours, value: String(ours.value) };
  if (ours.value === Infinity) ours = { ...ours, value: Number.MAX_VALUE };
  // Our definitions begin at their decorators.
  if (ours.header) ours = { ...ours, at: [ours.header.at[0], ours.at[1]] };
  for (const key of Object.keys(theirs)) {
    if (key === "at" && !checksPlaces) continue;
    // Each version of CPython places the parts of an f-string differently.
    const inString = key === "values" && theirs.kind.endsWith("Str");
    const here = ours.kind ? `${ours.kind}@${ours.at[0]}.${key}` : `${path}.${key}`;
    const found = difference(ours[key], theirs[key], here, checksPlaces && !inString);
    if (found) return found;
  }
}
