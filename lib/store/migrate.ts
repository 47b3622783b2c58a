import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createClient } from '@libsql/client';
import { CodedError } from '@/lib/core/errors';
import { packageRoot } from '@/lib/core/package-root';

/** Applies the missing migrations in one transaction, so a crash leaves the store as it was. */
export async function migrate(url: string): Promise<void> {
  const dir = path.join(packageRoot(), 'prisma', 'migrations', 'sqlite');
  const known = readdirSync(dir).sort();
  const client = createClient({ url, timeout: 30_000 });
  await client.execute('PRAGMA journal_mode=WAL');
  // Ignored inside a transaction, where a table rebuild's DROP TABLE would cascade into child rows.
  await client.execute('PRAGMA foreign_keys=OFF');
  const transaction = await client.transaction('write');
  try {
    await transaction.execute('CREATE TABLE IF NOT EXISTS "_migrations" ("name" TEXT PRIMARY KEY)');
    const applied = (await transaction.execute('SELECT "name" FROM "_migrations"')).rows.map(
      (row) => row.name as string,
    );
    if (applied.some((name) => !known.includes(name))) {
      throw new CodedError(
        'UNAVAILABLE',
        'The store was written by a newer Viewkeeper. Upgrade, or use another --data-dir.',
      );
    }
    for (const name of known.filter((file) => !applied.includes(file))) {
      await transaction.executeMultiple(readFileSync(path.join(dir, name), 'utf8'));
      await transaction.execute({ sql: 'INSERT INTO "_migrations" VALUES (?)', args: [name] });
    }
    const broken = await transaction.execute('PRAGMA foreign_key_check');
    if (broken.rows.length > 0) throw new Error('A migration broke a foreign key');
    await transaction.commit();
  } finally {
    transaction.close();
    client.close();
  }
}
