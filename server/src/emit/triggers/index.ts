export { dagArguments, dagBody } from "./dag";
export { TRIGGER_NAMES } from "./dialects";
export { mappingExpression, partitionsExpression, partitionsName } from "./partitions";
export { scheduleExpression } from "./schedule";
export { triggerTask } from "./tasks";
export { templateFiles } from "./templates";
