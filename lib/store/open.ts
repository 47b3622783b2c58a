import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { CodedError } from '@/lib/core/errors';
import { keyFileIn, storeFileIn } from './files';
import { PrismaClient } from './generated/client';
import { migrate } from './migrate';
import { parsePostgresUrl } from './postgres/address';
import { SharedSqliteAdapter } from './sqlite-adapter';
import { explainSqlite } from './sqlite-errors';
import { storeSlot, TRANSACTION_LIMITS, type OpenStore } from './store';

export interface StoreOptions {
  /** Of PostgreSQL. Without it the store is SQLite, in the data folder. */
  databaseUrl?: string;
  secret?: string;
}

/** Creates or upgrades the store, and makes it the one that `store()` returns. */
export async function openStore(dataDir: string, { databaseUrl, secret }: StoreOptions = {}): Promise<void> {
  storeSlot().open = await (databaseUrl === undefined ? inSqlite(dataDir, secret) : inPostgres(databaseUrl, secret));
}

export async function closeStore(): Promise<void> {
  const slot = storeSlot();
  await slot.open?.client.$disconnect();
  slot.open = undefined;
}

async function inSqlite(dataDir: string, secret: string | undefined): Promise<OpenStore> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const url = pathToFileURL(storeFileIn(dataDir)).href;
  await migrate(url).catch(explainFailedStart);
  const client = new PrismaClient({
    adapter: new SharedSqliteAdapter({ url, timeout: 0, intMode: 'bigint' }),
    transactionOptions: TRANSACTION_LIMITS,
  });
  return { provider: 'sqlite', client, secret: secret ?? secretFromFile(keyFileIn(dataDir)) };
}

async function inPostgres(databaseUrl: string, secret: string | undefined): Promise<OpenStore> {
  const address = parsePostgresUrl(databaseUrl);
  if (secret === undefined) {
    throw new CodedError(
      'BAD_REQUEST',
      'A store in PostgreSQL needs VIEWKEEPER_SECRET, which encrypts its credentials. Make one with `openssl rand -base64 32`, keep it, and give every instance the same.',
    );
  }
  // Loaded only here, so that a start on SQLite does not pay for a second client.
  const { openPostgres } = await import('./postgres/open');
  return { provider: 'postgres', client: await openPostgres(address, secret), schema: address.schema, secret };
}

function secretFromFile(file: string): string {
  // A first start that was killed, or found the disk full, leaves the file empty.
  if (existsSync(file) && statSync(file).size === 0) rmSync(file);
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString('base64url'), { mode: 0o600, flag: 'wx' });
  return readFileSync(file, 'utf8').trim();
}

function explainFailedStart(error: unknown): never {
  const message = explainSqlite(error);
  throw message === null ? error : new CodedError('UNAVAILABLE', message, { cause: error });
}
