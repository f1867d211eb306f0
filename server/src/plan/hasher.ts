/** Hashes Python values with all that they lead to. Comments, layout and position make no difference. */
import { dirname, parse, sep } from "node:path";
import { hashOf } from "../hash";
import { PyDict, PySet, Sequence } from "../python/containers";
import type { Evaluation } from "../python/evaluation";
import { PyObject } from "../python/heap";
import type { Program } from "../python/program";
import type { Text } from "../python/syntax/span";
import { Bytes, ClassValue, Float, FunctionValue, Instance, NativeObject, Unknown } from "../python/values";
import { syntaxOf, type Syntax } from "./codeShape";
import { OuterValues } from "./outerValues";
import type { Trace } from "./sourceTrace";

/** Fields of the model that say where a definition is, or that lead to another definition with a hash of its own. */
const LEFT_OUT = new Set(["origin", "why", "doubt", "computation", "job", "jobs", "checks"]);

const FOLDER_MARK = "<project folder>";

export function digest(content: string | Uint8Array, length: number): string {
  return hashOf("sha256", content).toString("hex").slice(0, length);
}

/** What one object is in itself, and the functions, classes and containers that it leads to. */
interface Summary {
  readonly hash: string;
  readonly next: readonly PyObject[];
  /** Of a function or class, as it was when summarized. */
  readonly syntax?: Syntax;
  readonly traces: readonly Trace[];
  readonly metFolder: boolean;
}

/** How the project's own folder is hashed, where code has reached it through `__file__`. */
export type Folder = "anywhere" | "where it is";

const summariesFor = { anywhere: new WeakMap<PyObject, Summary>(), "where it is": new WeakMap<PyObject, Summary>() };

export class Hasher {
  /** The functions and classes that were reached. */
  readonly code = new Set<Syntax>();
  /** The source that stood in for values. */
  readonly traces = new Set<Trace>();

  /** Whether any hash would differ under the other `Folder`. */
  metFolder = false;
  private readonly withoutFolder: (text: string) => string;

  constructor(
    private readonly program: Program,
    private readonly folder: Folder,
  ) {
    this.withoutFolder = folderMasker(program);
  }

  /** Covers everything that can be reached. The order in which it is reached does not count, so cycles do no harm. */
  hash(...parts: unknown[]): string {
    const reached = new Set<PyObject>();
    const text = this.spell(parts, reached);
    this.metFolder ||= text.includes(FOLDER_MARK);
    const hashes = new Set<string>();
    for (const object of reached) {
      const { hash, next, traces, metFolder } = this.summaryOf(object);
      this.metFolder ||= metFolder;
      for (const trace of traces) this.traces.add(trace);
      hashes.add(hash);
      for (const each of next) reached.add(each);
    }
    return digest(text + [...hashes].sort().join(), 8);
  }

  private summaryOf(object: PyObject): Summary {
    const definition =
      object instanceof FunctionValue ? object : object instanceof ClassValue ? object.definition : undefined;
    const syntax = definition && syntaxOf(definition.node);
    if (syntax) this.code.add(syntax);
    const summaries = summariesFor[this.folder];
    const known = summaries.get(object);
    if (known && known.syntax === syntax && known.traces.every((trace) => trace.holds())) return known;
    const next = new Set<PyObject>();
    const outer = definition && new OuterValues(this.program, definition.scope);
    const code = syntax && [syntax.shape, outer?.readBy(syntax)];
    const contents = object instanceof FunctionValue ? outer?.defaultsOf(object) : contentsOf(object);
    const text = this.spell([code, contents], next);
    const metFolder = text.includes(FOLDER_MARK);
    const summary = { hash: digest(text, 16), next: [...next], syntax, traces: outer?.traces ?? [], metFolder };
    summaries.set(object, summary);
    return summary;
  }

  /** Plain data as text. Python objects are only named, and are added to `reached`. */
  private spell(data: unknown, reached: Set<PyObject>): string {
    return JSON.stringify(data, (field, value: unknown) => {
      if (value instanceof PyObject) {
        reached.add(value);
        return value instanceof FunctionValue || value instanceof ClassValue ? value.name : "object";
      }
      const isSpan = typeof value === "object" && value !== null && "unit" in value;
      if (isSpan || LEFT_OUT.has(field)) return undefined;
      if (typeof value === "string") return this.folder === "anywhere" ? this.withoutFolder(value) : value;
      return value instanceof Map ? [...value] : typeof value === "bigint" ? String(value) : value;
    });
  }
}

/** Spells the paths within a project in one way, wherever it is and on any system. */
function folderMasker(program: Program): (text: string) => string {
  const [root = sep] = program.host.roots;
  const forward = (path: string): string => path.replaceAll("\\", "/");
  const anchor = forward(parse(root).root);
  const spellings = dirname(root) === root ? [] : [...new Set([root, forward(root)])];
  const isWritten = ({ module }: Evaluation): boolean =>
    spellings.some((spelling) => program.source(module.path)?.text.includes(spelling));
  let isSpeltOut: boolean | undefined;
  return (text) => {
    // A path also holds its anchor, which on Windows names the drive.
    if (text === anchor) return "/";
    const spelling = spellings.find((each) => text.includes(each));
    // A path that the source spells out is the same wherever the project is.
    if (!spelling || (isSpeltOut ??= program.evaluations().some(isWritten))) return text;
    return forward(text.replaceAll(spelling, FOLDER_MARK));
  };
}

/** Tells whether all the source that a hasher has read is still as it was. */
export class SourceWatch {
  /** The code that was hashed in each file, and the latest text in which all of it was unchanged. */
  private readonly files: { readonly file: Text; text: string; readonly code: readonly Syntax[] }[];
  private readonly traces: readonly Trace[];
  private revision: number;

  constructor(
    { code, traces }: Hasher,
    private readonly program: Program,
  ) {
    const byFile = Map.groupBy(code, (syntax) => syntax.code.unit.file);
    this.files = Array.from(byFile, ([file, inFile]) => ({ file, text: file.text, code: inFile }));
    this.traces = [...traces];
    this.revision = program.revision;
  }

  holds(): boolean {
    if (this.revision === this.program.revision) return true;
    for (const read of this.files) {
      if (read.text === read.file.text) continue;
      if (read.code.some((syntax) => syntaxOf(syntax.code) !== syntax)) return false;
      read.text = read.file.text;
    }
    if (!this.traces.every((trace) => trace.holds())) return false;
    this.revision = this.program.revision;
    return true;
  }
}

function contentsOf(object: PyObject): unknown {
  if (object instanceof Float) return object.value;
  if (object instanceof Bytes) return object.latin1;
  if (object instanceof Sequence) return object.items;
  if (object instanceof PyDict) return object.entries();
  if (object instanceof PySet) return [...object.slots.values()];
  if (object instanceof Instance) return [object.cls, object.attributes];
  if (object instanceof Unknown) return [object.display, object.origin?.call.args, object.origin?.call.kwargs];
  // Of a library's object, such as an EnvVar or a path, the text says what it stands for.
  return object instanceof NativeObject ? Object.values(object).filter((each) => typeof each === "string") : null;
}
