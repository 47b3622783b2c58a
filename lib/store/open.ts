import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { PrismaClient } from './generated/client';
import { migrate } from './migrate';
import { SharedSqliteAdapter } from './sqlite-adapter';
import { storeSlot } from './store';

/** Creates or upgrades the store in `dataDir`, and makes it the one that `store()` returns. */
export async function openStore(dataDir: string, secret?: string): Promise<void> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const url = pathToFileURL(path.join(dataDir, 'viewkeeper.db')).href;
  await migrate(url);
  const client = new PrismaClient({
    adapter: new SharedSqliteAdapter({ url, timeout: 5000, intMode: 'bigint' }),
    transactionOptions: { maxWait: 30_000, timeout: 30_000 },
  });
  storeSlot().open = { client, secret: secret ?? secretFromFile(path.join(dataDir, 'secret.key')) };
}

export async function closeStore(): Promise<void> {
  const slot = storeSlot();
  await slot.open?.client.$disconnect();
  slot.open = undefined;
}

function secretFromFile(file: string): string {
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString('base64url'), { mode: 0o600, flag: 'wx' });
  return readFileSync(file, 'utf8').trim();
}
