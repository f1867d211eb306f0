import { Memo } from "../../airflow/memo";
import type { AirflowProject } from "../../airflow/model";
import type { Analysis } from "../../plan/analysis";
import type { Finding, Rule } from "../types";

const memos = new WeakMap<AirflowProject, { analysis: Analysis; edition: number; memo: Memo<Rule, Finding[]> }>();

function memoFor(analysis: Analysis): Memo<Rule, Finding[]> {
  const {
    airflow,
    program: { edition },
  } = analysis;
  const known = memos.get(airflow);
  const parts = ["plan", "comparison", "settings", "now"] as const;
  if (known?.edition === edition && parts.every((part) => known.analysis[part] === analysis[part])) return known.memo;
  const memo = new Memo<Rule, Finding[]>();
  memos.set(airflow, { analysis, edition, memo });
  return memo;
}

/** The rule runs again only when the models change, or a file whose text it read. With no Airflow code it never runs. */
export function remembering(rule: Rule): Rule {
  const check = (analysis: Analysis): Finding[] =>
    analysis.airflow.files.size === 0 ? [] : memoFor(analysis).get(rule, () => [...rule.check(analysis)]);
  return { ...rule, check };
}
