import { expect, test } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { incremental, SOURCE } from '@/testing/monitor';
import { repairable } from '@/testing/repair';
import { useStore } from '@/testing/store';
import { takeRewritesForMerges } from './merges';

const clickhouse = useClickHouse();
useStore();

test('a merge across a restart leaves no doubt, and a delete stays suspect', async () => {
  const db = await repairable(clickhouse, [SOURCE, incremental(), 'SYSTEM STOP MERGES $.t'].flat());
  await db.scan('INSERT INTO $.t VALUES (1, 100, 1)');
  await db.run('SYSTEM START MERGES $.t', 'OPTIMIZE TABLE $.t PARTITION 1 FINAL', 'DELETE FROM $.t WHERE p = 2');
  await clickhouse.restart();
  await db.scan();
  expect(Object.keys(await db.unfresh()).sort()).toEqual(['t/1', 't/2']);

  await takeRewritesForMerges(db.connection);
  await db.scan();
  expect(await db.unfresh()).toEqual({ 't/2': 'suspect' });
});
