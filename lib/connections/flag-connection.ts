import { parseAddress } from '@/lib/engines/address';
import { store } from '@/lib/store/store';
import { saveConnection } from './connections';
import { FLAG_CONNECTION } from './schema';

/**
 * Brings the connection `default` into line with --clickhouse and --allow-writes. Without the flag it stays, with
 * its history, as an ordinary connection; the permission to write, which came from a flag, goes.
 */
export async function applyFlagConnection(address: string | undefined, allowWrites: boolean): Promise<void> {
  if (address === undefined) {
    await store().connection.updateMany({ where: { origin: 'flag' }, data: { origin: 'settings', allowWrites } });
    return;
  }
  const { url, username, password } = parseAddress(address);
  await saveConnection(FLAG_CONNECTION, { url, username, password, allowWrites }, 'flag');
}
