/** Listing folders: `os`, `glob` and `fnmatch`. Names come sorted, where Python's order is arbitrary. */
import type { Call } from "../call";
import { PyIterator } from "../containers";
import { pyError } from "../errors";
import type { DirectoryEntry } from "../fileHost";
import { type Members, nativeClass } from "../library";
import type { Runtime } from "../runtime";
import { Instance, type Value } from "../values";
import { absolute, joinPaths, kindAt, missing, pathArgument, pathText, rootOf } from "./paths";
import { allowOnly, flag, KEYWORD, knownItems, list, tuple, unmodelled } from "./support";

/** Symbolic links can make a folder its own descendant. */
const DEEPEST = 40;

export function entriesOf(runtime: Runtime, folder: string): readonly DirectoryEntry[] {
  const kind = kindAt(runtime, folder) ?? missing(folder);
  if (kind === "file") throw pyError("NotADirectoryError", `[Errno 20] Not a directory: '${folder}'`);
  const entries = runtime.listDirectory(folder) ?? [];
  runtime.spend(entries.length);
  return entries;
}

function entriesIfAny(runtime: Runtime, folder: string): readonly DirectoryEntry[] {
  return kindAt(runtime, folder || ".") === "directory" ? entriesOf(runtime, folder || ".") : [];
}

/** Compares without backtracking past the last star, so no pattern is slow. */
export function matchesWildcard(name: string, pattern: string): boolean {
  const characters = [...name];
  const tokens = pattern.match(/\[!?\]?[^\]]*\]|./gsu) ?? [];
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < characters.length) {
    const token = tokens[next];
    if (token === "*") [star, resume] = [next++, at];
    else if (token !== undefined && matchesToken(characters[at] ?? "", token)) [at, next] = [at + 1, next + 1];
    else if (star >= 0) [at, next] = [++resume, star + 1];
    else return false;
  }
  return tokens.slice(next).every((token) => token === "*");
}

function matchesToken(character: string, token: string): boolean {
  if (token.length < 3) return token === "?" || token === character;
  const isNegated = token[1] === "!";
  const members = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return members.some(([, low = "", high = low]) => low <= character && character <= high) !== isNegated;
}

interface GlobOptions {
  /** `pathlib` matches hidden names. */
  readonly isPathlib: boolean;
  readonly isRecursive: boolean;
}

export function expandGlob(
  runtime: Runtime,
  base: string,
  pattern: string,
  { isPathlib, isRecursive }: GlobOptions,
): string[] {
  const visible = (folder: string, segment: string): DirectoryEntry[] =>
    entriesIfAny(runtime, folder).filter(({ name }) => isPathlib || segment.startsWith(".") || !name.startsWith("."));
  const below = (folder: string, withFiles: boolean, depth: number): string[] => {
    if (depth > DEEPEST) unmodelled(runtime, `a folder more than ${DEEPEST} deep`);
    return visible(folder, "**").flatMap(({ name, kind }) => {
      const path = joinPaths([folder, name]);
      return kind === "directory" ? [path, ...below(path, withFiles, depth + 1)] : withFiles ? [path] : [];
    });
  };
  const root = rootOf(pattern);
  const segments = pattern.slice(root.length).split("/");
  let paths = [root || base];
  segments.forEach((segment, index) => {
    const isLast = index === segments.length - 1;
    paths = paths.flatMap((folder) => {
      if (segment === "**" && isRecursive) return [joinPaths([folder, ""]), ...below(folder, isLast, 0)];
      if (!/[*?[]/.test(segment)) return [joinPaths([folder, segment])];
      return visible(folder, segment)
        .filter(({ name }) => matchesWildcard(name, segment))
        .map(({ name }) => joinPaths([folder, name]));
    });
  });
  const fits = (path: string): boolean =>
    path.endsWith("/") ? kindAt(runtime, path) === "directory" : kindAt(runtime, path) !== undefined;
  return [...new Set(paths)].filter((path) => path !== "" && fits(path));
}

export function glob(): Members {
  const find = (call: Call): string[] => {
    allowOnly(call, 1, "pathname", "recursive");
    return expandGlob(call.runtime, "", pathArgument(call, 0, "pathname"), {
      isPathlib: false,
      isRecursive: flag(call, KEYWORD, "recursive"),
    });
  };
  return { glob: (call) => list(find(call)), iglob: (call) => PyIterator.over(find(call)) };
}

export function fnmatch(): Members {
  const matches = (call: Call): boolean => matchesWildcard(pathArgument(call, 0, "name"), call.text(1, "pat"));
  return {
    fnmatch: matches,
    fnmatchcase: matches,
    filter: (call) =>
      list(
        knownItems(call.runtime, call.arg(0)).filter((name) => matchesWildcard(call.runtime.text(name), call.text(1))),
      ),
  };
}

/** Lazy, since the caller may prune the list of folders that it was given. */
function* walk(runtime: Runtime, folder: string, depth: number): Generator<Value, undefined> {
  if (depth > DEEPEST) unmodelled(runtime, `a folder more than ${DEEPEST} deep`);
  if (kindAt(runtime, folder) !== "directory") return;
  const entries = entriesOf(runtime, folder);
  const named = (wanted: string): string[] => entries.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  const folders = list(named("directory"));
  yield tuple(folder, folders, list(named("file")));
  for (const name of folders.items) yield* walk(runtime, joinPaths([folder, runtime.text(name)]), depth + 1);
}

function scandir(): (call: Call) => Value {
  const pathOf = (self: Instance): string => String(self.attributes.get("path"));
  const entryClass = nativeClass("os.DirEntry", Instance, {
    methods: {
      __fspath__: pathOf,
      is_dir: (self, call) => kindAt(call.runtime, pathOf(self)) === "directory",
      is_file: (self, call) => kindAt(call.runtime, pathOf(self)) === "file",
    },
  });
  const listingClass = nativeClass("os.ScandirIterator", Instance, {
    methods: {
      __iter__: (self) => self.native ?? null,
      __enter__: (self) => self,
      __exit__: () => null,
      close: () => null,
    },
  });
  return (call) => {
    const folder = pathText(call.runtime, call.optional(0, "path") ?? ".");
    const listing = new Instance(listingClass, call);
    listing.native = PyIterator.over(
      entriesOf(call.runtime, folder).map(({ name }) => {
        const entry = new Instance(entryClass, call);
        entry.attributes.set("name", name).set("path", joinPaths([folder, name]));
        return entry;
      }),
    );
    return listing;
  };
}

export function os(): Members {
  return {
    sep: "/",
    pardir: "..",
    curdir: ".",
    linesep: "\n",
    pathsep: ":",
    fspath: (call) => pathArgument(call),
    getcwd: (call) => absolute(call.runtime, "."),
    listdir: (call) =>
      list(entriesOf(call.runtime, pathText(call.runtime, call.optional(0, "path") ?? ".")).map(({ name }) => name)),
    walk: (call) => {
      allowOnly(call, 1, "top");
      const top = pathArgument(call, 0, "top");
      kindAt(call.runtime, top);
      const steps = walk(call.runtime, top, 0);
      return new PyIterator(() => steps.next().value);
    },
    scandir: scandir(),
    makedirs: () => null,
    mkdir: () => null,
  };
}
