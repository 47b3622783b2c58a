import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';

export const NODE_WIDTH = 168;

export interface Shape {
  nodes: { id: string; height: number }[];
  edges: { from: string; to: string }[];
}

export interface Placement {
  width: number;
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

/** From left to right. An edge that skips a column passes between its nodes. */
export function place({ nodes, edges }: Shape): Placement {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: 'LR', nodesep: 10, edgesep: 6, ranksep: 44 });
  // dagre keeps its nodes in plain objects, where a name such as "constructor" would not be safe.
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string): string => keys.get(id) ?? '';
  const links = edges.map(({ from, to }, index) => ({ v: keyOf(from), w: keyOf(to), name: `e${index}` }));
  for (const { id, height } of nodes) graph.setNode(keyOf(id), { width: NODE_WIDTH, height });
  for (const link of links) graph.setEdge(link, {});
  layout(graph);

  function centreOf(key: string): Point {
    const { x = 0, y = 0 } = graph.node(key);
    return { x, y };
  }

  const half = NODE_WIDTH / 2;
  const columns = new Set(graph.nodes().map((key) => centreOf(key).x));
  const paths = links.map((link) => {
    const [from, to] = [centreOf(link.v), centreOf(link.w)];
    const side = to.x >= from.x ? half : -half;
    const passes = (graph.edge(link).points ?? [])
      .filter(({ x }) => columns.has(x) && x !== from.x && x !== to.x)
      .flatMap(({ x, y }) => [
        { x: x - side, y },
        { x: x + side, y },
      ]);
    return curveThrough([{ x: from.x + side, y: from.y }, ...passes, { x: to.x - side, y: to.y }]);
  });

  const corners = nodes.map(({ id, height }) => {
    const { x, y } = centreOf(keyOf(id));
    return { x: x - half, y: y - height / 2 };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, corners, paths };
}
