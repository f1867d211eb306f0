/** The data files that come along: those which the kept code names, and finds from `__file__`. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { displayPath, isWithin } from "../../paths";
import { DiskHost } from "../../python/diskHost";
import type { FileHost } from "../../python/fileHost";
import { type Span, textOf } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import type { Issue } from "../rewrite/surroundings";
import type { GeneratedFile } from "../types";
import type { Module } from "./module";
import type { Modules } from "./modules";
import type { Piece } from "./pieces";

/** Credentials stay behind, as the output may well be committed. */
const SECRET = /(^|\/)id_[a-z0-9]+$|\.(pem|key|p8|p12|pfx|keytab)$|secret|credential/i;

/** So do hidden files, code, notes, and the files of variables that a deployment sets in its own way. */
const NO_DATA = /^\.|^__pycache__$|^node_modules$|\.(py[cio]?|env)$|^readme\b/i;

function isWithheld(root: string, path: string): boolean {
  return displayPath(root, path)
    .split("/")
    .some((part) => SECRET.test(part) || NO_DATA.test(part));
}

/** Past this, a file or folder is taken to be the project's data, not part of its code. */
const MOST = { files: 2000, bytes: 20 * 2 ** 20 };

function isSmall(paths: readonly string[]): boolean {
  return paths.length <= MOST.files && paths.reduce((total, path) => total + statSync(path).size, 0) <= MOST.bytes;
}

/** A string in the code, which may be part of a path. */
interface Text {
  readonly span: Span;
  readonly value: string;
  /** It is joined to a path, so it is one for sure. */
  readonly isJoined: boolean;
}

function textsIn(piece: Piece): { readonly texts: Text[]; readonly usesOwnPath: boolean } {
  const texts: Text[] = [];
  let usesOwnPath = false;
  walk(piece.nodes, (node, parent) => {
    usesOwnPath ||= node.kind === "Name" && node.id === "__file__";
    if (node.kind !== "Constant" || node.type !== "str" || !/^[^\n\0]{1,200}$/.test(node.value)) return;
    const isArgument =
      parent?.kind === "Call" && /(join|joinpath|with_name|file_relative_path)$/.test(textOf(parent.func));
    texts.push({
      span: node,
      value: node.value,
      isJoined: isArgument || (parent?.kind === "BinOp" && parent.op === "/"),
    });
  });
  return { texts, usesOwnPath };
}

/** The files that one string names: a file, those of a folder, or those that match a pattern. */
interface Named {
  readonly text: Text;
  readonly paths: readonly string[];
  /** Why they stay behind, if they do. */
  readonly obstacle?: string;
}

export class DataFiles {
  private readonly host: FileHost;

  constructor(private readonly modules: Modules) {
    this.host = new DiskHost([modules.analysis.root]);
  }

  files(pieces: readonly Piece[]): GeneratedFile[] {
    const named = pieces.flatMap((piece) => this.namedBy(piece));
    const paths = new Set(named.flatMap((each) => (each.obstacle ? [] : each.paths)));
    const realRoot = realpathSync(this.modules.analysis.root);
    // A link with a harmless name may lead to a secret.
    const harmless = [...paths].filter((path) => !isWithheld(realRoot, realpathSync(path)));
    return harmless.sort().map((path) => ({
      path: `${this.modules.outputFolder(dirname(path))}/${basename(path)}`,
      content: readFileSync(path),
      sources: [path],
    }));
  }

  /** The paths that code builds from `__file__`, and at which it will find nothing. */
  leftBehind(piece: Piece): Issue[] {
    if (!piece.nodes.some((node) => textOf(node).includes("__file__"))) return [];
    return this.namedBy(piece).flatMap(({ text: { span, value, isJoined }, obstacle }) =>
      obstacle && isJoined ? { span, reason: `${value} is not brought along: ${obstacle}` } : [],
    );
  }

  private namedBy(piece: Piece): Named[] {
    const { texts, usesOwnPath } = textsIn(piece);
    const folder = dirname(piece.module.path);
    const folders = new Set(this.basesOf(piece.module));
    const named: Named[] = [];
    for (const text of texts) {
      const { value } = text;
      const add = (paths: string[]): number =>
        named.push({ text, paths, obstacle: isSmall(paths) ? undefined : "it is too large" });
      if (usesOwnPath && /^\*?\.\w+$/.test(value))
        add(this.inside(folder, false).filter((path) => extname(path) === value.replace("*", "")));
      const relative = value.replace(/^\/+/, "").replace(/(^|\/)[^/]*[*{%].*/, "");
      // A word such as "sql" names a folder only next to `__file__`; elsewhere it takes a file's name to be sure.
      if (!/\w/.test(relative) || !(usesOwnPath || /\w\.\w+$|\w\//.test(value))) continue;
      for (const path of Array.from(folders, (base) => resolve(base, relative))) {
        const kind = this.host.kind(path);
        if (!this.isCarried(path)) {
          if (kind === "file" && SECRET.test(relative)) named.push({ text, paths: [], obstacle: "it may be a secret" });
        } else if (kind === "file") add([path]);
        else if (kind === "directory" && !isWithin(path, folder)) {
          folders.add(path);
          add(this.inside(path, true));
        }
      }
    }
    return named;
  }

  /** The folders from which a path may have been built, if the module or one that it imports reads `__file__`. */
  private basesOf(module: Module): string[] {
    const { root } = this.modules.analysis;
    const imported = [...module.imports.values()].flatMap(({ statement }) =>
      statement.kind === "ImportFrom" ? (this.modules.find(statement.module ?? "", module, statement.level) ?? []) : [],
    );
    const bases = new Set<string>();
    for (const { path, text } of [module, ...imported]) {
      if (!text.includes("__file__")) continue;
      for (let folder = dirname(path); isWithin(root, folder) && !bases.has(folder); folder = dirname(folder))
        bases.add(folder);
    }
    return [...bases];
  }

  private isCarried(path: string): boolean {
    const { root, settings } = this.modules.analysis;
    if (!isWithin(root, path) || isWithin(resolve(root, settings.output), path)) return false;
    return !isWithheld(root, path);
  }

  /** `entered` has the real paths of the folders seen, since links may lead in circles. */
  private inside(folder: string, deep: boolean, entered = new Set<string>()): string[] {
    const real = realpathSync(folder);
    if (entered.has(real)) return [];
    entered.add(real);
    return (this.host.list(folder) ?? []).flatMap(({ name, kind }) => {
      const path = join(folder, name);
      if (!this.isCarried(path)) return [];
      return kind === "file" ? [path] : deep ? this.inside(path, true, entered) : [];
    });
  }
}
