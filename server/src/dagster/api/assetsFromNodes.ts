/** `AssetsDefinition.from_graph` and `from_op`. */
import { type Value } from "../../python/values";
import { Args } from "./args";
import { type AssetInput, computationFor, depsByOutput } from "./assets";
import { AssetsDefinition } from "./assetsDefinition";
import { checksIn } from "./checks";
import { keyOf, partsOf } from "./keys";
import { attachedMapping } from "./mappings";
import { allOf, as } from "./objects";
import { NodeDefinition } from "./ops";
import { blankSpec, Spec, withAttributes } from "./specs";

/** The arguments of `from_graph` and `from_op` that say something of each output, and the attribute that each sets. */
const BY_OUTPUT = {
  group_names_by_output_name: "group_name",
  descriptions_by_output_name: "description",
  metadata_by_output_name: "metadata",
  tags_by_output_name: "tags",
  owners_by_output_name: "owners",
  code_versions_by_output_name: "code_version",
  automation_conditions_by_output_name: "automation_condition",
  auto_materialize_policies_by_output_name: "auto_materialize_policy",
  freshness_policies_by_output_name: "freshness_policy",
  legacy_freshness_policies_by_output_name: "legacy_freshness_policy",
};

export function assetsFromNode(args: Args, parameter: string): Value {
  const definition = as(NodeDefinition, args.get(parameter));
  if (!definition) return args.gap("the assets", args.argument(parameter));
  const { node, gaps } = definition.draft;
  const { span } = args.call;
  args.gaps.push(...gaps);
  const [inputKeys, outputKeys] = [
    args.dict("keys_by_input_name", "the deps"),
    args.dict("keys_by_output_name", "the assets"),
  ];
  const mappings = args.dict("partition_mappings", "the mappings");
  const inputs = definition.draft.inputs.map((name): AssetInput => {
    const given = inputKeys.get(name) ?? { value: name, span };
    const carriesValue =
      node.kind === "graph" || node.inputs.some((input) => input.name === name && input.carriesValue);
    return { name, key: keyOf(given), span: given.span, mapping: attachedMapping(mappings.get(name)), carriesValue };
  });
  const checks = checksIn(args, "check_specs");
  const checkOutputs = new Set(checks.map((check) => `${check.asset.identifier}_${check.name}`));
  const depsOfOutput = depsByOutput(args, inputs);
  const tables = Object.entries(BY_OUTPUT).map(
    ([name, attribute]) => [attribute, args.dict(name, `\`${name}\``)] as const,
  );
  const declared = new Map(
    allOf(Spec, args.items("specs"), args, "the assets").map(({ draft }) => [draft.key.text, draft]),
  );
  const outputs = definition.draft.outputs
    .filter(({ name }) => !checkOutputs.has(name))
    .map(({ name }, _, all) => {
      const named = outputKeys.get(name) ?? { value: all.length === 1 && name === "result" ? node.name : name, span };
      const key = keyOf(named).withPrefix(partsOf(args.argument("key_prefix")));
      const own = tables.flatMap(([attribute, table]) =>
        table.has(name) ? [[attribute, table.get(name)?.value ?? null] as const] : [],
      );
      const shared = withAttributes({ ...blankSpec(key, args), deps: depsOfOutput(name) }, args);
      const ioManagerKey =
        node.kind === "op" ? node.outputs.find((output) => output.name === name)?.ioManagerKey : undefined;
      return {
        name,
        spec:
          declared.get(key.text) ??
          withAttributes({ ...shared, ioManagerKey }, Args.of(args.api, args.runtime, own, span)),
      };
    });
  const computation = computationFor(args, node, node.name, inputs, outputs);
  return new AssetsDefinition({
    specs: outputs.map(({ spec }) => spec),
    checks,
    computation,
    origin: args.origin,
    gaps: args.gaps,
  });
}
