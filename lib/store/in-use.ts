import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createClient } from '@libsql/client';
import { CodedError } from '@/lib/core/errors';

export type Release = () => void;

/** For a server. Several may hold it at once. */
export function markInUse(dataDir: string): Promise<Release> {
  const refusal = `A backup is being restored into ${dataDir}. Start Viewkeeper once that has ended.`;
  return lock(dataDir, 'SELECT count(*) FROM sqlite_master', refusal);
}

/** Keeps every server away from the store. */
export function claimAlone(dataDir: string): Promise<Release> {
  const refusal = `A Viewkeeper is running on ${dataDir}. Stop it first.`;
  return lock(dataDir, 'ROLLBACK; BEGIN EXCLUSIVE', refusal);
}

/** Node has no file locks, but SQLite has. Unlike a file with a process id, they end with a crash and hold across containers. */
async function lock(dataDir: string, statements: string, refusal: string): Promise<Release> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const client = createClient({ url: pathToFileURL(path.join(dataDir, 'in-use.lock')).href });
  const transaction = await client.transaction('deferred');
  const release = (): void => {
    transaction.close();
    client.close();
  };
  try {
    await transaction.executeMultiple(statements);
    return release;
  } catch (error) {
    release();
    if ((error as { code?: unknown }).code === 'SQLITE_BUSY') throw new CodedError('CONFLICT', refusal);
    throw error;
  }
}
