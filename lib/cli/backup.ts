import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import path from 'node:path';
import { CodedError } from '@/lib/core/errors';
import { packBackup, snapshot } from '@/lib/store/backup-file';
import { keyFileIn, storeFileIn } from '@/lib/store/files';
import { fitsStore, refuseForPostgres, secretInFolder, withScratch } from './backup-shared';
import { readEnvironment } from './environment';
import { printLines, type Terminal } from './terminal';

export interface BackupOptions {
  dataDir: string;
  includeSecret: boolean;
}

export async function runBackup(file: string, options: BackupOptions, { stdout }: Terminal): Promise<void> {
  const { databaseUrl, secret: given } = readEnvironment(process.env);
  if (databaseUrl !== undefined) refuseForPostgres(databaseUrl, 'backup', file);
  const dataDir = path.resolve(options.dataDir);
  const folder = path.dirname(path.resolve(file));
  if (!existsSync(storeFileIn(dataDir))) {
    throw new CodedError('NOT_FOUND', `There is no store in ${dataDir}. Give the server's folder with --data-dir.`);
  }
  if (!existsSync(folder)) throw new CodedError('NOT_FOUND', `The folder ${folder} does not exist.`);
  assertUnused(file);
  const secret = given ?? secretInFolder(dataDir);

  const hasSecret = await withScratch(folder, 'backup', async (scratch) => {
    const [copy, packed] = [path.join(scratch, 'store'), path.join(scratch, 'packed')];
    await snapshot(storeFileIn(dataDir), copy);
    const included = secret !== undefined && (await fitsStore(secret, copy)) ? secret : null;
    if (options.includeSecret && included === null) {
      const message = `Neither VIEWKEEPER_SECRET nor ${keyFileIn(dataDir)} gives the store's secret. Set the variable as the server has it.`;
      throw new CodedError('BAD_REQUEST', message);
    }
    await packBackup(copy, packed, options.includeSecret ? included : null);
    assertUnused(file);
    await rename(packed, file);
    return included !== null;
  });

  const place = !hasSecret ? "the server's VIEWKEEPER_SECRET" : given ? 'VIEWKEEPER_SECRET' : keyFileIn(dataDir);
  await printLines(stdout, [
    `Backed up the store of ${dataDir} to ${file}.`,
    options.includeSecret
      ? 'It includes the secret, so whoever reads it can decrypt the stored passwords.'
      : `It leaves out the secret that decrypts the stored passwords. Keep ${place} too, or use --include-secret.`,
  ]);
}

function assertUnused(file: string): void {
  if (existsSync(file)) throw new CodedError('CONFLICT', `${file} exists. Choose another name, or remove it.`);
}
