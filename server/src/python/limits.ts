/** The evaluator's budgets. A top-level statement that goes past one gets a problem, and the next statement runs. */
export const LIMITS = {
  /** Statements, calls and loop turns in one top-level statement, not counting the modules that it imports. */
  steps: 3_000_000,
  /** Once a module has taken this many steps in all, each of its remaining statements gets `reducedSteps`. */
  moduleSteps: 9_000_000,
  reducedSteps: 30_000,
  callDepth: 200,
  importDepth: 150,
  /** Items in a collection, or characters in a string. */
  size: 5_000_000,
  /** The parts of a library's expression, such as a condition or a selection, with shared parts counted each time. */
  treeNodes: 50_000,
  treeDepth: 1_000,
  integerBits: 65_536,
  /** The values that an unknown remembers it may be. */
  alternatives: 16,
  /** Turns of a loop after an unknown condition may have ended it. The rest count as one, with an unknown item. */
  uncertainTurns: 1_000,
  /** The same for a loop over a generator, which may well be endless. */
  uncertainGeneratorTurns: 20,
  fileBytes: 64 * 1024 * 1024,
  /** Folders below a workspace root in which another project's packages are looked for. */
  projectDepth: 6,
} as const;
