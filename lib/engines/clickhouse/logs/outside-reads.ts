import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { literal, param, sql } from '@/lib/sql/template';
import { QUERY_ID_PREFIX, type Warehouse } from '../../warehouse';
import { readCluster } from '../cluster';
import { gather } from '../cluster-reads';
import { HARVEST, LOGGED_AT } from './log-slice';
import { loggedTable, touchesAny } from './logged-names';
import { IS_REFRESH } from './refresh-log';

/**
 * How many SELECTs that were not Viewkeeper's have finished on a table in the last `ageMs`.
 * An age, unlike a time, does not depend on the two clocks agreeing.
 */
export async function countOutsideReads(warehouse: Warehouse, table: TableRef, ageMs: number): Promise<number> {
  const since = sql`now() - ${param(Math.ceil(ageMs / 1000) + 1, 'UInt32')}`;
  const nodes = gather(warehouse, await readCluster(warehouse));
  const rows = await nodes.rows<{ tables: string[]; reads: number }>(
    sql`SELECT tables, toFloat64(count()) AS reads FROM ${nodes.from('query_log', sql`event_date >= toDate(${since}) - 1`)}
          AND event_time >= ${since}
          AND ${LOGGED_AT} >= toUnixTimestamp64Milli(now64(3)) - ${param(Math.ceil(ageMs), 'Int64')}
          AND type = 'QueryFinish' AND query_kind = 'Select' AND is_initial_query AND NOT (${IS_REFRESH})
          AND NOT startsWith(initial_query_id, ${literal(QUERY_ID_PREFIX)}) AND ${touchesAny([table])}
        GROUP BY tables`,
    HARVEST,
  );
  return rows
    .filter(({ tables }) => tables.some((name) => tableId(loggedTable(name)) === tableId(table)))
    .reduce((total, { reads }) => total + reads, 0);
}
