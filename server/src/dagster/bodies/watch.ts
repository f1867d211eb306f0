/** Editing a function's body leaves its code location as it is, so what was read from bodies is watched apart. */
import { textOf, type Span, type Text } from "../../python/syntax/span";
import { FunctionValue } from "../../python/values";
import type { Asset, CodeLocation, Schedule, Sensor } from "../model";
import { dataVersionUse } from "./dataVersions";
import { opsIn } from "./ops";
import { paddingOf, windowReaders } from "./padding";
import { functionsBehind, scheduleRequestsOf, sensorBodyOf } from "./sensor";

type Definition = Asset | Schedule | Sensor;

export class BodyWatch {
  private readonly facts = new Map<Definition, string>();
  private readonly files = new Map<Text, { text: string; readonly readers: Set<Definition> }>();

  constructor(private readonly location: CodeLocation) {
    const { assets, schedules, sensors } = location;
    for (const each of [...assets.values(), ...schedules, ...sensors]) this.facts.set(each, this.read(each));
  }

  /** Whether the bodies still do what they did at first. Only edited files are read again. */
  holds(): boolean {
    for (const [file, seen] of this.files) {
      if (seen.text === file.text) continue;
      if ([...seen.readers].some((each) => this.read(each) !== this.facts.get(each))) return false;
      seen.text = file.text;
    }
    return true;
  }

  /** A definition's facts, without their places. */
  private read(definition: Definition): string {
    if ("key" in definition) {
      for (const { fn } of opsIn(definition.computation?.body))
        if (fn instanceof FunctionValue) this.watch(fn.node, definition);
      for (const node of windowReaders(definition)) this.watch(node, definition);
      return paddingOf(definition).map(textOf).join() + (dataVersionUse(definition) ? " versioned" : "");
    }
    const facts =
      "form" in definition ? scheduleRequestsOf(definition, this.location) : sensorBodyOf(definition, this.location);
    for (const { node } of functionsBehind(definition)) this.watch(node, definition);
    return JSON.stringify(facts ?? null, (_name, value: unknown) =>
      value instanceof Object && "unit" in value ? true : value,
    );
  }

  private watch({ unit: { file } }: Span, reader: Definition): void {
    const seen = this.files.get(file) ?? { text: file.text, readers: new Set() };
    this.files.set(file, seen);
    seen.readers.add(reader);
  }
}
