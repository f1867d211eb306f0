/**
 * Evaluates each module once, and drops evaluations when what they read changes.
 *
 * Most modules give the same result in whatever order they are loaded. The exceptions are "fragile": those that change
 * another module's objects or the environment, those so changed, and those in an import cycle. Those that affect each other are
 * tied, and are dropped together whenever anything that loads one of them is, so that they run in the order of a cold
 * run. If running code newly reaches a fragile module that was kept, everything is evaluated again.
 */
import { basename, dirname } from "node:path";
import { isWithin } from "../../paths";
import { LimitExceeded } from "../errors";
import type { FileHost } from "../fileHost";
import { inspectorFor } from "../interpreter/inspector";
import { runModule, runTask } from "../interpreter/topLevel";
import { LIMITS } from "../limits";
import type { Runtime } from "../runtime";
import { type Inspector, Scope } from "../scope";
import { ModuleValue, type Value } from "../values";
import type { Environment } from "./environment";
import type { Libraries } from "./libraries";
import { INIT, Resolver } from "./resolver";
import type { Sources } from "./sources";
import { Tracked } from "./tracked";

export interface LoaderParts {
  readonly host: FileHost;
  readonly sources: Sources;
  readonly libraries: Libraries;
  readonly now: () => number;
  readonly onLoad?: (evaluation: Tracked) => void;
}

export class Loader {
  resolver: Resolver;
  edition = 0;
  layout = 0;
  /** The evaluations that are running or being revisited, outermost first. */
  readonly active: Tracked[] = [];
  readonly modules = new Map<string, Tracked>();
  private readonly current = new Set<Tracked>();
  private readonly memos = new Map<string, { readonly evaluation: Tracked; readonly result: Value | undefined }>();
  private readonly fragile = new Set<Tracked>();
  private readonly inspector: Inspector = inspectorFor(this);
  private isOutOfOrder = false;
  private isSettling = false;

  constructor(
    readonly parts: LoaderParts,
    readonly environment: Environment,
  ) {
    this.resolver = this.newResolver();
  }

  get evaluations(): ReadonlySet<Tracked> {
    return this.current;
  }

  /** `path` is a Python file, or the folder of a namespace package. */
  load(path: string): Tracked {
    const loaded = this.ensure(path);
    this.parts.onLoad?.(loaded);
    if (this.fragile.size === 0) return loaded;
    const loader = this.active.at(-1);
    if (
      loader &&
      (loaded.reachesFragile || loaded.parents.some((parent) => this.modules.get(parent)?.reachesFragile))
    ) {
      if (loader.edition === this.edition) this.isOutOfOrder = true;
      else loader.reachesFragile = true;
    }
    return loaded;
  }

  private ensure(path: string): Tracked {
    const known = this.modules.get(path);
    if (known?.visited === this.edition) {
      if (this.active.includes(known)) this.noteCycle(known);
      return known;
    }
    if (this.active.length >= LIMITS.importDepth) {
      throw new LimitExceeded(`imports nest more than ${LIMITS.importDepth} deep`);
    }
    const name = known?.module.name ?? this.resolver.moduleName(path);
    const parents = known?.parents ?? this.resolver.parentPackages(path, name);
    for (const parent of parents) this.load(parent);
    const loaded = this.modules.get(path);
    if (!loaded) return this.evaluate(path, name, parents);
    if (loaded.visited !== this.edition) this.revisit(loaded);
    return loaded;
  }

  /** Runs the `__init__.py` files that a kept evaluation passed through, if they were dropped, as a cold run would. */
  revisit(evaluation: Tracked): void {
    evaluation.visited = this.edition;
    evaluation.reachesFragile = evaluation.ties.size > 0;
    this.within(evaluation, () => {
      for (const path of evaluation.loaded) this.load(path);
    });
  }

  track(scope: Scope): Tracked {
    const evaluation = new Tracked(scope, this.edition, true);
    this.current.add(evaluation);
    return evaluation;
  }

  within<T>(evaluation: Tracked, work: () => T): T {
    this.active.push(evaluation);
    try {
      return work();
    } finally {
      this.active.pop();
    }
  }

  /** See `Runtime.memo`. */
  memo(caller: Tracked, key: string, work: (runtime: Runtime) => Value): Value | undefined {
    const id = [caller.module.path, key, ...caller.sysPath].join("\0");
    let known = this.memos.get(id);
    if (known?.evaluation.isCurrent) {
      for (const path of known.evaluation.loaded) this.load(path);
    } else {
      const evaluation = this.track(caller.scope);
      evaluation.sysPath = caller.sysPath;
      known = { evaluation, result: this.within(evaluation, () => runTask(this, evaluation, work)) };
      this.memos.set(id, known);
    }
    for (const path of known.evaluation.loaded) caller.loaded.add(path);
    caller.dependOn(known.evaluation);
    return known.result;
  }

  tie(first: Tracked, second: Tracked): void {
    if (![first, second].every((each) => each.isKept && each.isCurrent)) return;
    for (const each of [first, second]) {
      this.fragile.add(each);
      each.ties.add(first).add(second);
      if (each.edition !== this.edition) this.isOutOfOrder = true;
    }
  }

  settle<T>(work: () => T): T {
    if (this.isSettling || this.active.length > 0) return work();
    this.isSettling = true;
    try {
      if (!this.isOutOfOrder) {
        const result = work();
        if (!this.isOutOfOrder) return result;
      }
      this.drop([...this.current]);
      this.isOutOfOrder = false;
      return work();
    } finally {
      this.isSettling = false;
    }
  }

  /** Returns whether anything was dropped or amended, or a file was created or deleted. */
  fileChanged(changed: string): boolean {
    const { host, sources } = this.parts;
    const stale: Tracked[] = [];
    let isStructural = false;
    let isRedefined = false;
    for (const path of [changed, ...host.aliases(changed)]) {
      const before = host.kind(path);
      host.forget(path);
      const isEdit = before === "file" && host.kind(path) === "file";
      isStructural ||= !isEdit;
      for (const file of isEdit ? [path] : sources.pathsWithin(path)) {
        if (this.collectEdited(file, stale)) isRedefined = true;
      }
      for (const evaluation of this.current) {
        const { dataFiles } = evaluation;
        if (isEdit ? dataFiles.has(path) : [...dataFiles].some((file) => isWithin(path, file))) stale.push(evaluation);
      }
    }
    if (isStructural) {
      this.layout++;
      this.resolver = this.newResolver();
      for (const evaluation of this.current) {
        if (evaluation.probes.some(({ ask, answer }) => ask() !== answer)) stale.push(evaluation);
      }
    }
    if (stale.length === 0 && !isStructural && !isRedefined) return false;
    this.drop(isStructural ? [...stale, ...this.fragile] : stale);
    return true;
  }

  /** Returns whether an evaluated module has other statements now. */
  private collectEdited(path: string, stale: Tracked[]): boolean {
    const { skeletonChanged, changedSteps } = this.parts.sources.refresh(path);
    const own = this.modules.get(path);
    if (!own || (!skeletonChanged && changedSteps.length === 0)) return false;
    if (skeletonChanged && !this.amend(own)) stale.push(own);
    for (const evaluation of this.current) {
      const listedIt = skeletonChanged && evaluation.listed?.has(own.module.attributes);
      if (listedIt || changedSteps.some((body) => evaluation.bodies.has(body))) stale.push(evaluation);
    }
    return skeletonChanged;
  }

  /** What a statement sees of a fragile module depends on when it runs, so it cannot run out of turn. */
  private amend(evaluation: Tracked): boolean {
    const statements = this.parts.sources.get(evaluation.module.path)?.statements;
    if (!statements || !this.within(evaluation, () => evaluation.amend?.(statements))) return false;
    evaluation.amendments++;
    const fragile: Tracked[] = [];
    if (this.fragile.size > 0) this.collectFragile(evaluation, new Set(), fragile);
    return fragile.length === 0;
  }

  private drop(pending: Tracked[]): void {
    this.edition++;
    const searched = new Set<Tracked>();
    for (let evaluation = pending.pop(); evaluation; evaluation = pending.pop()) {
      if (!evaluation.isCurrent) continue;
      if (this.fragile.size > 0) this.collectFragile(evaluation, searched, pending);
      evaluation.isCurrent = false;
      this.current.delete(evaluation);
      this.fragile.delete(evaluation);
      if (this.modules.get(evaluation.module.path) === evaluation) this.modules.delete(evaluation.module.path);
      for (const imported of evaluation.imports) imported.dependents.delete(evaluation);
      for (const dependent of evaluation.dependents) pending.push(dependent);
    }
    this.environment.forgetDroppedWrites();
  }

  /** Finds the fragile evaluations that loading this one leads to, and those tied to them. */
  private collectFragile(start: Tracked, searched: Set<Tracked>, found: Tracked[]): void {
    const pending = [start];
    for (let evaluation = pending.pop(); evaluation; evaluation = pending.pop()) {
      if (searched.has(evaluation)) continue;
      searched.add(evaluation);
      for (const tied of evaluation.ties) found.push(tied);
      for (const imported of evaluation.imports) pending.push(imported);
      pending.push(...evaluation.parents.flatMap((parent) => this.modules.get(parent) ?? []));
    }
  }

  private evaluate(path: string, name: string, parents: readonly string[]): Tracked {
    const isFile = path.endsWith(".py");
    const packageFolder = basename(path) === INIT ? dirname(path) : undefined;
    const module = new ModuleValue(name, path, isFile ? packageFolder : path);
    const evaluation = this.track(new Scope("module", module, undefined, this.inspector, module));
    evaluation.parents = parents;
    evaluation.probe(() => {
      const nameNow = this.resolver.moduleName(path);
      return [this.parts.host.kind(path), nameNow, ...this.resolver.parentPackages(path, nameNow)].join("\0");
    });
    this.modules.set(path, evaluation);
    this.within(evaluation, () => runModule(this, evaluation, isFile));
    return evaluation;
  }

  /** A package always starts before its own modules, so a cycle that stays inside one has only one order. */
  private noteCycle(target: Tracked): void {
    const cycle = this.active.slice(this.active.indexOf(target));
    const isForced = cycle.every((each) => each === target || each.parents.includes(target.module.path));
    if (!isForced) for (const member of cycle) this.tie(target, member);
  }

  private newResolver(): Resolver {
    const { host, libraries } = this.parts;
    return new Resolver(host, (name) => libraries.hasPackage(name));
  }
}
