/** `os.path`. Paths follow POSIX; on Windows the workspace's own paths keep their drive or share, and get forward slashes. */
import { posix, sep } from "node:path";
import type { Call } from "../call";
import { pyError } from "../errors";
import type { FileKind } from "../fileHost";
import type { Members } from "../library";
import type { Runtime } from "../runtime";
import { Unknown, type Value } from "../values";
import { known, tuple, unmodelled } from "./support";

const ROOT = sep === "/" ? /^(?:\/\/(?!\/)|\/)/ : /^(?:[A-Za-z]:|\/\/[^/]+\/[^/]+)?\//;

/** A path of this machine as Python code sees it. */
export function withForwardSlashes(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

export function rootOf(path: string): string {
  return ROOT.exec(path)?.[0] ?? "";
}

/** The text of a string or a path object. Throws an unknown, or raises TypeError. */
export function pathText(runtime: Runtime, value: Value): string {
  const method = typeof known(value) === "string" ? undefined : runtime.findAttribute(value, "__fspath__");
  return withForwardSlashes(runtime.text(method === undefined ? value : runtime.call(method)));
}

export function pathArgument(call: Call, index = 0, name = "path"): string {
  return pathText(call.runtime, call.arg(index, name));
}

export function joinPaths(parts: readonly string[]): string {
  return parts.reduce(
    (path, part) => (rootOf(part) ? part : path === "" || path.endsWith("/") ? path + part : `${path}/${part}`),
    "",
  );
}

function normalize(path: string): string {
  const root = rootOf(path);
  const rest = posix.normalize((root ? "/" : "") + path.slice(root.length)).replace(/^\/|\/$/g, "");
  return root + rest || ".";
}

/** Symbolic links are not followed. */
export function absolute(runtime: Runtime, path: string): string {
  return normalize(joinPaths([pathText(runtime, runtime.workingDirectory), path]));
}

function split(path: string): [head: string, tail: string] {
  const cut = path.lastIndexOf("/") + 1;
  const head = path.slice(0, cut);
  return [/^\/*$/.test(head) || head === rootOf(head) ? head : head.replace(/\/+$/, ""), path.slice(cut)];
}

/** What is at a path. Outside the workspace that cannot be known. */
export function kindAt(runtime: Runtime, path: string): FileKind | undefined {
  if (!runtime.inWorkspace(path)) throw runtime.unknown(`${path} is outside the workspace`);
  return path === "" ? undefined : runtime.fileKind(path);
}

export function missing(path: string): never {
  throw pyError("FileNotFoundError", `[Errno 2] No such file or directory: '${path}'`);
}

export function withoutHome(runtime: Runtime, path: string): string {
  return path.startsWith("~") ? unmodelled(runtime, "the home folder") : path;
}

function join(call: Call): Value {
  if (call.doubt) return call.doubt;
  const unknown = call.args.find((part) => part instanceof Unknown);
  return unknown?.derive() ?? joinPaths(call.args.map((part) => pathText(call.runtime, part)));
}

export function osPath(): Members {
  const resolve = (call: Call): string => absolute(call.runtime, pathArgument(call));
  const kind = (call: Call): FileKind | undefined => kindAt(call.runtime, pathArgument(call));
  return {
    sep: "/",
    pardir: "..",
    curdir: ".",
    join,
    abspath: resolve,
    realpath: resolve,
    normpath: (call) => normalize(pathArgument(call)),
    dirname: (call) => split(pathArgument(call, 0, "p"))[0],
    basename: (call) => split(pathArgument(call, 0, "p"))[1],
    split: (call) => tuple(...split(pathArgument(call, 0, "p"))),
    splitext: (call) => {
      const path = pathArgument(call, 0, "p");
      const extension = posix.extname(split(path)[1].replace(/^\.+/, ""));
      return tuple(path.slice(0, path.length - extension.length), extension);
    },
    relpath: (call) => {
      const start = absolute(call.runtime, pathText(call.runtime, call.optional(1, "start") ?? "."));
      return posix.relative(`/${start}`, `/${resolve(call)}`) || ".";
    },
    isabs: (call) => rootOf(pathArgument(call, 0, "s")) !== "",
    expanduser: (call) => withoutHome(call.runtime, pathArgument(call)),
    expandvars: (call) =>
      pathArgument(call).replace(/\$(?:(\w+)|\{([^}]*)\})/g, (whole, bare?: string, braced?: string) =>
        call.runtime.text(call.runtime.variable(bare ?? braced ?? "") ?? whole),
      ),
    exists: (call) => kind(call) !== undefined,
    isfile: (call) => kind(call) === "file",
    isdir: (call) => kind(call) === "directory",
  };
}
