import { existsSync, readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import { unsealPassword } from '@/lib/connections/seal';
import { CodedError, isCodedError, messageOf } from '@/lib/core/errors';
import { channelSettingsSchema } from '@/lib/notifications/channels/schema';
import { unsealSecret } from '@/lib/notifications/channels/secret';
import { withDatabase } from '@/lib/store/backup-file';
import { keyFileIn } from '@/lib/store/files';
import { parsePostgresUrl } from '@/lib/store/postgres/address';

export function secretInFolder(dataDir: string): string | undefined {
  const file = keyFileIn(dataDir);
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

/** Whether it decrypts any of the store's passwords, or there are none. The demo makes a new one at each start. */
export function fitsStore(secret: string | undefined, storeFile: string): Promise<boolean> {
  return withDatabase(storeFile, async (database) => {
    const connections = await database.execute(
      `SELECT "sealedPassword", "url" FROM "Connection" WHERE "origin" <> 'demo'`,
    );
    const channels = await database.execute('SELECT "sealedSecret", "settings" FROM "Channel"');
    const tries = [
      ...connections.rows.map((row) => () => unsealPassword(row.sealedPassword as string, row.url as string, secret)),
      ...channels.rows.map((row) => () => {
        const { destination } = channelSettingsSchema.parse(JSON.parse(row.settings as string));
        return unsealSecret({ destination, sealedSecret: row.sealedSecret as string }, secret);
      }),
    ];
    return tries.length === 0 || (secret !== undefined && tries.some(succeeds));
  });
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

/** The folder lies beside the result, so that one rename puts a finished file in place. */
export async function withScratch<T>(parent: string, what: string, work: (dir: string) => Promise<T>): Promise<T> {
  let dir: string | undefined;
  try {
    dir = await mkdtemp(path.join(parent, '.viewkeeper-partial-'));
    return await work(dir);
  } catch (error) {
    throw isCodedError(error) ? error : new CodedError('UNAVAILABLE', `The ${what} failed: ${messageOf(error)}`);
  } finally {
    if (dir) await rm(dir, { recursive: true, force: true });
  }
}

const inShell = (word: string): string => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** PostgreSQL's own tools do it better, and must match the server's version. */
export function refuseForPostgres(databaseUrl: string, command: 'backup' | 'restore', file: string): never {
  const { config, schema } = parsePostgresUrl(databaseUrl);
  const server = Object.entries({
    host: config.host,
    port: config.port,
    username: config.user,
    dbname: config.database,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name}=${value}`);
  // A dump that names `public` would try to create it again.
  const only = schema === 'public' ? [] : [`--schema="${schema}"`];
  const [advice, words] =
    command === 'backup'
      ? ['Keep VIEWKEEPER_SECRET, and run', ['pg_dump', ...server, ...only, '--format=custom', `--file=${file}`]]
      : [
          'Stop every instance, give it an empty database, and run',
          ['pg_restore', ...server, '--no-owner', '--single-transaction', file],
        ];
  throw new CodedError(
    'BAD_REQUEST',
    `DATABASE_URL puts the store in PostgreSQL, which has its own tools. ${advice}:\n  ${words.map(inShell).join(' ')}`,
  );
}
