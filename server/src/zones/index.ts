export * from "./calendar";
export { formatInstant, parseInstant, parseIso, type ParsedTime } from "./iso";
export * from "./offsets";
export { formatInZone, strftime } from "./strftime";
export { strptime } from "./strptime";
