import type { Element } from "./controls";
import { CHARACTER_WIDTH, shortened, type Box, type Drawing, type GraphEdge, type GraphNode } from "./graphLayout";

type Point = Drawing["edges"][number]["points"][number];

const rectangleOf = ({ x, y, width, height }: Box): Box => ({ x: x - width / 2, y: y - height / 2, width, height });

/** A curve that starts and ends on the first and last points, and is pulled towards the others. */
function curveThrough(points: readonly Point[]): string {
  return points
    .map((point, index) => {
      const next = points[index + 1];
      if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${point.x} ${point.y}`;
      return `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`;
    })
    .join("");
}

export function Edge({
  edge,
  points,
}: {
  edge: Pick<GraphEdge, "kind" | "neverFires">;
  points: readonly Point[];
}): Element {
  const [from, to] = points.slice(-2);
  const middle = points[Math.floor(points.length / 2)];
  const angle = from && to ? (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI : 0;
  return (
    <g class={`edge ${edge.kind}${edge.neverFires ? " never" : ""}`}>
      {edge.neverFires && <title>{edge.neverFires}</title>}
      <path class="line" d={curveThrough(points)} />
      {to && <path class="head" d="M0 0l-7 3.5v-7z" transform={`translate(${to.x} ${to.y}) rotate(${angle})`} />}
      {edge.neverFires && middle && (
        <g transform={`translate(${middle.x} ${middle.y})`}>
          <circle r="7" />
          <path class="cross" d="M-3-3l6 6m0-6l-6 6" />
        </g>
      )}
    </g>
  );
}

export function GraphDrawing({
  drawing,
  focus,
  onPick,
}: {
  drawing: Drawing;
  focus: string;
  onPick(node: GraphNode): void;
}): Element {
  return (
    <svg
      class="graph"
      width={drawing.width}
      height={drawing.height}
      viewBox={`0 0 ${drawing.width} ${drawing.height}`}
      role="group"
      aria-label="Assets inside their planned DAGs"
    >
      {drawing.dags.map(({ id, ...box }) => (
        <rect key={id} class="dag" {...rectangleOf(box)} rx="6" />
      ))}
      {drawing.edges.map(({ edge, points }) => (
        <Edge key={`${edge.from} ${edge.to}`} edge={edge} points={points} />
      ))}
      {drawing.dags.map(({ id, ...box }) => (
        <text key={id} class="dag-name" x={rectangleOf(box).x + 7} y={rectangleOf(box).y + 14}>
          {shortened(id, Math.floor((box.width - 12) / CHARACTER_WIDTH))}
        </text>
      ))}
      {drawing.nodes.map(({ node, label, ...box }) => (
        <g
          key={node.id}
          class={node.dagId === null ? "node external" : "node"}
          role="button"
          tabindex={0}
          aria-label={`${node.name}${node.keyed ? ", partitioned" : ""}, ${node.dagId === null ? "in no DAG" : `in DAG ${node.dagId}`}`}
          aria-pressed={node.name === focus}
          onClick={() => onPick(node)}
          onKeyDown={({ key }) => (key === "Enter" || key === " ") && onPick(node)}
        >
          <title>{node.name}</title>
          <rect {...rectangleOf(box)} rx="4" />
          <text x={box.x} y={box.y + 4}>
            {label}
          </text>
        </g>
      ))}
    </svg>
  );
}
