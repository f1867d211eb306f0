/** A mistake in what the user gave us. Its message is one line, and is all that they are shown. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Narrows a value to one of a list, or says what would have been right. */
export function oneOf<T extends string>(value: unknown, allowed: readonly T[], what: string): T {
  const match = allowed.find((candidate) => candidate === value);
  if (match === undefined)
    throw new UserError(`${what} must be one of ${allowed.join(", ")}, not ${JSON.stringify(value)}`);
  return match;
}
