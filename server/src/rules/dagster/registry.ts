import type { Rule } from "../types";
import { backfillPolicy } from "./backfillPolicy";
import { blockingCheck } from "./blockingCheck";
import { catchupRunStorm } from "./catchupRunStorm";
import { computedRunConfig } from "./computedRunConfig";
import { conditionNeedsReview } from "./conditionNeedsReview";
import { cronDialect } from "./cronDialect";
import { dagsterCloudEnv } from "./dagsterCloudEnv";
import { dbtAssetUri } from "./dbtAssetUri";
import { dstDivergence } from "./dstDivergence";
import { dynamicPartitions } from "./dynamicPartitions";
import { eagerIsAny } from "./eagerIsAny";
import { externalAsset } from "./externalAsset";
import { freshnessAsTask } from "./freshnessAsTask";
import { ioManager } from "./ioManager";
import { latestWindowOnly } from "./latestWindowOnly";
import { legacyAutomation } from "./legacyAutomation";
import { lostInAirflow } from "./lostInAirflow";
import { mixedPartitionUpstreams } from "./mixedPartitionUpstreams";
import { multiPartitions } from "./multiPartitions";
import { needsNewerAirflow } from "./needsNewerAirflow";
import { onCronInversion } from "./onCronInversion";
import { overlappingJobs } from "./overlappingJobs";
import { partitionKeyFormat } from "./partitionKeyFormat";
import { partitionKeyOffset } from "./partitionKeyOffset";
import { partitionMapping } from "./partitionMapping";
import { partitionedUpstream } from "./partitionedUpstream";
import { pollingSensor } from "./pollingSensor";
import { queueSensor } from "./queueSensor";
import { repeatedKey } from "./repeatedKey";
import { retryBackoff } from "./retryBackoff";
import { runStatusSensor } from "./runStatusSensor";
import { scheduleWithoutKey } from "./scheduleWithoutKey";
import { selfDependency } from "./selfDependency";
import { sensorIsAssetSchedule } from "./sensorIsAssetSchedule";
import { sensorIsSchedule } from "./sensorIsSchedule";
import { staticPartitions } from "./staticPartitions";
import { subsettableMultiAsset } from "./subsettableMultiAsset";
import { tickDuringRun } from "./tickDuringRun";
import { tickRequestsAllPartitions } from "./tickRequestsAllPartitions";
import { unresolved } from "./unresolved";
import { windowPadding } from "./windowPadding";

/** In the order of the manual. */
export const DAGSTER_RULES: readonly Rule[] = [
  onCronInversion,
  partitionedUpstream,
  catchupRunStorm,
  freshnessAsTask,
  mixedPartitionUpstreams,
  eagerIsAny,
  partitionKeyOffset,
  partitionKeyFormat,
  dstDivergence,
  needsNewerAirflow,
  latestWindowOnly,
  tickDuringRun,
  tickRequestsAllPartitions,
  conditionNeedsReview,
  legacyAutomation,
  cronDialect,
  scheduleWithoutKey,
  repeatedKey,
  computedRunConfig,
  sensorIsSchedule,
  sensorIsAssetSchedule,
  queueSensor,
  pollingSensor,
  runStatusSensor,
  partitionMapping,
  selfDependency,
  windowPadding,
  staticPartitions,
  dynamicPartitions,
  multiPartitions,
  backfillPolicy,
  overlappingJobs,
  subsettableMultiAsset,
  externalAsset,
  ioManager,
  retryBackoff,
  blockingCheck,
  dbtAssetUri,
  lostInAirflow,
  dagsterCloudEnv,
  unresolved,
];
