import type { AirflowProject } from "../../../airflow/model";
import { moduleOf, type Release } from "../../../airflow/versions";
import type { FileChange } from "../../../emit/types";
import type { Node } from "../../../python/syntax/ast";
import { locate, type Span, type Text } from "../../../python/syntax/span";
import { walk } from "../../../python/syntax/walk";
import type { Fix } from "../../types";
import { FileEdit, statementsOf } from "./fileEdit";

export interface Editor {
  /** The edits to the file that a span is in. */
  at(span: Span): FileEdit;
  create(path: string, text: string): void;
}

/** All that `edit` does, in however many files, is one change. */
export function fix(title: string, edit: (editor: Editor) => void): Fix {
  return {
    title,
    changes() {
      const files = new Map<string, FileEdit>();
      const created: FileChange[] = [];
      edit({
        at({ unit: { file } }) {
          const known = files.get(file.path) ?? new FileEdit(file);
          files.set(file.path, known);
          return known;
        },
        create: (path, text) => created.push({ kind: "create", path, text }),
      });
      return [
        ...created,
        ...Array.from(files, ([path, file]): FileChange => ({ kind: "edit", path, edits: file.finish() })),
      ];
    },
  };
}

export function replacing(title: string, span: Span, text: string): Fix {
  return fix(title, (editor) => editor.at(span).replace(span, text));
}

/** The local name of one of Airflow's own, imported from where this release has it. */
export function airflowName(file: FileEdit, name: string, release: Release): string {
  return file.from(moduleOf(name, release) ?? "airflow.sdk", name);
}

const callCounts = new WeakMap<AirflowProject, Map<Span, number>>();

/** A call in a loop or a factory makes several DAGs or tasks, and an edit meant for one would change them all. */
export function makesOnlyOne(project: AirflowProject, call: Span): boolean {
  let counts = callCounts.get(project);
  if (!counts) {
    callCounts.set(project, (counts = new Map()));
    for (const dag of project.dags) {
      const tasks = dag.tasks.filter(({ origin }) => origin.call !== dag.origin.call);
      for (const { origin } of [dag, ...tasks]) counts.set(origin.call, (counts.get(origin.call) ?? 0) + 1);
    }
  }
  return counts.get(call) === 1;
}

export function contains(outer: Span, inner: Span): boolean {
  const [around, within] = [locate(outer), locate(inner)];
  return around.path === within.path && around.start <= within.start && within.end <= around.end;
}

/** The nodes around a span, from the nearest outwards. */
export function nodesAround(span: Span, file: Text = span.unit.file): Node[] {
  const around: Node[] = [];
  walk(statementsOf(file), (node) => node !== span && contains(node, span) && around.unshift(node));
  return around;
}
