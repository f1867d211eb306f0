/** A step's outputs, as arguments of `@step`. */
import type { OpOutput } from "../../dagster/model";
import { textOf } from "../../python/syntax/span";
import { support } from "../code/symbols";
import { pyCall, pyString } from "../python/literals";
import {
  annotationSupplier,
  ioManager,
  isOwnManager,
  managerKeyOf,
  mayUse,
  metadataOf,
  type StepSetting,
} from "./inputs";
import { type OutputType, outputTypes } from "./stepTypes";
import { outputTypeCode, wrappedCode } from "./typeCode";

export function outputCodes(setting: StepSetting): string[] {
  const { op } = setting.node;
  const types = outputTypes(op);
  return op.outputs
    .filter((output) => isProduced(output, setting))
    .map((output) => outCode(output, types.get(output.name) ?? {}, setting));
}

/** An output that stands for a check, or for an asset that the task leaves out, is not expected. */
function isProduced({ name }: OpOutput, { node, assets }: StepSetting): boolean {
  if (node.checks.has(name)) return false;
  const isWhole = assets[0]?.computation?.body === node.op || (assets.length === 0 && node.checks.size > 0);
  return !isWhole || node.assets.has(name);
}

function outCode({ name, required, dynamic, carriesValue }: OpOutput, type: OutputType, setting: StepSetting): string {
  const { file, node } = setting;
  const asset = node.assets.get(name);
  const key = managerKeyOf({ node, output: name });
  const isRead = (carriesValue && isOwnManager(key, setting)) || mayUse(setting, /\bmetadata_by_key\b/);
  const declared = node.op.origin.arguments.get("out")?.span;
  if (!asset && isRead && declared && /\bmetadata\s*=/.test(textOf(declared))) {
    setting.report.block(declared, "the metadata that an op's output gives its IO manager is not translated");
  }
  const keywords = {
    name: name === "result" ? undefined : pyString(name),
    type: carriesValue ? outputTypeCode(type, setting) : undefined,
    wrapped: dynamic ? undefined : wrappedCode(type, setting),
    required: required ? undefined : "False",
    stored: carriesValue ? undefined : "False",
    dynamic: dynamic ? "True" : undefined,
    partitioned:
      asset && !asset.partitions && setting.assets.some(({ partitions }) => partitions) ? "False" : undefined,
    io_manager: carriesValue ? ioManager(key, setting) : undefined,
    annotation:
      carriesValue && isOwnManager(key, setting) && node.op.outputs.length === 1
        ? annotationSupplier("return", setting)
        : undefined,
    metadata: asset && isRead ? metadataOf(asset, setting) : undefined,
  };
  const outlet = asset && file.asset(file.analysis.plan.airflowAsset(asset.key));
  const isPlain = Object.values(keywords).every((value) => value === undefined);
  return outlet && isPlain ? outlet : pyCall(support("current", "Out"), outlet ? [outlet] : [], keywords);
}
