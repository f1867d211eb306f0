import { addTo } from "../../collections";

/** Finds the vertices of a graph that lead to a marked one. Each is visited once, however many searches pass it. */
export class Spread<Vertex> {
  readonly successors = new Map<Vertex, readonly Vertex[]>();
  private readonly predecessors = new Map<Vertex, Vertex[]>();
  private readonly leading = new Set<Vertex>();

  constructor(private readonly visit: (vertex: Vertex) => { isMarked: boolean; next: readonly Vertex[] }) {}

  leadsToMark(start: Vertex): boolean {
    if (!this.successors.has(start)) this.explore(start);
    return this.leading.has(start);
  }

  private explore(start: Vertex): void {
    const found = new Set([start]);
    const leading = new Set<Vertex>();
    for (const vertex of found) {
      const { isMarked, next } = this.visit(vertex);
      this.successors.set(vertex, next);
      for (const each of next) {
        addTo(this.predecessors, each, vertex);
        if (!this.successors.has(each)) found.add(each);
      }
      if (isMarked || next.some((each) => this.leading.has(each))) leading.add(vertex);
    }
    for (const vertex of leading) {
      this.leading.add(vertex);
      for (const previous of this.predecessors.get(vertex) ?? [])
        if (!this.leading.has(previous)) leading.add(previous);
    }
  }
}
