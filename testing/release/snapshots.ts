import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Client } from '@libsql/client';

export const ADA = { name: 'Ada', email: 'ada@example.com', password: 'the password of Ada' };

/** What `npm run release:snapshot` writes for one version. */
export function snapshotOf(version: string) {
  const dir = path.join(import.meta.dirname, version);
  return {
    version,
    dir,
    /** As `viewkeeper backup --include-secret` writes it. */
    store: path.join(dir, 'store.db.gz'),
    /** ClickHouse's own files, with each table's DDL and parts: the ledger knows the parts by their hashes. */
    warehouse: path.join(dir, 'warehouse.tar.gz'),
    facts: path.join(dir, 'facts.json'),
    surface: path.join(dir, 'surface.txt'),
  };
}

export const SNAPSHOTS = readdirSync(import.meta.dirname)
  .filter((name) => /^\d+\.\d+\.\d+/.test(name))
  .map(snapshotOf);

export async function countRows(database: Client): Promise<Record<string, number>> {
  const tables = await database.execute(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB '[A-Z]*' ORDER BY name",
  );
  const counts: Record<string, number> = {};
  for (const { name } of tables.rows) {
    counts[String(name)] = Number((await database.execute(`SELECT count(*) FROM "${name}"`)).rows[0][0]);
  }
  return counts;
}
