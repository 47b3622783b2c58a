import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';
import { createGunzip, createGzip } from 'node:zlib';
import { createClient, type Client } from '@libsql/client';
import { z } from 'zod';
import { CodedError, messageOf } from '@/lib/core/errors';
import manifest from '@/package.json';
import { knownMigrations } from './migrations';

// A backup is the SQLite file with one more table, in gzip, whose checksum shows damage that SQLite's own check misses.

const FORMAT = 1;

const labelSchema = z.object({
  format: z.number(),
  version: z.string(),
  createdAt: z.string(),
  secret: z.string().nullable(),
});

export type BackupLabel = z.infer<typeof labelSchema>;

export async function withDatabase<T>(file: string, work: (database: Client) => Promise<T>): Promise<T> {
  const database = createClient({ url: pathToFileURL(file).href, timeout: 30_000 });
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

/** One read transaction, so the copy is of one moment and no writer waits for it. */
export async function snapshot(storeFile: string, copy: string): Promise<void> {
  await withDatabase(storeFile, (database) => database.execute({ sql: 'VACUUM INTO ?', args: [copy] }));
}

export async function packBackup(copy: string, backup: string, secret: string | null): Promise<void> {
  await withDatabase(copy, (database) =>
    database.execute({
      sql: 'CREATE TABLE "_backup" AS SELECT ? AS format, ? AS version, ? AS createdAt, ? AS secret',
      args: [FORMAT, manifest.version, new Date().toISOString(), secret],
    }),
  );
  await pipeline(createReadStream(copy), createGzip(), createWriteStream(backup, { mode: 0o600 }));
  await flushToDisk(backup);
}

/** Leaves at `copy` a store that this version can open, or refuses. */
export async function unpackBackup(backup: string, copy: string): Promise<BackupLabel> {
  const unusable = (cause: string): CodedError =>
    new CodedError('BAD_REQUEST', `${backup} is damaged, or is not a file that \`viewkeeper backup\` wrote: ${cause}.`);
  await pipeline(createReadStream(backup), createGunzip(), createWriteStream(copy)).catch((error: unknown) => {
    throw String((error as { code?: unknown }).code).startsWith('Z_') ? unusable(messageOf(error)) : error;
  });
  const label = await withDatabase(copy, async (database) => {
    const { soundness, row, applied } = await inspect(database).catch((error: unknown) => {
      throw unusable(messageOf(error));
    });
    if (soundness !== 'ok') throw unusable(soundness);
    const known = knownMigrations('sqlite');
    if (Number(row?.format) > FORMAT || applied.some((name) => !known.includes(name))) {
      throw new CodedError('CONFLICT', `${backup} was written by a newer Viewkeeper than this one. Upgrade first.`);
    }
    const parsed = labelSchema.safeParse(row);
    if (!parsed.success) throw unusable('it does not say what wrote it');
    // Whoever held a lease is not coming back to this store.
    await database.executeMultiple('PRAGMA secure_delete=ON; DROP TABLE "_backup"; DELETE FROM "Lease"');
    return parsed.data;
  });
  await flushToDisk(copy);
  return label;
}

async function inspect(
  database: Client,
): Promise<{ soundness: string; row?: Record<string, unknown>; applied: string[] }> {
  const texts = async (sql: string): Promise<string[]> =>
    (await database.execute(sql)).rows.map((row) => row[0] as string);
  return {
    soundness: (await texts('PRAGMA integrity_check(1)')).join(),
    row: (await database.execute('SELECT * FROM "_backup"')).rows[0],
    applied: await texts('SELECT "name" FROM "_migrations"'),
  };
}

async function flushToDisk(file: string): Promise<void> {
  const handle = await open(file, 'r+');
  await handle.sync().finally(() => handle.close());
}
