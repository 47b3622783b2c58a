import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { beforeEach, expect, test, vi } from 'vitest';
import { runNextRefresh } from '@/lib/refresh/queue';
import { withDatabase } from '@/lib/store/backup-file';
import { claimAlone, markInUse } from '@/lib/store/in-use';
import { openStore } from '@/lib/store/open';
import { store, storeSecret } from '@/lib/store/store';
import { NO_LOGS } from '@/testing/clickhouse';
import { useFolder } from '@/testing/folder';
import { JOINED, useSales } from '@/testing/sales';
import { endProcess } from '@/testing/restart';
import { inTerminal } from '@/testing/terminal';
import { runBackup } from './backup';
import { runRestore, type RestoreOptions } from './restore';

const { api, folder, sales } = useSales(NO_LOGS);
const newFolder = useFolder();

beforeEach(() => {
  vi.stubEnv('DATABASE_URL', '').stubEnv('VIEWKEEPER_SECRET', '');
});

async function backUp(includeSecret = false, dataDir = folder.dataDir, file = path.join(newFolder({}), 'store.db.gz')) {
  const { out } = await inTerminal((terminal) => runBackup(file, { dataDir, includeSecret }, terminal));
  return { file, out };
}

async function restore(file: string, dataDir: string, options: Partial<RestoreOptions> = {}) {
  const all = { dataDir, replace: false, withoutSecret: false, ...options };
  return (await inTerminal((terminal) => runRestore(file, all, terminal))).out;
}

const contents = (dir: string) => readdirSync(dir).filter((name) => name !== 'in-use.lock');
const column = (file: string, sql: string) =>
  withDatabase(file, async (database) => (await database.execute(sql)).rows.map((row) => row[0]));

test('a backup has what was committed, and nothing of a transaction that is under way', async () => {
  await store().auditSettings.create({ data: { retentionDays: 111 } });
  const { file } = await store().$transaction(async ({ auditSettings }) => {
    await auditSettings.updateMany({ data: { retentionDays: 222 } });
    return backUp(true);
  });
  const dir = newFolder({});
  await restore(file, dir);

  expect(contents(dir)).toEqual(['secret.key', 'viewkeeper.db']);
  expect(await column(path.join(dir, 'viewkeeper.db'), 'SELECT retentionDays FROM AuditSettings')).toEqual([111]);
  expect(readFileSync(path.join(dir, 'secret.key'), 'utf8')).toBe(storeSecret());
  expect(readFileSync(path.join(dir, 'viewkeeper.db')).includes(storeSecret())).toBe(false);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await expect(backUp(true, folder.dataDir, file)).rejects.toThrow('exists');
  await expect(backUp(false, newFolder({}))).rejects.toThrow('There is no store');
});

test('the secret stays out unless it is asked for, and a restore needs the right one', async () => {
  const { file, out } = await backUp();
  expect(out).toContain(path.join(folder.dataDir, 'secret.key'));
  expect(gunzipSync(readFileSync(file)).includes(storeSecret())).toBe(false);

  await expect(restore(file, newFolder({}))).rejects.toThrow('Set VIEWKEEPER_SECRET to it');
  await expect(restore(file, newFolder({ 'secret.key': 'another' }))).rejects.toThrow('need the secret');
  expect(await restore(file, newFolder({ 'secret.key': storeSecret() }))).not.toContain('cannot be decrypted');
  expect(await restore(file, newFolder({}), { withoutSecret: true })).toContain('cannot be decrypted');

  vi.stubEnv('VIEWKEEPER_SECRET', 'another');
  await expect(restore(file, newFolder({ 'secret.key': storeSecret() }))).rejects.toThrow('is another');
  await expect(backUp(true)).rejects.toThrow("gives the store's secret");
  vi.stubEnv('VIEWKEEPER_SECRET', storeSecret());
  expect(await restore(file, newFolder({}))).not.toContain('cannot be decrypted');
});

test('a restore keeps what it replaces, and a server and a restore exclude each other', async () => {
  const { file } = await backUp(true);
  const old = { 'secret.key': 'old key', 'viewkeeper.db': 'old store', 'viewkeeper.db-wal': 'old log' };
  const dir = newFolder(old);
  await expect(restore(file, dir)).rejects.toThrow('--replace');
  await expect(restore(file, newFolder({ 'secret.key': 'old key' }))).rejects.toThrow('--replace');

  const servers = [await markInUse(dir), await markInUse(dir)];
  await expect(restore(file, dir, { replace: true })).rejects.toThrow('Stop it first');
  for (const stop of servers) stop();
  const endRestore = await claimAlone(dir);
  await expect(markInUse(dir)).rejects.toThrow('is being restored');
  endRestore();

  const aside = /is now in (.*)\.\n/.exec(await restore(file, dir, { replace: true }))![1];
  for (const [name, text] of Object.entries(old)) expect(readFileSync(path.join(aside, name), 'utf8')).toBe(text);
  expect(existsSync(path.join(dir, 'viewkeeper.db-wal'))).toBe(false);
});

test('a damaged, foreign or newer file is refused, and the store stays', async () => {
  const whole = readFileSync((await backUp(true)).file);
  const flipped = Buffer.from(whole);
  flipped[whole.length >> 1] ^= 1;
  async function edited(sql: string) {
    const copy = path.join(newFolder({ copy: gunzipSync(whole) }), 'copy');
    await withDatabase(copy, (database) => database.execute(sql));
    return gzipSync(readFileSync(copy));
  }
  const cases: [Buffer, string][] = [
    [whole.subarray(0, -100), 'is damaged'],
    [flipped, 'is damaged'],
    [Buffer.alloc(0), 'is damaged'],
    [gzipSync('some other text, long enough to be taken for a header'.repeat(9)), 'is damaged'],
    [await edited('DROP TABLE _backup'), 'is not a file that'],
    [await edited("INSERT INTO _migrations VALUES ('9999-later.sql')"), 'a newer Viewkeeper'],
    [await edited('UPDATE _backup SET format = 2'), 'a newer Viewkeeper'],
  ];
  const [dir, file] = [newFolder({ 'viewkeeper.db': 'old store' }), path.join(newFolder({}), 'backup')];
  for (const [bytes, cause] of cases) {
    writeFileSync(file, bytes);
    await expect(restore(file, dir, { replace: true })).rejects.toThrow(cause);
  }
  expect(contents(dir)).toEqual(['viewkeeper.db']);
  expect(readFileSync(path.join(dir, 'viewkeeper.db'), 'utf8')).toBe('old store');
});

test("for PostgreSQL both name its own tool, without the address's password", async () => {
  vi.stubEnv('DATABASE_URL', 'postgresql://keeper:hush@127.0.0.1:6432/ops?schema=Vk&connection_limit=3');
  const server = '--host=127.0.0.1 --port=6432 --username=keeper --dbname=ops';
  await expect(backUp(false, '.', 'my dump')).rejects.toThrow(
    `pg_dump ${server} '--schema="Vk"' --format=custom '--file=my dump'`,
  );
  await expect(restore('dump', '.')).rejects.toThrow(`pg_restore ${server} --no-owner --single-transaction dump`);
});

test('rollups answer as the source does after the store is set back, and kept history is not dropped', async () => {
  const shop = await sales();
  const time = { field: 'at', grain: 'day' } as const;
  await shop.rollup({ dimensions: ['city'], time, measures: ['sales', 'revenue'] }, 'refreshed');
  await shop.rollup({ dimensions: ['kind'], time, measures: ['sales'] }, 'redefined');
  const kept = { connection: 'main', id: 'viewkeeper.kept' };
  const sql = `SELECT toDate(at) AS day, count() AS n FROM ${shop.name}.sales GROUP BY day`;
  await api.sqlViews.save({ ...kept, sql, partitionBy: 'day', keepExpired: true, refresh: { mode: 'manual' } });
  const { file } = await backUp();

  // The source ends exactly as the backup's ledger knew it, so only the rollups' own tables can give them away.
  await shop.run(`INSERT INTO $.sales VALUES ('2024-02-05 10:00:00', 1, 'toys', 1, 500)`);
  await shop.refresh('refreshed');
  await shop.run(`ALTER TABLE $.sales DROP PARTITION '2024-02-05'`);
  const filters = [{ field: 'shop', op: 'in' as const, values: [1] }];
  await shop.rollup({ dimensions: ['kind'], time, measures: ['sales'], filters }, 'redefined');

  const dir = newFolder({});
  copyFileSync(path.join(folder.dataDir, 'secret.key'), path.join(dir, 'secret.key'));
  expect(await restore(file, dir)).toMatch(/Paused.*: viewkeeper\.kept\.\n/);
  await endProcess();
  await openStore(dir);

  async function expectAnswers(route: 'source' | 'rollup') {
    await shop.expectAnswer(
      {
        dimensions: ['city'],
        measures: ['sales'],
        orderBy: [{ field: 'city' }],
      },
      route,
      `SELECT p.city AS city, count() AS sales ${JOINED} GROUP BY city ORDER BY city`,
    );
    await shop.expectAnswer(
      { dimensions: ['kind'], measures: ['sales'], orderBy: [{ field: 'kind' }] },
      route,
      'SELECT kind, count() AS sales FROM $.sales GROUP BY kind ORDER BY kind',
    );
  }
  await expectAnswers('source');
  await shop.refresh('refreshed');
  await expect(shop.refresh('redefined')).rejects.toThrow('restored from a backup, rename or drop that table');
  await shop.run('DROP TABLE viewkeeper.redefined');
  await shop.refresh('redefined');
  await expectAnswers('rollup');
  const paused = await store().managedView.findMany({ where: { pausedAt: { not: null } } });
  expect(paused.map(({ viewId }) => viewId)).toEqual([kept.id]);
  expect(await store().managedView.count({ where: { pausedAt: paused[0].pausedAt } })).toBe(1);
});

test('no run that a backup caught drops the history of a view, or of its next version', async () => {
  await endProcess();
  await folder.reopen();
  const shop = await sales();
  const define = (id: string, value: string, keepExpired: boolean) =>
    api.sqlViews.save({
      ...{ connection: 'main', id, partitionBy: 'toYYYYMM(day)', keepExpired, refresh: { mode: 'manual' } },
      sql: `SELECT toDate(at) AS day, ${value} AS n FROM ${shop.name}.sales GROUP BY day`,
    });
  const sell = (day: string) => shop.run(`INSERT INTO $.sales VALUES ('${day} 10:00:00', 1, 'toys', 1, 500)`);
  async function workOff() {
    while (await runNextRefresh(new AbortController().signal));
  }
  const [asked, upgraded] = ['viewkeeper.asked', 'viewkeeper.upgraded'];
  await define(asked, 'count()', true);
  await define(upgraded, 'sum(shop)', false);
  await workOff();
  await sell('2024-02-05');
  await api.refresh.view({ connection: 'main', id: asked, confirm: true });
  await define(upgraded, 'count()', true);
  const { file } = await backUp(true);

  await workOff();
  await shop.run(`ALTER TABLE $.sales DROP PARTITION '2024-02-05'`);
  const held = () =>
    Promise.all([asked, upgraded].map((id) => shop.rows(`SELECT n FROM ${id} WHERE day = '2024-02-05'`)));
  expect(await held()).toEqual([[{ n: 1 }], [{ n: 1 }]]);

  const dir = newFolder({});
  const out = await restore(file, dir);
  await endProcess();
  await openStore(dir);
  await workOff();
  expect(await held()).toEqual([[{ n: 1 }], [{ n: 1 }]]);
  expect(out).toContain(upgraded);
});
