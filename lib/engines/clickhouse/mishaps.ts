import { unique } from '@/lib/core/collections';
import { parseMigration } from '@/lib/sql/parse';
import type { TableRef } from '@/lib/sql/table-ref';
import { param, sql } from '@/lib/sql/template';
import type { RefreshStatus, Snapshot } from '../snapshot';
import { QUERY_ID_PREFIX, type Warehouse } from '../warehouse';
import { HARVEST } from './logs/log-slice';
import { loggedSince, millis, unlessRefused } from './section';
import { readRefreshes } from './view-refreshes';

const BAD_ARGUMENTS = 36;
const MOST_REFUSALS = 1000;

/** The table in which a refresh builds its result, or the old target that it then failed to drop. */
export interface Leftover {
  table: TableRef;
  bytes: number | null;
}

/** By view id: the temporary tables of views that are not being refreshed. */
export async function readLeftovers(warehouse: Warehouse, snapshot: Snapshot): Promise<Map<string, Leftover>> {
  const idle = [...(snapshot.refreshes ?? [])].flatMap(([id, status]) => {
    const view = snapshot.definitions.get(id);
    if (!view || status.state === 'running') return [];
    const table = { database: view.target?.database ?? view.database, name: `.tmp.inner_id.${view.uuid}` };
    return { id, status, table };
  });
  if (idle.length === 0) return new Map();
  const databases = unique(idle.map(({ table }) => table.database));
  const rows = await warehouse.rows<{ name: string; bytes: number | null }>(
    sql`SELECT name, toFloat64(total_bytes) AS bytes FROM system.tables
        WHERE database IN ${param(databases, 'Array(String)')} AND startsWith(name, '.tmp.inner_id.')`,
    { purpose: 'scan' },
  );
  const sizes = new Map(rows.map(({ name, bytes }) => [name, bytes]));
  const found = idle.filter(({ table }) => sizes.has(table.name));
  if (found.length === 0) return new Map();
  // A refresh may have begun since its status was read.
  const later = await readRefreshes(warehouse, snapshot);
  const isStillIdle = (before: RefreshStatus, after: RefreshStatus | undefined): boolean =>
    after?.lastAttemptAt === before.lastAttemptAt && after.state !== 'running';
  const left = found.filter(({ id, status }) => later.ok && isStillIdle(status, later.value.get(id)));
  return new Map(left.map(({ id, table }) => [id, { table, bytes: sizes.get(table.name) ?? null }]));
}

/** A REPLACE PARTITION that the server refused because the other table had nothing in that partition. */
export interface EmptyReplacement {
  table: TableRef;
  at: number;
}

/** None when query_log cannot be read, which a scan reports elsewhere. */
export async function readEmptyReplacements(warehouse: Warehouse, from: number): Promise<EmptyReplacement[]> {
  const rows = await unlessRefused(
    warehouse.rows<{ query: string; database: string; at: number }>(
      sql`SELECT query, current_database AS database, max(${millis(sql`event_time`)}) AS at FROM system.query_log
          PREWHERE ${loggedSince(from)} AND exception_code = ${param(BAD_ARGUMENTS, 'Int32')}
          WHERE query_kind = 'Alter' AND position(exception, 'has no parts in partition') > 0
            AND NOT startsWith(query_id, ${param(QUERY_ID_PREFIX)})
          GROUP BY query, database ORDER BY at DESC LIMIT ${param(MOST_REFUSALS, 'UInt32')}`,
      HARVEST,
    ),
  );
  return (rows ?? []).flatMap(({ query, database, at }) => {
    const parsed = parseMigration(query);
    if (!parsed.ok || parsed.value.kind !== 'alter') return [];
    const { name } = parsed.value;
    return { table: { database: name.database ?? database, name: name.name }, at };
  });
}

/** Whether the targets of views may drop a block that they have had before, by this user's settings. */
export async function readViewDeduplication(warehouse: Warehouse): Promise<boolean | null> {
  const rows = await unlessRefused(
    warehouse.rows<{ isOn: number }>(
      sql`SELECT toUInt8(getSetting('deduplicate_blocks_in_dependent_materialized_views')) AS isOn`,
      { purpose: 'scan' },
    ),
  );
  return rows?.[0] ? rows[0].isOn === 1 : null;
}
