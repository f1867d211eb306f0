export type FileKind = "file" | "directory";

export interface DirectoryEntry {
  readonly name: string;
  /** Of what it leads to, if it is a link. */
  readonly kind: FileKind;
  readonly isLink: boolean;
}

/** The files that evaluation may see. Paths are absolute and normalised. What is outside the roots does not exist. */
export interface FileHost {
  readonly roots: readonly string[];
  /** An unsaved buffer if there is one. Undefined if it is missing or unreadable; `TooLarge` past the size limit. */
  read(path: string): string | TooLarge | undefined;
  /** Sorted by name. */
  list(path: string): readonly DirectoryEntry[] | undefined;
  kind(path: string): FileKind | undefined;
  /** As `kind`, for a name in a folder. It spares joining and splitting paths. */
  kindIn(folder: string, name: string): FileKind | undefined;
  /** Whether a path lies in the roots, existing or not. */
  contains(path: string): boolean;
  /** The other paths by which links reach the same file. */
  aliases(path: string): readonly string[];
  /** Forgets what it has cached about a path. `Program.fileChanged` calls it. */
  forget(path: string): void;
}

export interface TooLarge {
  readonly bytes: number;
}
