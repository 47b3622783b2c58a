import { once } from 'node:events';
import { afterEach, expect, test, vi } from 'vitest';
import { onPostgres } from '@/testing/postgres';
import { useStore } from '@/testing/store';
import { clockSkewMs, nowAfter } from './clock';
import { heldLeases, pruneLeases, surrenderLeases, takeLease, withLease } from './lease';
import { store } from './store';
import { awaitTurn } from './turns';

const HOUR = 3_600_000;

useStore();
afterEach(async () => {
  vi.useRealTimers();
  await store().lease.deleteMany();
});

const heldByAnother = (name: string, leftMs: number) =>
  store().lease.create({ data: { name, holder: 'another', expiresAt: new Date(Date.now() + leftMs) } });

test('a lease has one holder, and is free again after a failure', async () => {
  const failed = withLease('job', async () => {
    expect(await withLease('job', async () => 'second')).toEqual({ held: false });
    throw new Error('the work failed');
  });

  await expect(failed).rejects.toThrow('the work failed');
  expect(await withLease('job', async () => 'third')).toEqual({ held: true, value: 'third' });
});

test("a crashed holder's lease lapses, and goes to one of those who ask", async () => {
  await heldByAnother('lapsed', -1000);
  const taken = (await Promise.all([1, 2, 3].map(() => takeLease('lapsed')))).filter((lease) => lease !== null);

  expect(taken).toHaveLength(1);
  await taken[0]!.release();
});

test('only lapsed leases are pruned', async () => {
  await Promise.all([heldByAnother('lapsed', -1000), heldByAnother('live', HOUR)]);
  await pruneLeases();

  expect(await store().lease.findMany()).toMatchObject([{ name: 'live' }]);
});

test.runIf(onPostgres()).each([24, -24])('a clock that is %i hours off misjudges no lease', async (hours) => {
  await Promise.all([heldByAnother('lapsed', -1000), heldByAnother('live', HOUR)]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + hours * HOUR });

  expect(Math.round((await clockSkewMs()) / HOUR)).toBe(hours);
  expect(await heldLeases(['lapsed', 'live'])).toEqual(new Set(['live']));
  expect(await takeLease('live')).toBeNull();
  const { value } = (await withLease('lapsed', () => store().lease.findUnique({ where: { name: 'lapsed' } }))) as {
    value: { expiresAt: Date };
  };
  expect(Math.abs(value.expiresAt.getTime() - vi.getRealSystemTime())).toBeLessThan(HOUR);
});

test('a renewal prolongs what is still held, and tells the holder of what was taken over', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const [kept, taken] = [(await takeLease('kept'))!, (await takeLease('taken'))!];
  await store().lease.update({ where: { name: 'kept' }, data: { expiresAt: new Date(0) } });
  await store().lease.update({ where: { name: 'taken' }, data: { holder: 'another' } });
  vi.advanceTimersToNextTimer();
  await once(taken.lost, 'abort');

  expect([kept.lost.aborted, await heldLeases(['kept'])]).toEqual([false, new Set(['kept'])]);
  await Promise.all([kept.release(), taken.release()]);
  expect(await store().lease.findMany()).toMatchObject([{ name: 'taken', holder: 'another' }]);
});

test('a holder whose renewals do not get through gives its lease up when it lapses', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const lease = (await takeLease('cut off'))!;

  vi.advanceTimersByTime(19_999);
  expect(lease.lost.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(lease.lost.aborted).toBe(true);
  vi.useRealTimers();
  await expect.poll(() => store().lease.count()).toBe(0);
});

test('a lease that the store was slow to grant is not handed out when it has lapsed', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const taking = takeLease('slow');
  vi.advanceTimersByTime(25_000);
  const lease = (await taking)!;

  vi.advanceTimersByTime(10_000);
  expect(lease.lost.aborted).toBe(false);
  await lease.release();
});

test('turns wait for another instance, and then go in order, also after a failure', async () => {
  await heldByAnother('line', HOUR);
  const events: string[] = [];
  const turns = Promise.allSettled([
    awaitTurn('line', () => Promise.reject(new Error(String(events.push('first'))))),
    awaitTurn('line', async () => events.push('second')),
  ]);
  await awaitTurn('another line', async () => events.push('unrelated'));
  await store().lease.delete({ where: { name: 'line' } });
  await turns;

  expect(events).toEqual(['unrelated', 'first', 'second']);
});

test.each([
  [-5000, 0],
  [5000, 5001],
  [HOUR, 0],
])('after a time that is %i ms ahead, now is %i ms ahead', (lead, expected) => {
  vi.useFakeTimers({ toFake: ['Date'], now: HOUR });

  expect(nowAfter(new Date(HOUR + lead)).getTime() - HOUR).toBe(expected);
});

// Last, since the process gets no lease afterwards.
test('a process that stops ends its work, frees its own leases, and takes no other', async () => {
  await heldByAnother('theirs', HOUR);
  const lease = (await takeLease('ours'))!;
  const underWay = takeLease('under way');
  await surrenderLeases();

  expect(await underWay).toBeNull();
  expect(lease.lost.aborted).toBe(true);
  expect(await takeLease('ours')).toBeNull();
  expect(await store().lease.findMany()).toMatchObject([{ name: 'theirs' }]);
});
