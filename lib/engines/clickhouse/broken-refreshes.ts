import { tableId } from '@/lib/sql/table-ref';
import { sql } from '@/lib/sql/template';
import type { Warehouse } from '../warehouse';
import { readCluster } from './cluster';
import { gather } from './cluster-reads';
import { loggedTable } from './logs/logged-names';
import { IS_WHOLE_REFRESH, REFRESHED_VIEW } from './logs/refresh-log';
import { loggedSince, unlessRefused } from './section';

/** Ids of the views of which a refresh failed after it had written rows. Empty when the log cannot be read. */
export async function readBrokenRefreshes(warehouse: Warehouse, since: number): Promise<string[]> {
  const nodes = gather(warehouse, await readCluster(warehouse));
  const rows = await unlessRefused(
    nodes.rows<{ view: string }>(
      sql`SELECT DISTINCT ${REFRESHED_VIEW} AS view FROM ${nodes.from('query_log', loggedSince(since))}
            AND ${IS_WHOLE_REFRESH} AND type = 'ExceptionWhileProcessing' AND written_rows > 0`,
      { purpose: 'check' },
    ),
  );
  return rows?.map(({ view }) => tableId(loggedTable(view))) ?? [];
}
