import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { CodedError } from '@/lib/core/errors';
import { packageRoot } from '@/lib/core/package-root';
import type { Provider } from './store';

const ELSEWHERE: Record<Provider, string> = { sqlite: '--data-dir', postgres: 'DATABASE_URL' };

const folderOf = (provider: Provider): string => path.join(packageRoot(), 'prisma', 'migrations', provider);

export function knownMigrations(provider: Provider): string[] {
  return readdirSync(folderOf(provider)).sort();
}

/** Those that the store lacks, in order. */
export function missingMigrations(provider: Provider, applied: readonly string[]): { name: string; sql: string }[] {
  const known = knownMigrations(provider);
  if (applied.some((name) => !known.includes(name))) {
    const message = `The store was written by a newer Viewkeeper. Upgrade, or use another ${ELSEWHERE[provider]}.`;
    throw new CodedError('UNAVAILABLE', message);
  }
  return known
    .filter((name) => !applied.includes(name))
    .map((name) => ({ name, sql: readFileSync(path.join(folderOf(provider), name), 'utf8') }));
}
