import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { warehouseOf } from '@/lib/connections/pool';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { findManagedView, tablesOf } from '@/lib/refresh/managed-views';
import { queueDueRefreshes } from '@/lib/refresh/scheduler';
import { vouchFor } from '@/lib/refresh/vouching';
import { store } from '@/lib/store/store';
import { workOffQueue } from '../sql-view-cases/world';
import type { Sales } from './subjects';
import { startWorker } from './worker';

const keyOf = (line: string) => line.split('\t')[0]!;
const rowsOf = (lines: string[], key: string) => lines.filter((line) => keyOf(line) === key);

/** The target partitions of `held` that are in none of the states. */
export function tornPartitions(held: string[], states: string[][]) {
  const keys = new Set([held, ...states].flat().map(keyOf));
  return [...keys].filter((key) => !states.some((state) => isDeepStrictEqual(rowsOf(held, key), rowsOf(state, key))));
}

/** What must hold at any moment of a refresh that started from `old`. */
export async function expectSound(sales: Sales, old: string[]) {
  const [held, recomputed, { fresh, stale }] = await Promise.all([sales.held(), sales.recomputed(), daysOf(sales)]);
  expect(tornPartitions(held, [old, recomputed]), 'partitions with neither their old rows nor their new').toEqual([]);

  // Until its switch, a redefined view rightly holds the rows of its earlier definition.
  const isEarlier = sales.earlier !== null && isDeepStrictEqual(held, old);
  const right = isEarlier ? await sales.lines(sales.subject.recomputation(sales.earlier!)) : recomputed;
  const excused = stale.flatMap(sales.subject.targetsOf).map(String);
  const wrong = tornPartitions(held, [right]).filter((key) => !excused.includes(key));
  if (fresh.length > 0 || stale.length === 0)
    expect(wrong, 'wrong partitions whose sources are all called fresh').toEqual([]);
  await expectChart(sales, recomputed);
}

/** The verdict that both health and routing go by. A scan would cost more than the rest of a kill. */
async function daysOf({ connection, address }: Sales) {
  const view = (await findManagedView(connection, address('totals').id))!;
  const live = await readFingerprints(await warehouseOf({ id: connection }), tablesOf(view));
  const { partitions } = await vouchFor(view, live);
  const days = (isFresh: boolean) =>
    partitions.filter(({ state }) => (state === 'fresh') === isFresh).map(({ id }) => Number(id));
  return { fresh: days(true), stale: days(false) };
}

async function expectChart(sales: Sales, recomputed: string[]) {
  const { chart } = sales.subject;
  if (chart) expect(await chart(sales, sales.aggregate), 'the chart').toEqual(recomputed);
}

export const lapseLeases = () => store().lease.updateMany({ data: { expiresAt: new Date(0) } });

/** Nobody asks for a refresh again, and the view is a manual one: the next worker must find the work by itself. */
export async function takeOver() {
  await lapseLeases();
  await startWorker(undefined, async () => {
    await workOffQueue();
    await queueDueRefreshes();
    await workOffQueue();
  }).done;
}

export async function expectRecomputed(sales: Sales) {
  const [held, recomputed, tables] = await Promise.all([
    sales.lines(sales.subject.held),
    sales.recomputed(),
    sales.ownTables(),
  ]);
  expect(held, 'the view').toEqual(recomputed);
  expect(tables, 'the tables in its database').toEqual(['totals']);
  expect(await store().run.count({ where: { status: { in: ['queued', 'running'] } } }), 'active runs').toBe(0);
  return recomputed;
}

/** The rows are right, and Viewkeeper knows it. */
export async function expectFinished(sales: Sales) {
  const [recomputed, { stale }] = await Promise.all([expectRecomputed(sales), daysOf(sales)]);
  expect(stale, 'stale source partitions').toEqual([]);
  await expectChart(sales, recomputed);
}
