import { basename, dirname, join, parse, resolve } from "node:path";
import { URI } from "vscode-uri";
import { asSpeltOnDisk, isWithin } from "../paths";
import { SETTINGS_FILES } from "../settings/load";
import { DEFAULT_SETTINGS, type Settings } from "../settings/settings";
import { UserError } from "../userError";
import { Project } from "../workspace/project";
import { projectRootOf } from "../workspace/root";
import { settingsOf, withOverrides, type Overrides } from "../workspace/settings";

/** Past this many changes at once, as when switching branches, starting afresh is quicker than following each. */
const MANY_CHANGES = 200;
const NEVER_READ = /[\\/](\.git|__pycache__|node_modules|site-packages)([\\/]|$)/;

export interface DiskChange {
  readonly path: string;
  readonly createdOrDeleted: boolean;
}

/** The editor's folders and open documents, as projects. */
export class Session {
  private readonly folderProjects = new Map<string, Project>();
  /** For each open file that is in no folder, a project of that file alone. */
  private readonly detachedProjects = new Map<string, Project>();
  /** A client knows an open document by its own spelling of the URI. */
  private readonly openUris = new Map<string, string>();
  private readonly openPaths = new Map<string, string>();
  private clientHasFolders = false;

  constructor(
    private readonly overrides: Overrides,
    private readonly onBadSettings: (message: string) => void,
  ) {}

  get projects(): Project[] {
    return [...this.folderProjects.values(), ...this.detachedProjects.values()];
  }

  setFolders(uris: readonly string[]): void {
    this.clientHasFolders = uris.length > 0;
    const roots = uris
      .map((uri) => URI.parse(uri))
      .filter(({ scheme }) => scheme === "file")
      .map(({ fsPath }) => asSpeltOnDisk(resolve(fsPath)));
    // A folder inside another is part of that project, unless it is opened alone.
    this.open(roots.filter((root) => !roots.some((other) => other !== root && isWithin(other, root))));
  }

  /** Reads the settings, the clock and every file again. */
  reload(): void {
    this.open([...this.folderProjects.keys()]);
  }

  /** A document that is not on disk gets a path at the top of the first folder, so that its imports resolve. */
  pathOf(uri: string): string {
    const known = this.openPaths.get(uri);
    if (known !== undefined) return known;
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme === "file") return asSpeltOnDisk(fsPath);
    const [folder = parse(process.cwd()).root] = this.folderProjects.keys();
    return join(folder, `${scheme}-${basename(fsPath, ".py")}.py`);
  }

  uriOf(path: string): string {
    return this.openUris.get(path) ?? URI.file(path).toString();
  }

  projectAt(path: string): Project | undefined {
    return (
      this.detachedProjects.get(path) ??
      [...this.folderProjects.values()].find(({ options }) => isWithin(options.root, path))
    );
  }

  /** No `text` closes the document. */
  setDocument(uri: string, text: string | undefined): void {
    const path = this.pathOf(uri);
    if (text === undefined) {
      this.openPaths.delete(uri);
      this.openUris.delete(path);
      if (!this.detachedProjects.delete(path)) this.projectAt(path)?.setBuffer(path, undefined);
      return;
    }
    this.openPaths.set(uri, path);
    this.openUris.set(path, uri);
    (this.projectAt(path) ?? this.adopt(path)).setBuffer(path, text);
  }

  diskChanged(changes: readonly DiskChange[]): void {
    const needsReload = ({ path }: DiskChange): boolean =>
      this.folderProjects.has(dirname(path)) && SETTINGS_FILES.some((name) => name === basename(path));
    const relevant = changes.filter(
      ({ path }) => !NEVER_READ.test(path.slice(this.projectAt(path)?.options.root.length)),
    );
    if (relevant.length > MANY_CHANGES || relevant.some(needsReload)) return this.reload();
    for (const { path, createdOrDeleted } of relevant) {
      const project = this.projectAt(path);
      project?.fileChanged(path);
      if (createdOrDeleted || basename(path) === ".gitignore") project?.listingChanged();
    }
  }

  private open(roots: readonly string[]): void {
    const buffers = this.projects.flatMap((project) => [...project.buffers]);
    const documents = buffers.map(([path, text]) => ({ uri: this.uriOf(path), text }));
    for (const map of [this.folderProjects, this.detachedProjects, this.openPaths, this.openUris]) map.clear();
    for (const root of roots) this.folderProjects.set(root, this.projectFor(root));
    for (const { uri, text } of documents) this.setDocument(uri, text);
  }

  /** An editor that names no folder leaves it to us to find the project. One that does has said what may be read. */
  private adopt(path: string): Project {
    const folder = dirname(path);
    const root = this.clientHasFolders ? undefined : projectRootOf(folder, true);
    if (root === undefined || dirname(root) === root) {
      const project = this.projectFor(folder, true);
      this.detachedProjects.set(path, project);
      return project;
    }
    const project = this.projectFor(root);
    this.folderProjects.set(root, project);
    return project;
  }

  private projectFor(root: string, detached = false): Project {
    const settings = withOverrides(detached ? DEFAULT_SETTINGS : this.settingsIn(root), this.overrides);
    return new Project({ root, settings, now: this.overrides.now ?? Date.now(), detached });
  }

  private settingsIn(root: string): Settings {
    try {
      return settingsOf(root);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.onBadSettings(`${error.message}. Dagshift uses its default settings until this is mended.`);
      return DEFAULT_SETTINGS;
    }
  }
}
