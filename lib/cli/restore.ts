import { existsSync, statSync } from 'node:fs';
import { copyFile, mkdtemp, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { CodedError } from '@/lib/core/errors';
import { unpackBackup, withDatabase } from '@/lib/store/backup-file';
import { keyFileIn, storeFileIn } from '@/lib/store/files';
import { claimAlone } from '@/lib/store/in-use';
import { fitsStore, refuseForPostgres, secretInFolder, withScratch } from './backup-shared';
import { readEnvironment } from './environment';
import { printLines, type Terminal } from './terminal';

export interface RestoreOptions {
  dataDir: string;
  replace: boolean;
  withoutSecret: boolean;
}

export async function runRestore(file: string, options: RestoreOptions, { stdout }: Terminal): Promise<void> {
  const { databaseUrl, secret } = readEnvironment(process.env);
  if (databaseUrl !== undefined) refuseForPostgres(databaseUrl, 'restore', file);
  if (!existsSync(file) || !statSync(file).isFile()) throw new CodedError('NOT_FOUND', `There is no file ${file}.`);
  const dataDir = path.resolve(options.dataDir);
  const release = await claimAlone(dataDir);
  try {
    const lines = await withScratch(dataDir, 'restore', (scratch) =>
      restore(file, path.join(scratch, 'store'), { ...options, dataDir }, secret),
    );
    await printLines(stdout, lines);
  } finally {
    release();
  }
}

/** Every check comes before the first change to the folder. */
async function restore(file: string, copy: string, options: RestoreOptions, given?: string): Promise<string[]> {
  const { dataDir } = options;
  const label = await unpackBackup(file, copy);
  const kept = secretInFolder(dataDir);
  const newKey = given === undefined && label.secret !== kept ? label.secret : null;
  const isOccupied = filesOfStore(dataDir).length > 0 || (newKey !== null && kept !== undefined);
  if (isOccupied && !options.replace) {
    const message = `${dataDir} has a store or a secret already. --replace moves it aside; or use another --data-dir.`;
    throw new CodedError('CONFLICT', message);
  }
  const fits = await fitsStore(given ?? newKey ?? kept, copy);
  if (!fits && !options.withoutSecret) {
    const remedy = given
      ? `VIEWKEEPER_SECRET is another. Set it to that one${label.secret ? ', or unset it to use the one in the backup' : ''}`
      : `Set VIEWKEEPER_SECRET to it, or put its key file at ${keyFileIn(dataDir)}`;
    throw new CodedError(
      'BAD_REQUEST',
      `The passwords in ${file} need the secret that encrypted them. ${remedy}. If it is lost, use --without-secret.`,
    );
  }
  const paused = await pauseViewsWithHistory(copy);

  const aside = isOccupied ? await moveAside(dataDir) : null;
  if (newKey !== null) await writeFile(keyFileIn(dataDir), newKey, { mode: 0o600, flush: true });
  await rename(copy, storeFileIn(dataDir));
  return [
    `Restored the store of ${label.createdAt} (Viewkeeper ${label.version}) into ${dataDir}.`,
    aside && `What was there is now in ${aside}.`,
    !fits && 'Its passwords cannot be decrypted: enter those of connections and channels again in Settings.',
    paused.length > 0 &&
      `Paused, as a refresh could drop expired history that they took in after the backup: ${paused.join(', ')}.`,
    'Members, tokens and roles are as they were then, so repeat any removal made since.',
  ].filter((line) => typeof line === 'string');
}

/** A log that outlived its database would be replayed into the restored one. */
function filesOfStore(dataDir: string): string[] {
  return ['', '-wal', '-shm'].map((ending) => storeFileIn(dataDir) + ending).filter((file) => existsSync(file));
}

/** Into a folder that serves as a --data-dir. */
async function moveAside(dataDir: string): Promise<string> {
  const aside = await mkdtemp(path.join(dataDir, `replaced-${new Date().toISOString().slice(0, 10)}-`));
  if (existsSync(keyFileIn(dataDir))) await copyFile(keyFileIn(dataDir), keyFileIn(aside));
  for (const file of filesOfStore(dataDir)) await rename(file, path.join(aside, path.basename(file)));
  return aside;
}

/** The older ledger takes a partition that was refreshed since for damaged, and would rebuild it from what the source still has. */
function pauseViewsWithHistory(storeFile: string): Promise<string[]> {
  return withDatabase(storeFile, async (database) => {
    // A new version is paused through the view that it replaces.
    const atRisk = `SELECT coalesce("replacesKey", "key") FROM "ManagedView" WHERE json_extract("spec", '$.keepExpired') AND NOT "retired"`;
    // No pause holds back a run that a person asked for.
    await database.execute(
      `UPDATE "Run" SET "requested" = false WHERE "status" IN ('queued', 'running') AND "managedViewKey" IN
        (SELECT "key" FROM "ManagedView" WHERE coalesce("replacesKey", "key") IN (${atRisk}))`,
    );
    const { rows } = await database.execute({
      sql: `UPDATE "ManagedView" SET "pausedAt" = coalesce("pausedAt", ?) WHERE "key" IN (${atRisk}) RETURNING "viewId"`,
      // As Prisma writes a time, which it compares as text.
      args: [new Date().toISOString().replace('Z', '+00:00')],
    });
    return rows.map(({ viewId }) => viewId as string);
  });
}
