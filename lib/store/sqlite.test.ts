import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createClient } from '@libsql/client';
import { expect, onTestFinished, test } from 'vitest';
import { killDuringMigration } from '@/testing/crash/migration';
import { useFolder } from '@/testing/folder';
import { migrate } from './migrate';
import { closeStore, openStore } from './open';
import { SharedSqliteAdapter } from './sqlite-adapter';
import { store, storeSecret } from './store';

const folderWith = useFolder();
const urlOf = (name: string) => pathToFileURL(path.join(folderWith({}), name)).href;

function secondClient(url: string) {
  const client = createClient({ url });
  onTestFinished(() => client.close());
  return client;
}

test('a write that follows a locked store is really committed', async () => {
  const url = urlOf('busy.db');
  const other = secondClient(url);
  await other.executeMultiple('PRAGMA journal_mode=WAL; CREATE TABLE t (n INTEGER)');
  const config = { url, timeout: 1 };
  const client = new SharedSqliteAdapter(config).createClient(config);
  onTestFinished(() => client.close());

  const lock = await other.transaction('write');
  await expect(client.execute('INSERT INTO t VALUES (1)')).rejects.toThrow(/BUSY|locked/);
  await lock.commit();
  await client.execute('INSERT INTO t VALUES (2)');

  expect((await other.execute('SELECT n FROM t')).rows.map(({ n }) => n)).toEqual([2]);
});

test('a store of a newer release is refused, and left as it is', async () => {
  const url = urlOf('newer.db');
  await migrate(url);
  await migrate(url);
  const client = secondClient(url);
  await client.execute(`INSERT INTO "_migrations" VALUES ('9999-future.sql')`);

  await expect(migrate(url)).rejects.toThrow('written by a newer Viewkeeper');
  expect((await client.execute('SELECT name FROM "_migrations"')).rows.at(-1)?.name).toBe('9999-future.sql');
});

test('SIGKILL during a migration leaves the store as it was, and the next start upgrades it', async () => {
  const dataDir = folderWith({});
  const url = pathToFileURL(path.join(dataDir, 'viewkeeper.db')).href;
  const client = secondClient(url);
  await client.executeMultiple(`${readFileSync('prisma/migrations/sqlite/0001-initial.sql', 'utf8')};
    CREATE TABLE _migrations (name TEXT PRIMARY KEY); INSERT INTO _migrations VALUES ('0001-initial.sql');
    INSERT INTO Lease (name, holder, expiresAt) VALUES ('kept', 'test', 0)`);
  const layout = async () => (await client.execute('SELECT sql FROM sqlite_schema')).rows;
  const before = await layout();
  // As a kill between making the key's file and filling it leaves it.
  writeFileSync(path.join(dataDir, 'secret.key'), '');

  expect(await killDuringMigration(url)).toBe('SIGKILL');
  expect(await layout()).toEqual(before);

  await openStore(dataDir);
  onTestFinished(closeStore);
  expect(await store().lease.findMany({ select: { name: true } })).toEqual([{ name: 'kept' }]);
  expect((await client.execute('SELECT name FROM _migrations ORDER BY name')).rows.map(({ name }) => name)).toEqual(
    readdirSync('prisma/migrations/sqlite'),
  );
  expect(storeSecret()).toHaveLength(43);
});

test('a store with no page left says that it is full, and keeps nothing of the write', async () => {
  await openStore(folderWith({}));
  onTestFinished(closeStore);
  const lease = (name: string, holder = 'test') => ({ data: { name, holder, expiresAt: new Date(0) } });
  const filling = store().$transaction(async (transaction) => {
    await transaction.$queryRaw`PRAGMA max_page_count = 1`;
    await transaction.lease.create(lease('small'));
    await transaction.lease.create(lease('large', 'x'.repeat(1_000_000)));
  });
  await expect(filling).rejects.toThrow("Viewkeeper's store is full");
  await store().lease.create(lease('later'));
  expect(await store().lease.findMany({ select: { name: true } })).toEqual([{ name: 'later' }]);
});

test('a file that is no database is named at the start, and left as it is', async () => {
  const text = 'Not a database. '.repeat(100);
  const dataDir = folderWith({ 'viewkeeper.db': text });
  await expect(openStore(dataDir)).rejects.toMatchObject({
    code: 'UNAVAILABLE',
    message: expect.stringContaining('is damaged'),
  });
  expect(readFileSync(path.join(dataDir, 'viewkeeper.db'), 'utf8')).toBe(text);
});
