import type { AirflowProject } from "../../../airflow/model";
import { moduleOf, type Release } from "../../../airflow/versions";
import { perObject } from "../../../collections";
import type { FileChange } from "../../../emit/types";
import type { Span } from "../../../python/syntax/span";
import type { Fix } from "../../types";
import { FileEdit } from "./fileEdit";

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

const callCounts = perObject(({ dags }: AirflowProject) => {
  const counts = new Map<Span, number>();
  for (const dag of dags) {
    const tasks = dag.tasks.filter(({ origin }) => origin.call !== dag.origin.call);
    for (const { origin } of [dag, ...tasks]) counts.set(origin.call, (counts.get(origin.call) ?? 0) + 1);
  }
  return counts;
});

/** A call in a loop or a factory makes several DAGs or tasks, and an edit meant for one would change them all. */
export function makesOnlyOne(project: AirflowProject, call: Span): boolean {
  return callCounts(project).get(call) === 1;
}
