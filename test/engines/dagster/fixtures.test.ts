import assert from "node:assert/strict";
import { join } from "node:path";
import { ATTRIBUTES } from "../../../server/src/dagster/api/attributes";
import { childrenOf, labelOf, nameOf } from "../../../server/src/dagster/conditions";
import { partitionsRow } from "../../../server/src/dagster/inventory";
import { mappingOf } from "../../../server/src/dagster/partitions";
import { askEngine } from "../../support/engines";
import { open } from "../../unit/dagster/support";

const FOLDER = join(import.meta.dirname, "../../fixtures/dagster");

/** Each fixture's import folder and module. Dagshift is told neither, and must find the location itself. */
const FIXTURES = {
  asset_forms: [".", "definitions"],
  conditions: [".", "definitions"],
  selections: [".", "definitions"],
  partitions: [".", "definitions"],
  ops_and_triggers: [".", "definitions"],
  introspection: [".", "definitions"],
  configured_factories: [".", "definitions"],
  composed_jobs: [".", "definitions"],
  loaders: [".", "shop.definitions"],
  components: ["src", "plant.definitions"],
  "../../../examples/bikeshare": ["src", "bikeshare.definitions"],
};

/** What a fixture is meant to be told. */
const FINDINGS = {
  composed_jobs: ["Dagster never runs ledger: a SourceAsset with the same key comes after it, and replaces it."],
};

const table = (items, entryOf) => Object.fromEntries(Array.from(items, entryOf));
const checkId = ({ asset, name }) => `${asset}:${name}`;

function mapping(value) {
  if (value.kind === "time") return ["time", value.startOffset, value.endOffset, value.allowMissing];
  if (value.kind === "multi") {
    return ["multi", Array.from(value.byUpstream, ([name, each]) => [name, each.to, mapping(each.mapping)])];
  }
  const detail = value.keys ?? value.dimension ?? (value.downstreamByUpstream && [...value.downstreamByUpstream]);
  return detail ? [value.kind, detail] : [value.kind];
}

function tree(condition, isOutermost = true) {
  const isOverDeps = "deps" in condition;
  const children = "blockingOnly" in condition ? [] : childrenOf(condition);
  return {
    name: nameOf(condition),
    label: condition.label ?? null,
    deps: isOverDeps && isOutermost ? condition.deps.toSorted() : null,
    children: children.map((child) => tree(child, isOutermost && !isOverDeps)),
  };
}

function upstream(source) {
  if (source.kind === "fan-in") return source.sources.flatMap(upstream).sort();
  return source.kind === "output" ? [`${source.node}.${source.output}`] : [];
}

function passesValue({ kind, key, computation }) {
  if (kind !== "materializable" || computation.body.kind === "graph") return null;
  if (computation.body.kind === "opaque") return false;
  return computation.body.outputs.find(({ name }) => computation.outputs.get(name) === key).carriesValue;
}

function describeLocation({ assets, checks, jobs, schedules, sensors }) {
  const asset = (each) => {
    const condition = each.condition?.value;
    return {
      group: each.group,
      kind: each.kind,
      partitions: partitionsRow(each.partitions?.value),
      deps: table(each.deps, (dep) => [dep.key, mapping(mappingOf(each, dep, assets.get(dep.key)))]),
      automation: condition ? labelOf(condition) : null,
      tree: condition && condition.op !== "legacy" ? tree(condition) : null,
      freshness: each.freshness.some(({ value }) => value.form !== "check"),
      passesValue: passesValue(each),
      owners: each.owners,
      tags: Object.fromEntries(each.tags),
    };
  };
  const job = (each) => ({
    assets: each.assets.toSorted(),
    checks: each.checks.map(checkId).sort(),
    partitions: partitionsRow(each.partitions),
    steps: table(each.graph?.nodes ?? [], (node) => [
      node.name,
      table(node.inputs, ([name, source]) => [name, upstream(source)]),
    ]),
  });
  return {
    assets: table(assets, ([key, each]) => [key, asset(each)]),
    checks: table(checks, (check) => [checkId(check), check.blocking]),
    jobs: table(jobs, (each) => [each.name, job(each)]),
    schedules: table(schedules, ({ name, crons, timezone, job, running }) => [
      name,
      { crons, timezone, job: job.name, running },
    ]),
    sensors: table(sensors, ({ name, type, jobs, intervalSeconds, running }) => [
      name,
      { type, jobs: jobs.map((each) => each.name), interval: intervalSeconds, running },
    ]),
  };
}

describe("Dagster fixtures, against what Dagster loads", () => {
  let expected;
  before(() => {
    const requests = Object.entries(FIXTURES).map(([name, [folder, module]]) => ({
      folder: join(FOLDER, name, folder),
      module,
    }));
    expected = askEngine("dagster", join(import.meta.dirname, "describe_locations.py"), requests);
  });

  it("lists the attributes that Dagster's objects have", () => {
    const listed = table(Object.entries(ATTRIBUTES), ([name, text]) => [name, text.split(/\s+/)]);
    assert.deepEqual(listed, askEngine("dagster", join(import.meta.dirname, "list_attributes.py"), null));
  });

  Object.keys(FIXTURES).forEach((name, index) => {
    it(name, async () => {
      const { locations } = (await open(join(FOLDER, name))).read();
      const loaded = locations.filter((location) => location.loaded);
      assert.equal(loaded.length, 1);
      assert.deepEqual(
        loaded[0].unresolved.map(({ message }) => message),
        FINDINGS[name] ?? [],
      );
      assert.deepEqual(describeLocation(loaded[0]), expected[index]);
    });
  });
});
