import type { Node } from './ast';
import { children } from './walk';

export interface Extent {
  nodes: number;
  depth: number;
}

const known = new WeakMap<Node, Extent>();

/** How large a tree is once printed. A subtree that stands in it many times is counted each time, and read once. */
export function extentOf(node: Node): Extent {
  let extent = known.get(node);
  if (extent) return extent;
  extent = { nodes: 1, depth: 1 };
  for (const { nodes, depth } of children(node).map(extentOf)) {
    extent.nodes += nodes;
    extent.depth = Math.max(extent.depth, depth + 1);
  }
  known.set(node, extent);
  return extent;
}
