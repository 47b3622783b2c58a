import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createClient } from '@libsql/client';
import { expect, onTestFinished, test } from 'vitest';
import { useFolder } from '@/testing/folder';
import { onOneConnection } from './sqlite-connection';

const folderWith = useFolder();

async function open() {
  const url = pathToFileURL(path.join(folderWith({}), 'one.db')).href;
  const [client, other] = [onOneConnection(createClient({ url })), createClient({ url })];
  onTestFinished(() => [client, other].forEach((each) => each.close()));
  await other.executeMultiple('PRAGMA journal_mode=WAL; CREATE TABLE t (n INTEGER UNIQUE)');
  return { client, committed: async () => (await other.execute('SELECT n FROM t')).rows.map(({ n }) => n) };
}

test('transactions commit and roll back on the connection that was there before them', async () => {
  const { client, committed } = await open();
  await client.execute('CREATE TEMP TABLE mine AS SELECT 7 AS n');
  const kept = await client.transaction('write');
  await kept.execute('INSERT INTO t VALUES (1)');
  expect(await committed()).toEqual([]);
  await kept.commit();
  const undone = await client.transaction('write');
  await undone.execute('INSERT INTO t VALUES (2)');
  await undone.rollback();
  await expect(undone.execute('INSERT INTO t VALUES (3)')).rejects.toThrow('has ended');

  await client.execute('INSERT INTO t SELECT n FROM mine');
  expect(await committed()).toEqual([1, 7]);
});

test.each(['ROLLBACK', 'ABORT'])('nothing of a transaction is kept after a failure with %s', async (reaction) => {
  const { client, committed } = await open();
  const transaction = await client.transaction('write');
  await transaction.execute('INSERT INTO t VALUES (1)');
  await expect(transaction.execute(`INSERT OR ${reaction} INTO t VALUES (1)`)).rejects.toThrow('UNIQUE');
  await expect(transaction.execute('INSERT INTO t VALUES (2)')).rejects.toThrow('UNIQUE');
  await expect(transaction.commit()).rejects.toThrow('UNIQUE');

  await client.execute('INSERT INTO t VALUES (3)');
  expect(await committed()).toEqual([3]);
});
