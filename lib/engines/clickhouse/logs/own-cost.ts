import { literal, sql } from '@/lib/sql/template';
import { QUERY_ID_PREFIX, type Warehouse } from '../../warehouse';
import { readCluster } from '../cluster';
import { gather } from '../cluster-reads';
import { LOGGED_AT } from './log-slice';

export interface PurposeCost {
  purpose: string;
  queries: number;
  durationMs: number;
  readBytes: number;
  firstAt: number;
  lastAt: number;
}

/** Viewkeeper's queries as this user in the last hour, the most time first. */
export async function readOwnCost(warehouse: Warehouse): Promise<PurposeCost[]> {
  const nodes = gather(warehouse, await readCluster(warehouse));
  return nodes.rows<PurposeCost>(
    sql`SELECT splitByChar('-', query_id)[2] AS purpose, toFloat64(count()) AS queries,
          toFloat64(sum(query_duration_ms)) AS durationMs, toFloat64(sum(read_bytes)) AS readBytes,
          toFloat64(min(${LOGGED_AT})) AS firstAt, toFloat64(max(${LOGGED_AT})) AS lastAt
        FROM ${nodes.from('query_log', sql`is_initial_query`)}
          AND event_date >= yesterday() AND event_time > now() - INTERVAL 1 HOUR AND type != 'QueryStart'
          AND startsWith(query_id, ${literal(QUERY_ID_PREFIX)}) AND user = ${literal(warehouse.username)}
        GROUP BY purpose ORDER BY durationMs DESC, purpose`,
    { purpose: 'check' },
  );
}
