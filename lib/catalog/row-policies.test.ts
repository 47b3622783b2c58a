import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startEmbedded } from '@/lib/embedded/start';
import { connectClickHouse } from '@/lib/engines/clickhouse/client';
import { outlineOf, readOutline } from '@/lib/engines/clickhouse/fingerprints/outline';
import { fingerprintStatement, type FingerprintRow } from '@/lib/engines/clickhouse/fingerprints/statement';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { PartitionedTable } from '@/lib/engines/fingerprint';
import { sql, type Sql } from '@/lib/sql/template';
import { comparePartition } from './compare-fingerprints';

const dir = mkdtempSync(path.join(tmpdir(), 'viewkeeper-policies-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

/** The embedded server takes row policies only from its configuration, so each one needs a start. */
async function readUnder(filter: string | null, ...setUp: Sql[]) {
  const policy = filter === null ? '' : `<databases><db><t><filter>${filter}</filter></t></db></databases>`;
  mkdirSync(path.join(dir, 'users.d'), { recursive: true });
  writeFileSync(
    path.join(dir, 'users.d', 'policy.xml'),
    `<clickhouse><users><app>${policy}</app></users></clickhouse>`,
  );
  const server = await startEmbedded({ dir, users: { app: { password: 'test' } }, logs: [] });
  const warehouse = connectClickHouse({ url: server.url, username: 'app', password: 'test' });
  try {
    for (const statement of setUp) await warehouse.command(statement, { purpose: 'action' });
    const tables = [{ database: 'db', name: 't' }];
    const live = await readFingerprints(warehouse, tables);
    // An outline, which stands in for later reads, shows a policy that it does not expect and describes one that it does.
    const full = await warehouse.rows<FingerprintRow>(fingerprintStatement(tables, []), { purpose: 'check' });
    const bare = outlineOf(full.filter(({ kind }) => kind !== 'policy'));
    expect((await readOutline(warehouse, tables, [], false))?.digest === bare.digest).toBe(filter === null);
    expect((await readOutline(warehouse, tables, [], true))?.digest).toBe(outlineOf(full).digest);
    const reworded = full.map((row) => (row.kind === 'policy' ? { ...row, texts: ['k > 9', row.texts[1]] } : row));
    expect(outlineOf(reworded as FingerprintRow[]).digest === outlineOf(full).digest).toBe(filter === null);
    const visible = await warehouse.rows<{ k: number }>(sql`SELECT k FROM db.t ORDER BY k`, { purpose: 'check' });
    return { table: live.tables.get('db.t') as PartitionedTable, visible: visible.map(({ k }) => k) };
  } finally {
    await warehouse.close();
    await server.stop();
  }
}

test('a new row policy is a change, and one that depends on the time makes the table unknown', async () => {
  const open = await readUnder(
    null,
    sql`CREATE DATABASE db`,
    sql`CREATE TABLE db.t (k UInt8) ENGINE = MergeTree ORDER BY k`,
    sql`INSERT INTO db.t SELECT number FROM numbers(3)`,
  );
  const filtered = await readUnder('k > 0');
  const shifting = await readUnder('k > toHour(now())');
  const since = (before: typeof open, after: typeof open) =>
    comparePartition(before.table.partitions.get('all')?.fingerprint, after.table, 'all');

  expect([open.visible, filtered.visible]).toEqual([
    [0, 1, 2],
    [1, 2],
  ]);
  expect(since(open, filtered)).toEqual({ result: 'changed', changes: ['policy'] });
  expect(since(filtered, filtered)).toEqual({ result: 'same' });
  expect(since(shifting, shifting)).toMatchObject({ result: 'unknown', cause: 'blind' });
});
