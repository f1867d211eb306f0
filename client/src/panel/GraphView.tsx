import { useEffect, useMemo, useState } from "preact/hooks";
import type { AssetGraph } from "../../../server/src/lsp/protocol";
import type { ViewProps } from "./App";
import { AssetPicker } from "./AssetPicker";
import { count, Link, Notice, Pending, type Element } from "./controls";
import { Edge, GraphDrawing } from "./GraphDrawing";
import { drawingOf, islandsOf, neighbourhood, type GraphEdge, type GraphNode } from "./graphLayout";
import { call, useAnswer } from "./host";

const MOST_NODES = 40;
const TRAPS_SHOWN = 3;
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

/** A project too large to draw whole shows its traps first, then its other triggers, then whatever fits. */
function partToShow(graph: AssetGraph, focus: string): AssetGraph {
  const centre = graph.nodes.filter(({ name }) => name === focus).map(({ id }) => id);
  if (centre.length > 0) return neighbourhood(graph, centre, FOCUS_STEPS, MOST_NODES);
  const rankOf = (edge: GraphEdge): number =>
    edge.neverFires ? 0 : edge.kind === "triggers" ? 1 : edge.kind === "orders" ? 2 : 3;
  const linked = graph.edges.toSorted((a, b) => rankOf(a) - rankOf(b)).flatMap(({ from, to }) => [from, to]);
  return neighbourhood(graph, [...new Set([...linked, ...graph.nodes.map(({ id }) => id)])], 0, MOST_NODES);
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
        <li>a dashed box is in no DAG</li>
      </ul>
      {traps.length > 0 && (
        <details class="traps" open={traps.length <= TRAPS_SHOWN}>
          <summary>
            {traps.length === 1 ? "1 edge" : `${traps.length} edges`} would never fire under the look-alike schedule
          </summary>
          <ul>
            {traps.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </details>
      )}
      <div class="canvas">
        {drawings.map((drawing) => (
          <div key={drawing.nodes[0]?.node.id} class="island">
            <GraphDrawing drawing={drawing} focus={focus} onPick={pick} />
          </div>
        ))}
      </div>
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
