import { expect, test, vi } from 'vitest';
import { deleteConnection, saveConnection } from '@/lib/connections/connections';
import { byConnection } from '@/lib/connections/by-connection';
import { forgetUnusedResults, memoize } from '@/lib/core/memoize';
import { store } from '@/lib/store/store';
import { addMember } from '@/testing/members';
import { useStore } from '@/testing/store';
import { forgetWhatIsGone, pruneStore } from './prune';

useStore();
const connect = (id: string) => saveConnection(id, { url: 'http://127.0.0.1:1' });
const at = (time: string) => new Date(`2030-${time}Z`);

test('old totals become days and keep their sums; old definitions and ended sign-ins go', async () => {
  vi.setSystemTime(at('12-01T12:00'));
  const connectionId = (await connect('main')).id;
  await store().dataset.create({ data: { name: 'd', connectionId, definition: '{}', facts: {}, version: 1 } });
  const times = ['01-05T00:00', '01-05T10:15', '01-05T23:45', '01-06T00:15', '11-01T10:15', '11-01T10:30'];
  const work = { durationMs: 10, readBytes: 100 };
  const query = { datasetName: 'd', shape: 's', cached: false, measured: false, queries: 2, ...work };
  const run = { connectionId, viewId: 'v', runs: 3, failedRuns: 1, ...work };
  await store().queryTally.createMany({
    data: times.map((time, i) => ({ ...query, id: time, at: at(time), outcome: i === 1 ? 'miss' : 'hit' })),
  });
  await store().refreshTally.createMany({
    data: times.map((time, i) => ({ ...run, at: at(time), dataset: i < 2 ? 'd' : null })),
  });
  const view = { connectionId, viewId: 'v' };
  await store().healthSample.create({ data: { ...view, at: new Date(), health: 'fresh', reason: '', growing: false } });
  await store().definitionVersion.createMany({
    data: Array.from({ length: 30 }, (_, i) => ({ ...view, definition: `${i}`, seenAt: at(times[i < 25 ? 0 : 4]) })),
  });
  const userId = (await addMember('Ada', 'viewer')).id;
  for (const [id, expiresAt] of Object.entries({ ended: at('12-01T11:59'), valid: at('12-01T12:01') })) {
    await store().session.create({ data: { id, token: id, userId, expiresAt } });
    await store().verification.create({ data: { id, identifier: id, value: '', expiresAt } });
  }

  await pruneStore();
  await pruneStore();

  expect(await store().queryTally.findMany({ orderBy: [{ at: 'asc' }, { outcome: 'asc' }] })).toMatchObject([
    { at: at('01-05T00:00'), outcome: 'hit', queries: 4, durationMs: 20, readBytes: 200 },
    { at: at('01-05T00:00'), outcome: 'miss', queries: 2 },
    { at: at('01-06T00:00'), queries: 2 },
    { at: at('11-01T10:15') },
    { at: at('11-01T10:30') },
  ]);
  expect(await store().refreshTally.findMany({ orderBy: { at: 'asc' } })).toMatchObject([
    { at: at('01-05T00:00'), dataset: 'd', runs: 6, failedRuns: 2, durationMs: 20, readBytes: 200 },
    { at: at('01-05T23:45'), dataset: null, runs: 3 },
    { at: at('01-06T00:00'), runs: 3 },
    { at: at('11-01T10:15') },
    { at: at('11-01T10:30') },
  ]);
  const versions = await store().definitionVersion.findMany({ orderBy: { id: 'asc' } });
  expect([versions.length, versions[0].definition]).toEqual([25, '5']);
  expect(await store().session.findMany()).toMatchObject([{ id: 'valid' }]);
  expect(await store().verification.findMany()).toMatchObject([{ id: 'valid' }]);
});

test('the process forgets a deleted connection, and results that nothing asks for', async () => {
  for (const id of ['kept', 'gone']) byConnection('test').set((await connect(id)).id, 1);
  await deleteConnection('gone');
  await forgetWhatIsGone();
  expect([...byConnection('test').keys()]).toEqual(['kept']);

  const computed: string[] = [];
  const remember = memoize('test', (text) => computed.push(text));
  ['used', 'idle'].forEach(remember);
  forgetUnusedResults();
  remember('used');
  forgetUnusedResults();
  ['used', 'idle'].forEach(remember);
  expect(computed).toEqual(['used', 'idle', 'idle']);
});
