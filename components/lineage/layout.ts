import { Graph, graphlib, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';

export const NODE_WIDTH = 176;
const ISLAND_GAP = 36;

export interface Shape {
  nodes: { id: string; height: number }[];
  edges: { from: string; to: string }[];
  nodeWidth?: number;
  /** Between two columns of nodes. */
  gap?: number;
}

export interface Placement {
  height: number;
  /** The top left corner of each node, in the order of the shape. */
  corners: Point[];
  /** The SVG path of each edge, in the order of the shape. */
  paths: string[];
}

/** Leaves and arrives level, and bends between the points. */
function curveThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const from = points[index - 1];
      return from ? `C${(from.x + x) / 2},${from.y} ${(from.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join(' ');
}

/** Sets of nodes that no edge joins, the largest first. Laid out together, dagre would interleave them. */
function islandsOf({ nodes, edges }: Shape): string[][] {
  const graph = new Graph<object, object, object>();
  for (const { id } of nodes) graph.setNode(id);
  for (const { from, to } of edges) graph.setEdge(from, to);
  return graphlib.alg.components(graph).sort((a, b) => b.length - a.length);
}

type Laid = Graph<GraphLabel, NodeLabel, EdgeLabel>;

function layOutIsland(ids: ReadonlySet<string>, { nodes, edges, nodeWidth, gap }: Required<Shape>): Laid {
  const graph: Laid = new Graph({ multigraph: true });
  // This ranker lines up the ends of the edges, so they are given backwards: all sources then share the first column.
  graph.setGraph({ rankdir: 'RL', ranker: 'longest-path', nodesep: 10, edgesep: 4, ranksep: gap });
  for (const { id, height } of nodes) if (ids.has(id)) graph.setNode(id, { width: nodeWidth, height });
  edges.forEach(({ from, to }, index) => {
    if (ids.has(from)) graph.setEdge(to, from, {}, `e${index}`);
  });
  return layout(graph);
}

/** From left to right. An edge that skips a column passes between its nodes. */
export function place(given: Shape): Placement {
  // dagre keeps its nodes in plain objects, where a name such as "constructor" would not be safe.
  const shape: Required<Shape> = {
    nodeWidth: given.nodeWidth ?? NODE_WIDTH,
    gap: given.gap ?? 48,
    nodes: given.nodes.map(({ id, height }) => ({ id: `n:${id}`, height })),
    edges: given.edges.map(({ from, to }) => ({ from: `n:${from}`, to: `n:${to}` })),
  };
  const half = shape.nodeWidth / 2;
  const placement: Placement = { height: -ISLAND_GAP, corners: [], paths: [] };

  for (const island of islandsOf(shape)) {
    const graph = layOutIsland(new Set(island), shape);
    const top = placement.height + ISLAND_GAP;
    const moved = ({ x = 0, y = 0 }: Partial<Point>, dx: number): Point => ({ x: x + dx, y: y + top });
    const columns = new Set(island.map((id) => graph.node(id).x));

    shape.nodes.forEach(({ id, height }, index) => {
      if (!graph.hasNode(id)) return;
      const { x, y } = moved(graph.node(id), -half);
      placement.corners[index] = { x, y: y - height / 2 };
    });
    shape.edges.forEach((edge, index) => {
      if (!graph.hasNode(edge.from)) return;
      const [from, to] = [graph.node(edge.from), graph.node(edge.to)];
      const side = (to.x ?? 0) >= (from.x ?? 0) ? half : -half;
      const passes = (graph.edge(edge.to, edge.from, `e${index}`).points ?? [])
        .filter(({ x }) => columns.has(x) && x !== from.x && x !== to.x)
        .reverse()
        .flatMap((point) => [moved(point, -side), moved(point, side)]);
      placement.paths[index] = curveThrough([moved(from, side), ...passes, moved(to, -side)]);
    });
    placement.height = top + (graph.graph().height ?? 0);
  }
  return placement;
}
