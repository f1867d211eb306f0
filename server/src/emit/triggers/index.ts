export { dagArguments, dagBody } from "./dag";
export { TRIGGER_NAMES } from "./dialects";
export { mappingExpression, partitionsName } from "./partitions";
export { triggerTask } from "./tasks";
export { templateFiles } from "./templates";
