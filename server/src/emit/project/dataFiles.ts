/** The data files that come along: those which the kept code names, and finds from `__file__`. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { displayPath, isWithin } from "../../paths";
import { DiskHost } from "../../python/diskHost";
import type { FileHost } from "../../python/fileHost";
import { walk } from "../../python/syntax/walk";
import type { GeneratedFile } from "../types";
import type { Module } from "./module";
import type { Modules } from "./modules";
import type { Piece } from "./pieces";

/** Credentials stay behind, as the output may well be committed. So do hidden files, code and notes. */
const NEVER =
  /^\.|^__pycache__$|^node_modules$|^id_[a-z0-9]+$|\.(py[cio]?|pem|key|p8|p12|pfx|env|keytab)$|secret|credential|^readme\b/i;

function isWithheld(root: string, path: string): boolean {
  return displayPath(root, path)
    .split("/")
    .some((part) => NEVER.test(part));
}

/** Past this, a file or folder is taken to be the project's data, not part of its code. */
const MOST = { files: 2000, bytes: 20 * 2 ** 20 };

function ifSmall(paths: readonly string[]): readonly string[] {
  if (paths.length > MOST.files) return [];
  return paths.reduce((total, path) => total + statSync(path).size, 0) > MOST.bytes ? [] : paths;
}

function textsIn(piece: Piece): { readonly texts: string[]; readonly usesOwnPath: boolean } {
  const texts: string[] = [];
  let usesOwnPath = false;
  walk(piece.nodes, (node) => {
    if (node.kind === "Constant" && node.type === "str" && /^[^\n\0]{1,200}$/.test(node.value)) texts.push(node.value);
    usesOwnPath ||= node.kind === "Name" && node.id === "__file__";
  });
  return { texts, usesOwnPath };
}

export class DataFiles {
  private readonly host: FileHost;

  constructor(private readonly modules: Modules) {
    this.host = new DiskHost([modules.analysis.root]);
  }

  files(pieces: readonly Piece[]): GeneratedFile[] {
    const paths = new Set(pieces.flatMap((piece) => this.namedBy(piece)));
    const realRoot = realpathSync(this.modules.analysis.root);
    // A link with a harmless name may lead to a secret.
    const harmless = [...paths].filter((path) => !isWithheld(realRoot, realpathSync(path)));
    return harmless.sort().map((path) => ({
      path: `${this.modules.outputFolder(dirname(path))}/${basename(path)}`,
      content: readFileSync(path),
      sources: [path],
    }));
  }

  private namedBy(piece: Piece): string[] {
    const { texts, usesOwnPath } = textsIn(piece);
    const folder = dirname(piece.module.path);
    // A word such as "sql" names a folder only next to `__file__`; elsewhere it takes a file's name to be sure.
    const bases = this.basesOf(piece.module);
    const folders = new Set(bases);
    const paths: string[] = [];
    for (const text of texts) {
      const relative = text.replace(/^\/+/, "").replace(/(^|\/)[^/]*[*{%].*/, "");
      const isPattern = usesOwnPath && /^\*?\.\w+$/.test(text);
      if (isPattern)
        paths.push(...ifSmall(this.inside(folder, false).filter((path) => extname(path) === text.replace("*", ""))));
      if (!/\w/.test(relative) || !(usesOwnPath || /\w\.\w+$|\w\//.test(text))) continue;
      for (const base of [...folders]) {
        const path = resolve(base, relative);
        const kind = this.isCarried(path) ? this.host.kind(path) : undefined;
        if (kind === "file") paths.push(...ifSmall([path]));
        if (kind !== "directory" || isWithin(path, folder)) continue;
        folders.add(path);
        paths.push(...ifSmall(this.inside(path, true)));
      }
    }
    return paths;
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
