/** What `@task` is told of a step: its retries, hooks, owners and description. */
import type { Hook } from "../../dagster/model";
import { PySet, Sequence } from "../../python/containers";
import { docstringOf } from "../../python/syntax/body";
import { Unknown } from "../../python/values";
import { support } from "../code/symbols";
import { type Keywords, pyCall, pyListOrNothing, pyString, pyTimedelta } from "../python/literals";
import type { StepSetting } from "./inputs";
import { isGated, outlastsSkips } from "./nodes";

export function taskArguments(setting: StepSetting): Keywords {
  const { file, node, report } = setting;
  const assets = [...node.assets.values()];
  const { fn } = node.op;
  const docstring = fn instanceof Unknown || fn.node.kind === "Lambda" ? null : docstringOf(fn.node);
  const given = node.op.origin.arguments.get("description")?.value;
  const description = assets.length === 1 ? assets[0]?.description : typeof given === "string" ? given : undefined;
  const owners = [...new Set(assets.flatMap((asset) => asset.owners))];
  const retry = node.retry?.value;
  if (retry instanceof Unknown) report.block(retry.span, `its retry policy is unknown: ${retry.reason}`);
  const known = retry instanceof Unknown ? undefined : retry;
  const doubling = file.analysis.settings.airflowVersion >= "3.2" ? "2" : "True";
  const hooks = (on: Hook["on"], keywords?: Keywords): string[] =>
    node.hooks.filter((hook) => hook.on === on).flatMap((hook) => hookCode(hook, setting, keywords));
  // A gated task succeeds where its step fails a check.
  const afterChecks = isGated(node) ? hooks("failure", { on_failed_check: "True" }) : [];
  const squeeze = (text: string | null | undefined): string => text?.replace(/\s+/g, "") ?? "";
  return {
    retries: known && String(known.maxRetries),
    // Left out, it would be five minutes.
    retry_delay: known && pyTimedelta(known.delaySeconds, file.imports),
    retry_exponential_backoff: known?.backoff && known.delaySeconds > 0 ? doubling : undefined,
    trigger_rule: outlastsSkips(node) ? '"none_failed_min_one_success"' : undefined,
    on_success_callback: pyListOrNothing([...hooks("success"), ...afterChecks]),
    on_failure_callback: pyListOrNothing(hooks("failure")),
    owner: owners.length > 0 ? pyString(owners.join(", ")) : undefined,
    doc_md: description && squeeze(description) !== squeeze(docstring) ? pyString(description) : undefined,
  };
}

function hookCode(
  { fn, origin }: Hook,
  { draft, report, uses, resources }: StepSetting,
  keywords?: Keywords,
): string[] {
  const named = origin.arguments.get("name")?.value;
  const name = typeof named === "string" ? named : fn instanceof Unknown ? "" : fn.name;
  const source = draft.find(fn, { origin, name }, report);
  const required = origin.arguments.get("required_resource_keys")?.value;
  const keys = required instanceof PySet || required instanceof Sequence ? required.items : [];
  for (const key of keys) if (typeof key === "string" && resources.get(key)) uses.add(key);
  if (!source) return [];
  const code = draft.expressionFor(source);
  // In a file that is rewritten in place, the hook may be defined after the task.
  return [
    pyCall(
      support("steps", "hook"),
      [source.how === "name" && !draft.home ? code : `lambda context: ${code}(context)`],
      keywords,
    ),
  ];
}
