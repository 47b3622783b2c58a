import { setImmediate } from 'node:timers/promises';
import { chunk, groupBy } from '@/lib/core/collections';
import { HOUR } from '@/lib/core/time';
import type { HealthSample, ScanSpan } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import { toSample, toSpan } from './rows';
import { averageShare, worstOf } from './series';

const BATCH = 500;

/** History older than `age` is kept in buckets of `bucket`. */
const TIERS = [
  { age: 6 * HOUR, bucket: HOUR / 4 },
  { age: 7 * 24 * HOUR, bucket: 6 * HOUR },
];

export async function thinHistory(now: Date): Promise<void> {
  for (const { age, bucket } of TIERS) {
    const edge = now.getTime() - age;
    const cutoff = new Date(edge - (edge % bucket));
    await thinSamples(cutoff, bucket);
    await thinSpans(cutoff, bucket);
  }
}

/** A bucket's samples become two: its worst, and its last, which says how the view went on. */
async function thinSamples(cutoff: Date, bucket: number): Promise<void> {
  const thinnedSeconds = bucket / 1000;
  const due = { thinnedSeconds: { lt: thinnedSeconds }, at: { lt: cutoff } };
  for (const view of await store().healthSample.groupBy({ by: ['connectionId', 'viewId'], where: due })) {
    const where = { ...view, ...due };
    const rows = await store().healthSample.findMany({ where, orderBy: [{ at: 'asc' }, { id: 'asc' }] });
    const kept = [...groupBy(rows, ({ at }) => Math.floor(at.getTime() / bucket)).values()].flatMap(worstAndLast);
    await writeTogether((tx) => [
      tx.healthSample.deleteMany({ where }),
      tx.healthSample.createMany({ data: kept.map(({ id, ...row }) => ({ ...row, thinnedSeconds })) }),
    ]);
    await setImmediate();
  }
}

function worstAndLast(rows: readonly HealthSample[]): readonly HealthSample[] {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last || rows.length <= 2) return rows;
  const worst = worstOf(rows.map(toSample), { from: first.at.getTime(), to: last.at.getTime() });
  return [{ ...first, ...worst, growing: false }, last];
}

/** Spans that touch and start in one bucket become one, so a gap stays a gap. */
async function thinSpans(cutoff: Date, bucket: number): Promise<void> {
  const thinnedSeconds = bucket / 1000;
  const rows = await store().scanSpan.findMany({
    where: { thinnedSeconds: { lt: thinnedSeconds }, to: { lt: cutoff } },
    orderBy: [{ connectionId: 'asc' }, { from: 'asc' }, { id: 'asc' }],
  });
  const bucketOf = ({ from }: ScanSpan): number => Math.floor(from.getTime() / bucket);
  const runs: [ScanSpan, ...ScanSpan[]][] = [];
  for (const row of rows) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    if (last?.connectionId === row.connectionId && last.to >= row.from && bucketOf(last) === bucketOf(row))
      run?.push(row);
    else runs.push([row]);
  }
  for (const run of runs) {
    const [{ id, to }, ...rest] = run;
    const data = { to: rest.at(-1)?.to ?? to, withinTarget: averageShare(run.map(toSpan)), thinnedSeconds };
    await writeTogether((tx) => [
      tx.scanSpan.update({ where: { id }, data }),
      ...chunk(rest, BATCH).map((rows) => tx.scanSpan.deleteMany({ where: { id: { in: rows.map((row) => row.id) } } })),
    ]);
  }
}
