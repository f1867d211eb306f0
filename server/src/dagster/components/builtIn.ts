/** Components whose class is Dagster's or an integration's. */
import { basename, resolve } from "node:path";
import { PyDict, PyList, Sequence } from "../../python/containers";
import { pathText } from "../../python/stdlib/paths";
import { Unknown, type Value } from "../../python/values";
import { Args } from "../api/args";
import { computationFor, specsIn } from "../api/assets";
import { AssetsDefinition } from "../api/assetsDefinition";
import { checksIn } from "../api/checks";
import { partsOf } from "../api/keys";
import { replaceAttributes, Spec, type SpecDraft } from "../api/specs";
import { dbtAssets, manifestPath } from "../integrations/dbt";
import { field, textField } from "../integrations/dbtManifest";
import { integrationAssets, integrationOf, opaqueSpec } from "../integrations/opaque";
import { assetAttributes, entriesOf, RESOLVED_TYPES } from "./attributes";
import type { LoadContext } from "./context";

const EXECUTABLE = /^dagster\.(\w+\.)*(Function|PythonScript|UvRun|TemplatedSql)Component$/;

/** The definitions of a component of this library class. `why` says what kept a project's own class from being read. */
export function libraryComponent(
  context: LoadContext,
  type: string,
  attributes: Value | undefined,
  why?: Unknown,
): AssetsDefinition {
  const { templates, path } = context;
  const { runtime, span } = templates;
  const api = type.slice(type.lastIndexOf(".") + 1);
  const name = basename(path).replace(/\W/g, "_");
  const argsOf = (values: Iterable<readonly [string, Value]>): Args => Args.of(api, runtime, values, span);
  if (EXECUTABLE.test(type)) return executable(context, argsOf, name, attributes);

  const translation = field(attributes, "translation") ?? field(attributes, "asset_attributes");
  const translated = (spec: SpecDraft, node: Value): SpecDraft => {
    const scope = templates.with(
      ["node", "props", "data", "resource", "stream_definition"].map((each) => [each, node] as const),
    );
    const args = argsOf(assetAttributes(scope.with([["spec", new Spec(spec)]]), translation));
    const changed = replaceAttributes(spec, args);
    // What varies from one asset to the next is no news about a group whose assets are unknown.
    return spec.opaque
      ? { ...changed, key: spec.key, gaps: spec.gaps }
      : { ...changed, key: changed.key.withPrefix(partsOf(args.argument("key_prefix"))) };
  };
  if (api === "DbtProjectComponent") {
    const args = argsOf(
      entriesOf(attributes)
        .filter(([key]) => /^(select|exclude|selector)$/.test(key))
        .map(([key, value]) => [key, templates.resolve(value)]),
    );
    return dbtAssets(args, name, args.origin, dbtManifest(context, field(attributes, "project") ?? null), translated);
  }
  const args = argsOf([]);
  const integration = integrationOf(type);
  const spec = translated(
    opaqueSpec(args, integration, name, args.origin, why),
    new Unknown(`it depends on each of ${integration}'s assets`, span),
  );
  return integrationAssets(args, integration, name, args.origin, [spec]);
}

function dbtManifest({ templates, path }: LoadContext, project: Value): Value {
  const { runtime } = templates;
  const folder = templates.resolve(project instanceof PyDict ? (project.get("project_dir") ?? null) : project);
  if (folder === null || folder instanceof Unknown)
    return folder ?? runtime.unknown("its dbt project is not in the workspace");
  const where = [
    ["project_dir", resolve(path, pathText(runtime, folder))],
    ["target_path", textField(project, "target_path") ?? null],
  ] as const;
  return manifestPath(Args.of("DbtProject", runtime, where));
}

/** Its assets and checks are written out, and only its body is the library's. */
function executable(
  { templates }: LoadContext,
  argsOf: (values: [string, Value][]) => Args,
  name: string,
  attributes: Value | undefined,
): AssetsDefinition {
  const list = (key: string, type: string): [string, Value] => {
    const raw = field(attributes, key);
    return [
      key,
      new PyList(
        raw instanceof Sequence ? raw.items.map((item) => RESOLVED_TYPES[type]?.(templates, item) ?? null) : [],
      ),
    ];
  };
  const args = argsOf([list("assets", "ResolvedAssetSpec"), list("checks", "ResolvedAssetCheckSpec")]);
  const specs = specsIn(args, "assets", args);
  const outputs = specs.map((spec) => ({ name: spec.key.identifier, spec }));
  const computation = computationFor(
    args,
    { kind: "opaque", integration: args.api },
    textField(attributes, "execution", "name") ?? name,
    [],
    outputs,
  );
  return new AssetsDefinition({
    specs,
    checks: checksIn(args, "checks"),
    computation,
    origin: args.origin,
    gaps: args.gaps,
  });
}
