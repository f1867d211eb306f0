/** The parsed Python files of a workspace. */
import { isWithin } from "../../paths";
import type { FileHost } from "../fileHost";
import type { FunctionDef } from "../syntax/ast";
import { SourceFile } from "../syntax/sourceFile";

export interface SourceChange {
  readonly skeletonChanged: boolean;
  /** The functions whose own statements changed. */
  readonly changedSteps: readonly FunctionDef[];
}

export class Sources {
  private readonly files = new Map<string, SourceFile>();

  constructor(private readonly host: FileHost) {}

  get(path: string): SourceFile | undefined {
    let file = this.files.get(path);
    if (!file) {
      const text = this.host.read(path);
      if (typeof text === "string") this.files.set(path, (file = new SourceFile(path, text)));
    }
    return file;
  }

  pathsWithin(folder: string): string[] {
    return [...this.files.keys()].filter((path) => isWithin(folder, path));
  }

  refresh(path: string): SourceChange {
    const file = this.files.get(path);
    const text = file && this.host.read(path);
    if (file && typeof text === "string") {
      return text === file.text ? { skeletonChanged: false, changedSteps: [] } : file.update(text);
    }
    this.files.delete(path);
    return { skeletonChanged: true, changedSteps: [] };
  }
}
