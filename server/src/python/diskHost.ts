/** The workspace on disk, with unsaved buffers laid over it. */
import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { childPath, isWithin } from "../paths";
import type { DirectoryEntry, FileHost, FileKind, TooLarge } from "./fileHost";
import { LIMITS } from "./limits";
import { decodePython } from "./syntax/decode";

interface Listing {
  readonly byName: ReadonlyMap<string, DirectoryEntry>;
  sorted?: readonly DirectoryEntry[];
}

/** A path exists only if its folder lists it, and listings leave out links that loop or lead out of the roots. */
export class DiskHost implements FileHost {
  readonly roots: readonly string[];
  private readonly realRoots: readonly string[];
  private readonly overlays = new Map<string, string>();
  private readonly listings = new Map<string, Listing | null>();
  /** The real path of each link that has been listed. */
  private readonly links = new Map<string, string>();

  constructor(roots: readonly string[]) {
    this.roots = roots.map((root) => resolve(root));
    this.realRoots = this.roots.flatMap((root) => orMissing(() => realpathSync(root)) ?? []);
  }

  /** Sets or removes an unsaved buffer. Call `Program.fileChanged` next. */
  setOverlay(path: string, text: string | undefined): void {
    if (text === undefined) this.overlays.delete(path);
    else this.overlays.set(path, text);
  }

  read(path: string): string | TooLarge | undefined {
    const overlay = this.overlays.get(path);
    if (overlay !== undefined) return overlay;
    if (this.kind(path) !== "file") return undefined;
    return orMissing(() => {
      const { size } = statSync(path);
      if (size > LIMITS.fileBytes) return { bytes: size };
      const bytes = readFileSync(path);
      return path.endsWith(".py") ? decodePython(bytes) : new TextDecoder().decode(bytes);
    });
  }

  list(path: string): readonly DirectoryEntry[] | undefined {
    const listing = this.listing(path);
    return listing ? (listing.sorted ??= [...listing.byName.values()].sort(byName)) : undefined;
  }

  kind(path: string): FileKind | undefined {
    if (this.roots.includes(path)) return "directory";
    if (this.overlays.has(path) && !this.contains(path)) return "file";
    const folder = dirname(path);
    return folder === path ? undefined : this.listing(folder)?.byName.get(basename(path))?.kind;
  }

  kindIn(folder: string, name: string): FileKind | undefined {
    const listing = this.listing(folder);
    return listing ? listing.byName.get(name)?.kind : this.kind(childPath(folder, name));
  }

  contains(path: string): boolean {
    return this.roots.some((root) => isWithin(root, path));
  }

  aliases(path: string): string[] {
    const aliases: string[] = [];
    for (const [link, target] of this.links) {
      if (isWithin(target, path)) aliases.push(link + path.slice(target.length));
      else if (isWithin(link, path) && !this.overlays.has(path)) aliases.push(target + path.slice(link.length));
    }
    return aliases;
  }

  forget(path: string): void {
    const wasFile = this.listings.get(dirname(path))?.byName.get(basename(path))?.kind === "file";
    if (wasFile && (this.overlays.has(path) || this.isPlainFile(path))) return;
    for (const folder of this.listings.keys()) {
      if (isWithin(folder, path) || isWithin(path, folder)) this.listings.delete(folder);
    }
  }

  private isPlainFile(path: string): boolean {
    return orMissing(() => this.leadsInside(realpathSync(path)) && statSync(path).isFile()) ?? false;
  }

  private leadsInside(realPath: string): boolean {
    return this.realRoots.some((root) => isWithin(root, realPath));
  }

  private listing(folder: string): Listing | null {
    let listing = this.listings.get(folder);
    if (listing === undefined) {
      listing = this.kind(folder) === "directory" ? this.readListing(folder) : null;
      this.listings.set(folder, listing);
    }
    return listing;
  }

  private readListing(folder: string): Listing {
    const entries = new Map<string, DirectoryEntry>();
    for (const entry of orMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const { name } = entry;
      const plainKind = kindOf(entry);
      const kind = plainKind ?? (entry.isSymbolicLink() ? this.linkKind(childPath(folder, name)) : undefined);
      if (kind) entries.set(name, { name, kind, isLink: !plainKind });
    }
    for (let path of this.overlays.keys()) {
      if (path === folder || !isWithin(folder, path)) continue;
      const kind = dirname(path) === folder ? "file" : "directory";
      while (dirname(path) !== folder && dirname(path) !== path) path = dirname(path);
      // A buffer must not bring back a link that was left out.
      if (kind === "directory" && orMissing(() => statSync(path))) continue;
      const name = basename(path);
      entries.set(name, { name, kind, isLink: entries.get(name)?.isLink ?? false });
    }
    return { byName: entries };
  }

  private linkKind(link: string): FileKind | undefined {
    return orMissing(() => {
      const target = realpathSync(link);
      if (!this.leadsInside(target)) return undefined;
      for (let folder = dirname(link); this.contains(folder); folder = dirname(folder)) {
        if (isWithin(target, realpathSync(folder))) return undefined;
        if (folder === dirname(folder)) break;
      }
      this.links.set(link, target);
      return kindOf(statSync(target));
    });
  }
}

function byName(a: DirectoryEntry, b: DirectoryEntry): number {
  return a.name < b.name ? -1 : 1;
}

function kindOf(entry: Pick<Dirent, "isFile" | "isDirectory">): FileKind | undefined {
  if (entry.isFile()) return "file";
  return entry.isDirectory() ? "directory" : undefined;
}

/** A file can vanish or be unreadable at any moment. */
function orMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
