import { groupBy } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { sql } from '@/lib/sql/template';
import { whyNotOn, type ClickHouseFeature, type Dialect } from '../dialect-schema';
import type { Server } from '../snapshot';
import type { Warehouse } from '../warehouse';

const DIALECT_LIFE_MS = 600_000;

type Columns = Server['systemColumns'];

/** The columns of the tables that tell the dialects and their layouts apart, by table name alone. */
export async function probeColumns(warehouse: Pick<Warehouse, 'rows'>): Promise<Columns> {
  const rows = await warehouse.rows<{ table: string; name: string }>(
    sql`SELECT table, name FROM system.columns
        WHERE database IN ('system', 'cnch_system') AND table IN ('cnch_view_tables', 'view_tables', 'dm_bg_jobs',
          'cnch_view_refresh_task_log', 'cnch_query_log', 'query_log', 'virtual_warehouse_queue')`,
    { purpose: 'check' },
  );
  const byTable = [...groupBy(rows, ({ table }) => table)];
  return new Map(byTable.map(([table, all]) => [table, new Set(all.map(({ name }) => name))]));
}

function dialectOf(columns: Columns): Dialect {
  const cnch = columns.get('cnch_view_tables');
  if (cnch) return cnch.has('base_tables') ? 'bytehouse' : 'byconity';
  if (columns.has('view_tables')) return 'bytehouseEnterprise';
  // A user may be shown these, and not the table of views.
  return columns.has('dm_bg_jobs') || columns.has('cnch_view_refresh_task_log') ? 'byconity' : 'clickhouse';
}

/** Probes at the first call, and again once the answer is old: a grant may have revealed the tables since. */
export function cachedDialect(warehouse: Pick<Warehouse, 'rows'>): () => Promise<Dialect> {
  let cached: { dialect: Promise<Dialect>; expiresAt: number } | undefined;
  return () => {
    if (!cached || cached.expiresAt < Date.now()) {
      cached = { dialect: probeColumns(warehouse).then(dialectOf), expiresAt: Date.now() + DIALECT_LIFE_MS };
      cached.dialect.catch(() => (cached = undefined));
    }
    return cached.dialect;
  };
}

export async function assertApplies(warehouse: Warehouse, feature: ClickHouseFeature): Promise<void> {
  const reason = whyNotOn(await warehouse.dialect(), feature);
  if (reason !== null) throw new CodedError('BAD_REQUEST', reason);
}
