import { join } from "node:path";
import { DiskHost } from "../../../server/src/python/diskHost";
import type { Library } from "../../../server/src/python/library";
import { Program } from "../../../server/src/python/program";
import { textOf } from "../../../server/src/python/syntax/span";
import { Unknown } from "../../../server/src/python/values";
import { writeProject } from "../../support/project";

/** `engine.define(name)` records a definition, as an engine's model would. */
export const ENGINE: Library = {
  modules: {
    engine: () => ({
      define(call) {
        const { runtime } = call;
        const args = call.bind("name");
        const name = args.get("name");
        runtime.record({
          name: name instanceof Unknown ? name.display : name,
          written: textOf(args.span("name")),
          stack: runtime.stack().map(textOf),
          conditions: runtime.conditions.map(({ span, holds }) => (holds ? "" : "not ") + textOf(span)),
        });
        return name;
      },
    }),
  },
};

export function open(files: Record<string, string>, options = {}) {
  const root = writeProject(files);
  const host = new DiskHost([root]);
  const program = new Program({ host, libraries: [ENGINE], ...options });
  const evaluate = (name: string) => program.evaluateFile(join(root, name));
  return {
    root,
    host,
    program,
    evaluate,
    edit(name: string, text: string | undefined) {
      host.setOverlay(join(root, name), text);
      return program.fileChanged(join(root, name)).invalidated;
    },
    show: (file: string, name: string) => show(program, evaluate(file), name),
  };
}

/** The `repr` of a global. An unknown is shown as `?`, then what it may be or its known parts. */
export function show(program: Program, evaluation, name: string) {
  return program.task(evaluation, `show ${name}`, (runtime) => {
    const text = (value) => {
      if (value instanceof Unknown) return `?${value.alternatives?.map(text).sort().join("|") ?? value.display}`;
      if (value?.doubt) return `?[${runtime.list(value).map(text).join(", ")}]`;
      const shown = runtime.repr(value);
      return shown instanceof Unknown ? shown.display : shown;
    };
    const value = evaluation.module.attributes.get(name);
    return value === undefined ? "unbound" : text(value);
  }).result;
}

/** Evaluates one file. */
export function run(source: string, options = {}) {
  const project = open({ "main.py": source }, options);
  const evaluation = project.evaluate("main.py");
  return {
    ...project,
    evaluation,
    records: evaluation.records as any[],
    problems: evaluation.problems.map((problem) => problem.message),
    value: (name = "x") => project.show("main.py", name),
  };
}
