import type { TableRef } from '@/lib/sql/table-ref';
import { param, sql, tableName, type Sql } from '@/lib/sql/template';
import type { Warehouse } from '../warehouse';
import { cleanServerError, serverCodeOf } from './errors';

const SYNTAX_ERROR = 62;
const REFRESH_FAILED = 730;
const WAIT_SECONDS = 3600;

interface RefreshState {
  stopped: boolean;
  /** Of the last attempt. */
  cancelled: boolean;
  error: string | null;
}

/** Null for a view that ClickHouse does not refresh. */
export async function readRefreshState(warehouse: Warehouse, view: TableRef): Promise<RefreshState | null> {
  const [row] = await warehouse.rows<{ status: string; exception: string }>(
    sql`SELECT status, exception FROM system.view_refreshes
        WHERE database = ${param(view.database)} AND view = ${param(view.name)}`,
    { purpose: 'check' },
  );
  if (!row) return null;
  const cancelled = row.exception === 'cancelled';
  const error = cancelled || row.exception === '' ? null : cleanServerError(row.exception);
  return { stopped: row.status === 'Disabled', cancelled, error };
}

export function refreshView(view: TableRef): Sql {
  return sql`SYSTEM REFRESH VIEW ${tableName(view)}`;
}

export function startView(view: TableRef): Sql {
  return sql`SYSTEM START VIEW ${tableName(view)}`;
}

/** Returns when the refresh has ended, well or badly. False if the server is too old to wait for one. */
export async function waitForRefresh(warehouse: Warehouse, view: TableRef): Promise<boolean> {
  try {
    await warehouse.command(sql`SYSTEM WAIT VIEW ${tableName(view)}`, {
      purpose: 'action',
      timeoutSeconds: WAIT_SECONDS,
    });
  } catch (error) {
    if (serverCodeOf(error) === SYNTAX_ERROR) return false;
    if (serverCodeOf(error) !== REFRESH_FAILED) throw error;
  }
  return true;
}
