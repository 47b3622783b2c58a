import { expect, test } from 'vitest';
import { NODE_WIDTH, place } from './layout';

function placed(...links: [string, string][]) {
  const ids = [...new Set(links.flat())];
  const { corners, paths } = place({
    nodes: ids.map((id) => ({ id, height: 40 })),
    edges: links.map(([from, to]) => ({ from, to })),
  });
  const stops = paths.map((path) =>
    path.split(/ (?=C)/).map((curve) =>
      curve
        .match(/-?[\d.]+/g)
        .slice(-2)
        .map(Number),
    ),
  );
  return { at: Object.fromEntries(ids.map((id, index) => [id, corners[index]])), stops };
}

test('data flows from left to right, and siblings do not overlap', () => {
  const { at, stops } = placed(['source', 'a'], ['source', 'b']);
  expect(at.a.x).toBeGreaterThan(at.source.x + NODE_WIDTH);
  expect(Math.abs(at.a.y - at.b.y)).toBeGreaterThan(40);
  expect(stops[0]).toEqual([
    [at.source.x + NODE_WIDTH, at.source.y + 20],
    [at.a.x, at.a.y + 20],
  ]);
});

test('an edge that skips a column passes clear of the node in it', () => {
  const { at, stops } = placed(['a', 'b'], ['b', 'c'], ['a', 'c']);
  const [, enters, leaves] = stops[2];
  expect([enters[0], leaves[0]]).toEqual([at.b.x, at.b.x + NODE_WIDTH]);
  expect(Math.abs(enters[1] - (at.b.y + 20))).toBeGreaterThan(20);
});

test('all sources share the first column, and unconnected parts do not interleave', () => {
  const { at } = placed(['x', 'y'], ['a', 'b'], ['b', 'c'], ['late', 'c']);
  expect([at.late.x, at.x.x]).toEqual([at.a.x, at.a.x]);
  expect(Math.min(at.x.y, at.y.y)).toBeGreaterThan(Math.max(at.a.y, at.b.y, at.c.y, at.late.y) + 40);
});

test('cycles, double edges and any name are placed', () => {
  const { at, stops } = placed(['constructor', 'b'], ['constructor', 'b'], ['b', 'constructor'], ['b', 'b']);
  expect(stops).toHaveLength(4);
  expect([...stops.flat(2), ...Object.values(at).flatMap(({ x, y }) => [x, y])].every(Number.isFinite)).toBe(true);
});
