import type { Labels } from "../../dagster/model";
import type { PlannedDag } from "../../plan/types";
import { type Keywords, pyLiteral, pyString } from "../python/literals";

/** Airflow refuses a DAG that has a longer one. */
const LONGEST_TAG = 100;

/** A DAG's description, tags and owners. */
export function labelArguments({ job, trigger, tasks }: PlannedDag): Keywords {
  const assets = tasks.flatMap(({ work }) => (work.kind === "computation" ? work.assets : []));
  const labelled: Labels[] = [job ?? [], trigger ?? []].flat();
  const spell = ([key, value]: [string, string]): string =>
    value ? `${key}=${value}` : key.replace(/^dagster\/kind\//, "");
  const groups = assets.map(({ group }) => group).filter((group) => group !== "default");
  const all = new Set([...groups, ...[...labelled, ...assets].flatMap(({ tags }) => Array.from(tags, spell))]);
  const tags = [...all].filter((tag) => tag.length <= LONGEST_TAG && !/^\.?dagster[/-]/.test(tag)).sort();
  const owners = [...new Set(labelled.flatMap((each) => each.owners))];
  const description = labelled.find((each) => each.description)?.description;
  return {
    description: description ? pyString(description) : undefined,
    tags: tags.length > 0 ? pyLiteral(tags) : undefined,
    default_args: owners.length > 0 ? pyLiteral({ owner: owners.join(", ") }) : undefined,
  };
}
