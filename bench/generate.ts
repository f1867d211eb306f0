import { writeProject } from "../test/support/project";

const ASSETS_PER_FILE = 25;
const FROM_FACTORY = 7;

function asset(file: number, index: number) {
  const name = `asset_${file}_${index}`;
  const parent = index === 0 ? (file > 0 ? `asset_${Math.floor((file - 1) / 2)}_9` : "") : `asset_${file}_${index - 1}`;
  const options = [`group_name="domain_${file}"`];
  if (index < 8) options.push("partitions_def=daily");
  else if (index % 3 === 0)
    options.push(`automation_condition=dg.AutomationCondition.on_cron("${index} ${file % 24} * * *")`);
  else if (index % 3 === 1) options.push("automation_condition=dg.AutomationCondition.eager()");
  if (index === 12) options.push("freshness_policy=dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=26))");
  return `@dg.asset(${options.join(", ")})
def ${name}(context: dg.AssetExecutionContext, lake: Lake${parent && `, ${parent}`}):
    """Step ${index} of domain ${file}."""
    rows = [row for row in lake.read("${name}") if row["amount"] > ${index}]
    totals = {}
    for row in rows:
        totals[row["region"]] = totals.get(row["region"], 0) + row["amount"]
    context.log.info("kept %d rows", len(rows))
    return totals
`;
}

function domain(file: number) {
  const assets = Array.from({ length: ASSETS_PER_FILE - FROM_FACTORY }, (_, index) => asset(file, index));
  const selection = Array.from({ length: 8 }, (_, index) => `asset_${file}_${index}`).join(", ");
  return `from datetime import timedelta

import dagster as dg

from generated.common import Lake, daily, export


${assets.join("\n\n")}

exports = [export(f"export_${file}_{n}", asset_${file}_17) for n in range(${FROM_FACTORY})]
job = dg.define_asset_job("domain_${file}", selection=[${selection}])
schedule = dg.build_schedule_from_partitioned_job(job, hour_of_day=${file % 24})
`;
}

/** A Dagster project with this many assets: partitioned chains, conditions, freshness, factories and schedules. */
export function generatedProject(assetCount: number) {
  const names = Array.from({ length: assetCount / ASSETS_PER_FILE }, (_, file) => `domain_${file}`);
  return writeProject({
    "pyproject.toml": '[tool.dagster]\nmodule_name = "generated.definitions"\n',
    "generated/__init__.py": "",
    "generated/common.py": `
      import dagster as dg

      daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")


      class Lake(dg.ConfigurableResource):
          root: str = "lake"

          def read(self, name):
              return [{"region": name, "amount": 30}]


      def export(name, source):
          @dg.asset(name=name, deps=[source])
          def _export(lake: Lake):
              return lake.read(name)

          return _export
      `,
    "generated/definitions.py": `
      import dagster as dg

      from generated import ${names.join(", ")}
      from generated.common import Lake

      domains = [${names.join(", ")}]
      defs = dg.Definitions(
          assets=dg.load_assets_from_modules(domains),
          schedules=[domain.schedule for domain in domains],
          resources={"lake": Lake()},
      )
      `,
    ...Object.fromEntries(names.map((name, file) => [`generated/${name}.py`, domain(file)])),
  });
}
