/** Dagster and its integrations, as the evaluator sees them. */
import { type Library, type Member, memberValue, once } from "../python/library";
import { assetsApi } from "./api/assets";
import { assetsDefinitionApi } from "./api/assetsDefinition";
import { checksApi } from "./api/checks";
import { conditionsApi } from "./api/conditions";
import { definitionsApi } from "./api/definitions";
import { enumsApi } from "./api/enums";
import { freshnessApi } from "./api/freshness";
import { graphsApi } from "./api/graphs";
import { jobsApi } from "./api/jobs";
import { keysApi } from "./api/keys";
import { legacyAutomationApi } from "./api/legacyAutomation";
import { loadersApi } from "./api/loaders";
import { mappingsApi } from "./api/mappings";
import { opsApi } from "./api/ops";
import { partitionsApi } from "./api/partitions";
import { policiesApi } from "./api/policies";
import { repositoriesApi } from "./api/repositories";
import { resourcesApi } from "./api/resources";
import { schedulesApi } from "./api/schedules";
import { selectionsApi } from "./api/selections";
import { sensorsApi } from "./api/sensors";
import { specsApi } from "./api/specs";
import { helperMember, utilitiesApi } from "./api/utilities";
import { componentsApi } from "./components/api";
import { integrationMember } from "./integrations/index";

const AREAS = [
  assetsApi,
  assetsDefinitionApi,
  checksApi,
  componentsApi,
  conditionsApi,
  definitionsApi,
  enumsApi,
  freshnessApi,
  graphsApi,
  jobsApi,
  keysApi,
  legacyAutomationApi,
  loadersApi,
  mappingsApi,
  opsApi,
  partitionsApi,
  policiesApi,
  repositoriesApi,
  resourcesApi,
  schedulesApi,
  selectionsApi,
  sensorsApi,
  specsApi,
  utilitiesApi,
];

const members = once(() => {
  const entries = AREAS.flatMap((area) => Object.entries(area()));
  return Object.fromEntries(entries.map(([name, member]) => [name, memberValue(`dagster.${name}`, member)]));
});

/** Submodules that share a name with a member. */
const SUBMODULES = /^dagster\.(_?core\.definitions|_core\.definitions\.(assets\.(graph|job)|schedule))$/;

/** Dagster's private modules move between versions, so a name means the same under any of them. */
function privateMember(module: string, name: string): Member | undefined {
  if (SUBMODULES.test(`${module}.${name}`)) return undefined;
  const isLegacy = name === "FreshnessPolicy" && /\.(deprecated|freshness_policy)$/.test(module);
  const spelling = isLegacy ? "LegacyFreshnessPolicy" : name;
  return Object.hasOwn(members(), spelling) ? members()[spelling] : undefined;
}

export const dagsterLibraries: readonly Library[] = [
  {
    modules: { dagster: members },
    fallback(module, name) {
      if (!module.startsWith("dagster")) return undefined;
      const helper = helperMember(module, name);
      if (helper) return helper;
      if (module.startsWith("dagster.") || /^dagster_components\b/.test(module)) return privateMember(module, name);
      return /^dagster(_|mill)/.test(module) ? integrationMember(module, name) : undefined;
    },
  },
];
