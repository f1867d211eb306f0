/**
 * Reads test/fixtures/rules/<rule>/*.py. What comes before the first case is put in front of every case.
 *
 *   # == The title of a case
 *   @dg.asset(code_version="3")
 *   #                      ^^^ hint [subject, subject] part of the message
 *   # -- another/file.py
 *
 * Carets mark the first line of the range; `#^` counts from column zero. A case without a mark must be quiet.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Mark {
  place: string;
  severity: string;
  subjects: string[];
  fragment: string;
}

export interface Case {
  title: string;
  files: Record<string, string>;
  marks: Mark[];
}

export const FIXTURES = join(import.meta.dirname, "../../fixtures/rules");
const MARK = /^#( *)(\^+) (\w+) \[(.*?)\] ?(.*)$/;

export function placeOf(file: string, line: number, from: number, to: number) {
  return `${file}:${line + 1}:${from}-${to}`;
}

export function casesOf(rule: string): Case[] {
  return readdirSync(join(FIXTURES, rule)).flatMap((name) => {
    const [prelude, ...cases] = readFileSync(join(FIXTURES, rule, name), "utf8").split(/^# == /m);
    return cases.map((text) => {
      const [title, ...lines] = text.split("\n");
      return { title, ...read([...prelude.split("\n"), ...lines]) };
    });
  });
}

function read(lines: string[]) {
  let file = "definitions.py";
  const texts: Record<string, string[]> = { [file]: [] };
  const marks: Mark[] = [];
  for (const line of lines) {
    const [, gap, carets, severity, subjects, fragment] = MARK.exec(line) ?? [];
    if (line.startsWith("# -- ")) texts[(file = line.slice(5))] = [];
    else if (!carets) texts[file].push(line);
    else {
      const place = placeOf(file, texts[file].length - 1, gap ? gap.length + 1 : 0, gap.length + 1 + carets.length);
      marks.push({ place, severity, subjects: subjects.split(", ").filter(Boolean), fragment });
    }
  }
  return { files: Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text.join("\n")])), marks };
}
