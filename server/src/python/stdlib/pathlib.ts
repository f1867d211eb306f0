import type { Call } from "../call";
import { PyIterator } from "../containers";
import { pyError } from "../errors";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { type ClassValue, NativeObject, type Value } from "../values";
import { openFile, readFile } from "./files";
import { entriesOf, expandGlob, matchesWildcard } from "./folders";
import { absolute, joinPaths, kindAt, missing, pathArgument, pathText, rootOf, withoutHome } from "./paths";
import { allowOnly, comparisons, flag, known, list, textOr, tuple } from "./support";

class Path extends NativeObject {
  readonly root: string;
  readonly names: readonly string[];
  readonly text: string;

  constructor(...parts: string[]) {
    super();
    const joined = joinPaths(parts);
    this.root = rootOf(joined);
    this.names = joined
      .slice(this.root.length)
      .split("/")
      .filter((name) => name !== "" && name !== ".");
    this.text = this.root + this.names.join("/") || ".";
  }

  get cls(): ClassValue {
    return pathClass();
  }

  get name(): string {
    return this.names.at(-1) ?? "";
  }

  get suffix(): string {
    return /(?<=.)\.[^.]+$/s.exec(this.name)?.[0] ?? "";
  }

  get stem(): string {
    return this.name.slice(0, this.name.length - this.suffix.length);
  }

  ancestor(levels: number): Path {
    return new Path(this.root, this.names.slice(0, -levels).join("/"));
  }

  withName(name: string): Path {
    if (this.name === "" || name === "" || name.includes("/")) throw pyError("ValueError", `Invalid name '${name}'`);
    return new Path(this.ancestor(1).text, name);
  }

  /** Undefined if it does not lie under `base`. */
  relativeTo(base: Path): Path | undefined {
    const isUnder = base.root === this.root && base.names.every((name, index) => name === this.names[index]);
    return isUnder ? new Path(this.names.slice(base.names.length).join("/")) : undefined;
  }

  override hashKey(): string {
    return `path ${this.text}`;
  }
}

export function pathValue(runtime: Runtime, path: Value): Value {
  return new Path(pathText(runtime, path));
}

function pathOf(call: Call, ...first: string[]): Path {
  allowOnly(call, Infinity);
  return new Path(...first, ...call.args.map((part) => pathText(call.runtime, part)));
}

/** Paths sort by their parts. */
function order(self: Path, other: Value): number | undefined {
  if (!(other instanceof Path)) return undefined;
  const [left, right] = [self.text.replaceAll("/", "\0"), other.text.replaceAll("/", "\0")];
  return left === right ? 0 : left < right ? -1 : 1;
}

function matches(self: Path, call: Call): boolean {
  const { root, names } = pathOf(call);
  if (names.length > self.names.length || (root && (root !== self.root || names.length < self.names.length)))
    return false;
  return names.every((pattern, index) => matchesWildcard(self.names.at(index - names.length) ?? "", pattern));
}

function find(self: Path, call: Call, prefix: string): PyIterator {
  allowOnly(call, 1, "pattern");
  const found = expandGlob(call.runtime, self.text, prefix + call.text(0, "pattern"), {
    isPathlib: true,
    isRecursive: true,
  });
  return PyIterator.over(found.map((path) => new Path(path)));
}

const purePathClass = once((): ClassValue =>
  nativeClass("pathlib.PurePath", Path, {
    construct: (call) => pathOf(call),
    properties: {
      name: (self) => self.name,
      stem: (self) => self.stem,
      suffix: (self) => self.suffix,
      suffixes: (self) =>
        list(
          self.suffix
            ? self.name
                .replace(/^\.+/, "")
                .split(".")
                .slice(1)
                .map((each) => `.${each}`)
            : [],
        ),
      parent: (self) => self.ancestor(1),
      parents: (self) => tuple(...self.names.map((_, index) => self.ancestor(index + 1))),
      parts: (self) => tuple(...(self.root ? [self.root] : []), ...self.names),
      anchor: (self) => self.root,
      root: (self) => self.root,
    },
    methods: {
      ...comparisons(order),
      __str__: (self) => self.text,
      __fspath__: (self) => self.text,
      __repr__: (self, call) => `PosixPath(${known(call.runtime.repr(self.text))})`,
      __truediv__: (self, call) => pathOf(call, self.text),
      __rtruediv__: (self, call) => new Path(pathArgument(call), self.text),
      as_posix: (self) => self.text,
      joinpath: (self, call) => pathOf(call, self.text),
      is_absolute: (self) => self.root !== "",
      is_relative_to: (self, call) => self.relativeTo(pathOf(call)) !== undefined,
      relative_to: (self, call) => {
        const relative = self.relativeTo(pathOf(call));
        if (!relative) throw pyError("ValueError", `'${self.text}' is not in the subpath of '${pathOf(call).text}'`);
        return relative;
      },
      with_name: (self, call) => self.withName(call.text(0, "name")),
      with_stem: (self, call) => self.withName(call.text(0, "stem") + self.suffix),
      with_suffix: (self, call) => {
        const suffix = call.text(0, "suffix");
        if (!/^(?:\..+)?$/.test(suffix)) throw pyError("ValueError", `Invalid suffix '${suffix}'`);
        return self.withName(self.stem + suffix);
      },
      match: matches,
    },
  }),
);

const pathClass = once((): ClassValue =>
  nativeClass("pathlib.Path", Path, {
    bases: [purePathClass()],
    statics: { cwd: (call) => new Path(absolute(call.runtime, ".")), home: (call) => withoutHome(call.runtime, "~") },
    methods: {
      absolute: (self, call) => new Path(absolute(call.runtime, "."), self.text),
      resolve: (self, call) => {
        if (flag(call, 0, "strict") && !kindAt(call.runtime, self.text)) missing(self.text);
        return new Path(absolute(call.runtime, self.text));
      },
      expanduser: (self, call) => new Path(withoutHome(call.runtime, self.text)),
      exists: (self, call) => kindAt(call.runtime, self.text) !== undefined,
      is_file: (self, call) => kindAt(call.runtime, self.text) === "file",
      is_dir: (self, call) => kindAt(call.runtime, self.text) === "directory",
      iterdir: (self, call) =>
        PyIterator.over(entriesOf(call.runtime, self.text).map(({ name }) => new Path(self.text, name))),
      glob: (self, call) => find(self, call, ""),
      rglob: (self, call) => find(self, call, "**/"),
      open: (self, call) => openFile(self.text, call),
      read_text: (self, call) => readFile(call.runtime, self.text, "r", textOr(call, 0, "encoding", "utf-8")).read(),
      read_bytes: (self, call) => readFile(call.runtime, self.text, "rb").read(),
      mkdir: () => null,
    },
  }),
);

export function pathlib(): Members {
  return { Path: pathClass(), PosixPath: pathClass(), PurePath: purePathClass(), PurePosixPath: purePathClass() };
}
