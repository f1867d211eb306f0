import { useEffect, useMemo, useState } from "preact/hooks";
import type { AssetGraph } from "../../../server/src/lsp/protocol";
import type { ViewProps } from "./App";
import { AssetPicker } from "./AssetPicker";
import { count, Link, Notice, Pending, type Element } from "./controls";
import { Edge, GraphDrawing } from "./GraphDrawing";
import { drawingOf, islandsOf, neighbourhood, type GraphEdge, type GraphNode } from "./graphLayout";
import { call, useAnswer } from "./host";

const MOST_NODES = 40;
const FOCUS_STEPS = 2;
const WIDE = window.matchMedia("(min-width: 720px)");

const LEGEND: readonly (Pick<GraphEdge, "kind" | "neverFires"> & { text: string })[] = [
  { kind: "orders", text: "orders tasks" },
  { kind: "triggers", text: "triggers or gates" },
  { kind: "reads", text: "only read" },
  { kind: "triggers", neverFires: "never fires", text: "would never fire" },
];

function useDirection(): "LR" | "TB" {
  const [wide, setWide] = useState(WIDE.matches);
  useEffect(() => {
    const follow = (): void => setWide(WIDE.matches);
    WIDE.addEventListener("change", follow);
    return () => WIDE.removeEventListener("change", follow);
  }, []);
  return wide ? "LR" : "TB";
}

/** A project too large to draw whole starts at its first trap, or else at its first dependency. */
function partToShow(graph: AssetGraph, focus: string): AssetGraph {
  const centre = graph.nodes.filter(({ name }) => name === focus).map(({ id }) => id);
  if (centre.length > 0) return neighbourhood(graph, centre, FOCUS_STEPS, MOST_NODES);
  if (graph.nodes.length <= MOST_NODES) return graph;
  const start = graph.edges.find((edge) => edge.neverFires) ?? graph.edges[0];
  return neighbourhood(graph, start ? [start.to] : graph.nodes.map(({ id }) => id), FOCUS_STEPS, MOST_NODES);
}

function Graph({ graph, table, place, go }: ViewProps & { graph: AssetGraph }): Element {
  const direction = useDirection();
  const names = useMemo(() => graph.nodes.map(({ name }) => name), [graph]);
  const focus = names.includes(place.graphFocus) ? place.graphFocus : "";
  const shown = useMemo(() => partToShow(graph, focus), [graph, focus]);
  const drawings = useMemo(() => islandsOf(shown).map((island) => drawingOf(island, direction)), [shown, direction]);
  const traps = [...new Set(shown.edges.flatMap((edge) => edge.neverFires ?? []))];

  function pick({ name, rowId }: GraphNode): void {
    go({ graphFocus: name === focus ? "" : name });
    if (rowId !== null) void call("openSource", { folder: table.folder?.uri, rowId });
  }

  return (
    <>
      <div class="controls">
        <AssetPicker
          label="Focus on an asset"
          assets={names}
          value={place.graphFocus}
          onChange={(graphFocus) => go({ graphFocus })}
        />
        {shown.nodes.length < graph.nodes.length && (
          <span class="muted" role="status">
            {count(shown.nodes.length)} of {count(graph.nodes.length)} assets
          </span>
        )}
        {focus && <Link onClick={() => go({ graphFocus: "" })}>Clear the focus</Link>}
      </div>
      <ul class="legend" aria-label="Legend">
        {LEGEND.map(({ text, ...edge }) => (
          <li key={text}>
            <svg width="38" height="16" aria-hidden="true">
              <Edge edge={edge} points={[0, 15, 36].map((x) => ({ x, y: 8 }))} />
            </svg>
            {text}
          </li>
        ))}
        <li>▦ partitioned</li>
      </ul>
      <div class="canvas">
        {drawings.map((drawing) => (
          <GraphDrawing key={drawing.nodes[0]?.node.id} drawing={drawing} focus={focus} onPick={pick} />
        ))}
      </div>
      {traps.length > 0 && (
        <section class="traps">
          <h2>Edges that would never fire</h2>
          <ul>
            {traps.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

export function GraphView(props: ViewProps): Element {
  const { result, error } = useAnswer("dagshift/graph", { folder: props.table.folder?.uri }, [props.table]);
  if (!result) return <Pending error={error} doing="Laying out the graph" />;
  if (result.nodes.length > 0) return <Graph {...props} graph={result} />;
  return (
    <Notice icon="type-hierarchy" title="This project has no assets">
      <p>Its jobs, schedules and sensors are in the table.</p>
    </Notice>
  );
}
