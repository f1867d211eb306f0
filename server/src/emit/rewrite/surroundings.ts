import type { Node } from "../../python/syntax/ast";
import type { Span } from "../../python/syntax/span";
import type { Contexts } from "./contexts";

/** A place that could not be translated. */
export interface Issue {
  readonly span: Span;
  readonly reason: string;
}

/** What is known of the whole project while one piece of it is rewritten. */
export interface Surroundings {
  readonly contexts: Contexts;
  /** The calls that lead to a factory's product, and all that holds them. They must still run. */
  readonly factoryCalls: ReadonlySet<Node>;
  /** The decorators whose `metadata` a task reads. */
  readonly metadataCalls: ReadonlySet<Node>;
  /** The `resources=` arguments that are got by running the code around them. */
  readonly boundResources: ReadonlySet<Node>;
}
