import { isCodedError, messageOf } from '@/lib/core/errors';
import { display, literal, sql, type Sql } from '@/lib/sql/template';
import { logNotice } from '../clickhouse/logs/log-access';
import type { Notice } from '../snapshot';
import { QUERY_ID_PREFIX, queryIdPrefix, type Warehouse } from '../warehouse';
import { isAbsent, probeTable, type ProbedTable } from './probed-table';

const ON_ALL_SERVERS = [sql`cnch(server, system.query_log)`, sql`cnch_system.cnch_query_log`];

const LOST = 'Hit rate and unused views are unknown, and refresh tasks lack their rows, their memory and some errors.';

export interface QueryLog extends ProbedTable {
  /** Set when it has the queries of the answering server alone. */
  partial: Notice | null;
}

/** The widest query_log that this user can read. Throws what the last choice threw. */
export async function findQueryLog(warehouse: Warehouse): Promise<QueryLog> {
  const refusals: string[] = [];
  // That edition has its own clusters, and neither of the wider logs.
  const isEnterprise = (await warehouse.dialect()) === 'bytehouseEnterprise';
  for (const from of isEnterprise ? [] : ON_ALL_SERVERS) {
    try {
      const log = await probeTable(warehouse, from);
      if (log.typeOf('materialized_views')) return { ...log, partial: null };
      refusals.push(`${display(from)} has no column materialized_views.`);
    } catch (error) {
      if (!isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED', 'WAREHOUSE_READONLY')) throw error;
      const cause = isAbsent(error) ? 'does not exist' : `answered "${messageOf(error).slice(0, 200)}"`;
      refusals.push(`${display(from)} ${cause}.`);
    }
  }
  const partial = {
    code: 'hits-one-server',
    message: 'Only the query_log of the answering server is read. If there are others, their queries are not counted.',
    remedy: isEnterprise
      ? 'Connect to the server that takes the queries.'
      : `${refusals.join(' ')} Let this user read either. The second needs a cnch_query_log section in each server's configuration.`,
  };
  return { ...(await probeTable(warehouse, sql`system.query_log`)), partial };
}

/** The unquoted ids of the views that the optimizer put into a query. */
export function rewrittenTo(log: ProbedTable): Sql {
  return names(log, 'materialized_views');
}

export function names(log: ProbedTable, column: string): Sql {
  return sql`CAST(${log.column(column, sql`[]`)} AS Array(String))`;
}

export function amount(log: ProbedTable, column: string): Sql {
  return sql`toFloat64(${log.column(column, sql`0`)})`;
}

/** A client's own SELECT, as opposed to an insert or a worker's part of a query. */
export function isClientSelect(log: ProbedTable): Sql {
  return sql`(${log.column('query_kind', sql`'Select'`)} = 'Select' AND ${log.column('is_initial_query', sql`1`)})`;
}

/** It finished, and is not Viewkeeper's housekeeping. Charts count. */
export function isCounted(log: ProbedTable): Sql {
  const id = log.column('query_id', sql`''`);
  return sql`toInt8(type) = 2
    AND (NOT startsWith(${id}, ${literal(QUERY_ID_PREFIX)}) OR startsWith(${id}, ${literal(queryIdPrefix('chart'))}))`;
}

export function queryLogNotice(error: unknown, username: string): Notice {
  const notice = logNotice('query_log', error, username, LOST);
  const remedy = "If it is off, add a query_log section to each server's configuration, and restart it.";
  return isAbsent(error) ? { ...notice, remedy } : notice;
}
