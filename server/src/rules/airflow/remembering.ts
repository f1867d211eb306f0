import { Kept } from "../../airflow/memo";
import type { AirflowProject } from "../../airflow/model";
import { getOrCreate } from "../../collections";
import type { Analysis } from "../../plan/analysis";
import type { Finding, Rule } from "../types";

/** One rule's findings on one Airflow model. */
class Remembered {
  private kept = new Kept<Finding[]>();
  private readsDagster = false;
  private layout: number;

  constructor(
    private readonly rule: Rule,
    private latest: Analysis,
  ) {
    this.layout = latest.program.layout;
  }

  findingsIn(analysis: Analysis): Finding[] {
    const isSame = (part: keyof Analysis): boolean => analysis[part] === this.latest[part];
    const { layout } = analysis.program;
    const holds =
      layout === this.layout &&
      isSame("settings") &&
      (!this.readsDagster || (isSame("dagster") && isSame("plan") && isSame("comparison")));
    if (!holds) this.kept = new Kept();
    this.latest = analysis;
    this.layout = layout;
    return this.kept.get(() => [...this.rule.check(this.watched())]);
  }

  /** The latest analysis, which notes whether anything is read of its Dagster side. */
  private watched(): Analysis {
    const { root, settings, now, program, files, airflow } = this.latest;
    const dagsterSide = (): Analysis => {
      this.readsDagster = true;
      return this.latest;
    };
    this.readsDagster = false;
    return {
      root,
      settings,
      now,
      program,
      files,
      airflow,
      get dagster() {
        return dagsterSide().dagster;
      },
      get plan() {
        return dagsterSide().plan;
      },
      get comparison() {
        return dagsterSide().comparison;
      },
    };
  }
}

/** The rule runs again only when what it read has changed. With no Airflow code it never runs. */
export function remembering(rule: Rule): Rule {
  const known = new WeakMap<AirflowProject, Remembered>();
  const check = (analysis: Analysis): Finding[] => {
    if (analysis.airflow.files.size === 0) return [];
    return getOrCreate(known, analysis.airflow, () => new Remembered(rule, analysis)).findingsIn(analysis);
  };
  return { ...rule, check };
}
