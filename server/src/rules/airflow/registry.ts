import type { Rule } from "../types";
import { airflow2Dataset } from "./airflow2Dataset";
import { assetConflict } from "./assetConflict";
import { assetDecoratorMisuse } from "./assetDecoratorMisuse";
import { assetUriNormalised } from "./assetUriNormalised";
import { catchupRunStorm } from "./catchupRunStorm";
import { cronAndAsset } from "./cronAndAsset";
import { cronOffset } from "./cronOffset";
import { dependsOnPastIgnored } from "./dependsOnPastIgnored";
import { dstDivergence } from "./dstDivergence";
import { duplicatedAssetUri } from "./duplicatedAssetUri";
import { eagerIsAny } from "./eagerIsAny";
import { emptyDataInterval } from "./emptyDataInterval";
import { externalTaskSensor } from "./externalTaskSensor";
import { freshnessAsTask } from "./freshnessAsTask";
import { mappedOutlet } from "./mappedOutlet";
import { mapperFormatMismatch } from "./mapperFormatMismatch";
import { missingLogicalDate } from "./missingLogicalDate";
import { mixedPartitionUpstreams } from "./mixedPartitionUpstreams";
import { needsNewerAirflow } from "./needsNewerAirflow";
import { onCronInversion } from "./onCronInversion";
import { orphanAsset } from "./orphanAsset";
import { outletOnEmptyRun } from "./outletOnEmptyRun";
import { outletOnNotification } from "./outletOnNotification";
import { partitionKeyFormat } from "./partitionKeyFormat";
import { partitionKeyOffset } from "./partitionKeyOffset";
import { partitionedUpstream } from "./partitionedUpstream";
import { remembering } from "./remembering";
import { staleTranslation } from "./staleTranslation";
import { translationMismatch } from "./translationMismatch";
import { unpauseFires } from "./unpauseFires";

const ON_AIRFLOW_FILES = [
  onCronInversion,
  eagerIsAny,
  partitionKeyOffset,
  partitionKeyFormat,
  translationMismatch,
  partitionedUpstream,
  mixedPartitionUpstreams,
  catchupRunStorm,
  freshnessAsTask,
  dstDivergence,
  needsNewerAirflow,
  orphanAsset,
  assetConflict,
  duplicatedAssetUri,
  assetUriNormalised,
  outletOnNotification,
  outletOnEmptyRun,
  mappedOutlet,
  cronOffset,
  externalTaskSensor,
  cronAndAsset,
  missingLogicalDate,
  emptyDataInterval,
  dependsOnPastIgnored,
  mapperFormatMismatch,
  assetDecoratorMisuse,
  unpauseFires,
  airflow2Dataset,
].map(remembering);

/** `stale-translation` also reads the bodies of Dagster functions. */
export const AIRFLOW_RULES: readonly Rule[] = [...ON_AIRFLOW_FILES, staleTranslation];
