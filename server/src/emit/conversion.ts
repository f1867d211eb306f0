/**
 * The whole project, converted. It is always worked out for every DAG, so that what a file holds does not depend on
 * which DAGs are asked for.
 */
import { perObject } from "../collections";
import type { Analysis } from "../plan/analysis";
import type { PlannedDag } from "../plan/types";
import { locate } from "../python/syntax/span";
import { AssetsFile } from "./assetsFile";
import { assemble } from "./dag/assemble";
import { DraftDagFile } from "./dag/dagFile";
import { Draft } from "./dag/draft";
import { Placement, Sharing } from "./dag/placement";
import { renderDagFile } from "./dag/render";
import { DataFiles } from "./project/dataFiles";
import { ForcedPlaceholders } from "./project/forcing";
import { IssueFinder } from "./project/issues";
import { Kept } from "./project/kept";
import { moduleText } from "./project/moduleFile";
import { Modules } from "./project/modules";
import { type Piece, StatementPiece, wholeStatements } from "./project/pieces";
import { piecesInPlace, Remains } from "./project/remains";
import { Sources } from "./project/sources";
import { findContexts, NO_CONTEXTS } from "./rewrite/contexts";
import type { Surroundings } from "./rewrite/surroundings";
import type { GeneratedFile, Unfinished } from "./types";

/** A file that is to become Airflow code where it is, and the DAGs that go into it. */
interface Host {
  readonly path: string;
  readonly dags: readonly PlannedDag[];
}

/** Names of devices on Windows, where no file can have them, whatever follows a dot. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Relative to the output folder. No id has a plus sign. */
export function dagFilePath({ id }: PlannedDag): string {
  return `dags/${DEVICE.test(id) ? `dag+${id}` : id}.py`;
}

export class Conversion {
  /** One for each DAG, but that the host's comes first and holds all of its DAGs. */
  readonly drafts: readonly Draft[];
  private readonly sources: Sources;
  private readonly assets: AssetsFile;
  private readonly surroundings: Surroundings;
  private readonly placements: ReadonlyMap<Draft, Placement>;
  private readonly kept: Kept;
  private readonly issues: IssueFinder;
  private readonly forced: ForcedPlaceholders;

  constructor(analysis: Analysis, host?: Host) {
    const sources = (this.sources = new Sources(new Modules(analysis)));
    const hosted = new Set(host?.dags);
    this.assets = new AssetsFile(analysis);
    this.drafts = [
      ...(host ? [new Draft(sources, host.dags, sources.modules.at(host.path))] : []),
      ...analysis.plan.dags.filter((dag) => !hosted.has(dag)).map((dag) => new Draft(sources, [dag])),
    ];
    const draftOf = new Map(this.drafts.flatMap((draft) => draft.dags.map((dag) => [dag, draft] as const)));
    for (const dag of analysis.plan.dags) {
      const draft = draftOf.get(dag);
      if (draft) assemble(dag, draft, new DraftDagFile(draft, dag, this.assets));
    }

    // Which code is needed does not depend on where the contexts are, so a first pass finds where to look for them.
    const { factoryCalls, metadataCalls, boundResources } = sources;
    const blind = { contexts: NO_CONTEXTS, factoryCalls, metadataCalls, boundResources };
    const inPlace = host ? piecesInPlace(sources, sources.modules.at(host.path), host.dags.length > 0, blind) : [];
    const roots = [...this.drafts.flatMap((draft) => [...draft.pieces]), ...inPlace];
    const globals = this.drafts.flatMap(({ pendings }) => pendings.filter((entry) => entry.kind === "global"));
    const reached = new Kept(sources, blind, roots, globals).pieces;
    const contexts = findContexts(new Set(reached.map(({ resolver }) => resolver)), sources.dialects);
    const surroundings = (this.surroundings = { ...blind, contexts });

    const sharing = new Sharing(this.drafts, new Kept(sources, surroundings, roots, globals), surroundings);
    this.placements = new Map(
      this.drafts.map((draft) => [draft, new Placement(draft, sharing, this.residentOf(draft, inPlace))]),
    );
    const needs = [...this.placements.values()].flatMap((placement) => placement.needs);
    this.kept = new Kept(
      sources,
      surroundings,
      this.drafts.flatMap((draft) => this.importedPieces(draft)),
      needs,
    );
    this.issues = new IssueFinder(sources, surroundings);
    this.forced = new ForcedPlaceholders(sources, surroundings);
  }

  /** Whether it is still what this later analysis would give. */
  holdsFor(analysis: Analysis): boolean {
    return this.sources.modules.holdFor(analysis);
  }

  /** Not yet formatted. */
  dagFile(draft: Draft): GeneratedFile & { readonly content: string } {
    const placement = this.placementOf(draft);
    const origins = draft.dags.flatMap(({ job, trigger, tasks }) => [
      ...[job ?? [], trigger ?? []].flat(),
      ...tasks.flatMap(({ work }) => (work.kind === "computation" ? work.computation : [])),
    ]);
    const paths = [
      ...origins.map(({ origin }) => locate(origin.call).path),
      ...Array.from(placement.local, ({ module }) => module.path),
    ];
    return {
      path: draft.dags.map(dagFilePath)[0] ?? "",
      content: renderDagFile(draft, placement, this.surroundings, (piece) => this.codeOf(piece)),
      sources: [...new Set(paths)].sort(),
    };
  }

  /** What these DAG files need of the project: its modules, not yet formatted, its data files, and its assets. */
  supportFiles(drafts: readonly Draft[]): GeneratedFile[] {
    const modules = new Set(
      drafts
        .flatMap((draft) => [...this.importedPieces(draft), ...this.placementOf(draft).needs])
        .map(({ module }) => module),
    );
    for (const module of modules)
      for (const next of this.kept.modules.get(module)?.dependencies ?? []) modules.add(next);
    const kept = [...this.kept.modules].filter(([module]) => modules.has(module));
    return [
      { path: this.assets.path, content: this.assets.text, sources: [] },
      ...kept.map(([module, part]) => ({
        path: module.outputPath,
        content: moduleText(module, part, (piece) => this.codeOf(piece)),
        sources: module.path.endsWith(".py") ? [module.path] : [],
      })),
      ...new DataFiles(this.sources.modules).files(kept.flatMap(([, { pieces }]) => [...pieces])),
    ];
  }

  unfinished(drafts: readonly Draft[]): Unfinished[] {
    const { sources, surroundings } = this;
    const dataFiles = new DataFiles(sources.modules);
    const issuesIn = perObject((piece: Piece) => [
      ...piece.rewritten(surroundings).issues,
      ...dataFiles.leftBehind(piece),
    ]);
    const finder = new IssueFinder(sources, surroundings, issuesIn);
    const found = new Map<string, Unfinished>();
    for (const { dag, taskId, issues, subjects, factories } of drafts.flatMap(({ reports }) => reports)) {
      const reached = subjects.flatMap((subject) => finder.find(subject));
      const forced = factories.flatMap((factory) => this.forced.find(factory));
      for (const { span, reason } of [...issues, ...reached, ...forced]) {
        const { path, start } = locate(span);
        found.set(JSON.stringify([dag.id, taskId, path, start]), { dag, taskId, span, reason });
      }
    }
    return [...found.values()];
  }

  private codeOf(piece: Piece): string {
    if (piece instanceof StatementPiece && piece.mayRaiseAtImport(this.surroundings)) {
      const [issue] = this.issues.find(piece);
      if (issue) return piece.contained(this.surroundings, issue);
    }
    return piece.rewritten(this.surroundings).code;
  }

  private placementOf(draft: Draft): Placement {
    const placement = this.placements.get(draft);
    if (!placement) throw new Error("The draft belongs to another conversion.");
    return placement;
  }

  private importedPieces(draft: Draft): Piece[] {
    const { local } = this.placementOf(draft);
    return [...draft.pieces].filter((piece) => !local.has(piece));
  }

  private residentOf(draft: Draft, inPlace: readonly Piece[]): Piece[] {
    const { home } = draft;
    if (!home) return [];
    const roots = [...[...draft.pieces].filter(({ module }) => module === home), ...inPlace];
    const globals = draft.pendings.flatMap((entry) => (entry.kind === "global" && entry.module === home ? entry : []));
    const pieces = new Kept(this.sources, this.surroundings, roots, globals).pieces.filter(
      ({ module }) => module === home,
    );
    // A statement that is needed after all has its comments with it.
    const needed = wholeStatements(pieces);
    return pieces.filter((piece) => !(piece instanceof Remains && piece.isReplaced && needed.has(piece.top)));
  }
}
