import { ruleIndex, rulePage } from "../rules/pages";
import { requireRule } from "../workspace/settings";

export function run(rule: string | undefined): Promise<number> {
  if (rule !== undefined) requireRule(rule);
  process.stdout.write(rule === undefined ? ruleIndex() : rulePage(rule));
  return Promise.resolve(0);
}
