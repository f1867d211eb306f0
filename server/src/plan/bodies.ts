/** Editing a function's body leaves its code location as it is, so what the plan reads from bodies is watched apart. */
import { areUnchanged, noteRead, type Reads, recording } from "../airflow/memo";
import { dataVersionIn, versionReporters } from "../dagster/bodies/dataVersions";
import { paddingIn, windowReaders } from "../dagster/bodies/padding";
import { functionsBehind, scheduleRequestsOf, sensorBodyOf } from "../dagster/bodies/sensor";
import type { Requests, SensorBody } from "../dagster/bodies/types";
import type { Asset, CodeLocation, Schedule, Sensor } from "../dagster/model";
import type { Span } from "../python/syntax/span";
import type { Drafts } from "./drafts";

type Trigger = Schedule | Sensor;

function noteBodies(trigger: Trigger): void {
  for (const { node } of functionsBehind(trigger)) noteRead(node.unit.file);
}

export function currentBodyOf(sensor: Sensor, location: CodeLocation): SensorBody | undefined {
  const body = sensorBodyOf(sensor, location);
  noteBodies(sensor);
  return body;
}

export function currentRequestsOf(trigger: Trigger, location: CodeLocation): Requests | undefined {
  if (!("form" in trigger)) return currentBodyOf(trigger, location)?.requests;
  const requests = scheduleRequestsOf(trigger, location);
  noteBodies(trigger);
  return requests;
}

export function currentPaddingOf(asset: Asset): Span[] {
  const readers = windowReaders(asset);
  for (const { unit } of readers) noteRead(unit.file);
  return readers.length > 0 ? paddingIn(readers) : [];
}

export function currentDataVersionUse(asset: Asset): Span | undefined {
  const functions = versionReporters(asset);
  for (const { unit } of functions) noteRead(unit.file);
  return dataVersionIn(functions);
}

/** What a trigger's function does, without the places where it does so. */
function doingsOf({ location }: Pick<Drafts, "location">, trigger: Trigger): string {
  const facts = "form" in trigger ? currentRequestsOf(trigger, location) : currentBodyOf(trigger, location);
  if (!facts) return "";
  const { source, requests, cursor } = "requests" in facts ? facts : { source: null, requests: facts, cursor: null };
  const given = Object.values(requests).map((each: unknown) => (typeof each === "object" ? true : each));
  return JSON.stringify([source, given, !!cursor]);
}

/** Makes the step that is running depend on what the trigger's function does. */
export function dependOnBody(drafts: Drafts, trigger: Trigger): void {
  drafts.ask(doingsOf, trigger);
}

export class BodyWatch {
  private readonly watched: { readonly trigger: Trigger; readonly doings: string; reads: Reads }[] = [];

  constructor(private readonly drafts: Pick<Drafts, "location">) {
    const { schedules, sensors } = drafts.location;
    for (const trigger of [...schedules.filter(({ fn }) => fn), ...sensors]) {
      const reads: Reads = new Map();
      this.watched.push({ trigger, reads, doings: recording(reads, () => doingsOf(drafts, trigger)) });
    }
  }

  /** Whether the triggers' functions still do what they did at first. Only edited files are read again. */
  holds(): boolean {
    for (const each of this.watched) {
      if (areUnchanged(each.reads)) continue;
      const reads: Reads = new Map();
      if (recording(reads, () => doingsOf(this.drafts, each.trigger)) !== each.doings) return false;
      each.reads = reads;
    }
    return true;
  }
}
