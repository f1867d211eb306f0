import type { Invalid } from "./ast";

export type Problem = Pick<Invalid, "cause" | "reason">;

/** Brackets and blocks nest as deeply as CPython allows. */
export const LIMITS = { fileLength: 5_000_000, brackets: 200, blocks: 100, treeDepth: 400, brokenLines: 100 } as const;

export function syntaxProblem(reason = "the syntax is not valid"): Problem {
  return { cause: "syntax", reason };
}

export function limitProblem(reason: string): Problem {
  return { cause: "limit", reason };
}

/** Gives up on one statement. */
export class Rejection extends Error {
  constructor(readonly problem: Problem = syntaxProblem()) {
    super(problem.reason);
  }
}
