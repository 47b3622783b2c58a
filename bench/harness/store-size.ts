import { statSync } from 'node:fs';
import { storeFileIn } from '@/lib/store/files';

/** The SQLite file and its write-ahead log, as they lie on the disk. */
export function storeBytes(dataDir: string): number {
  const sizeOf = (ending: string): number =>
    statSync(storeFileIn(dataDir) + ending, { throwIfNoEntry: false })?.size ?? 0;
  return sizeOf('') + sizeOf('-wal');
}

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
