import { groupBy } from '@/lib/core/collections';
import { literal, param, sql } from '@/lib/sql/template';
import type { Section } from '../../snapshot';
import type { Warehouse } from '../../warehouse';
import { logNotice } from './log-access';
import { HARVEST } from './log-slice';
import { loggedSince, millis, readSection, unlessRefused } from '../section';

/** How often a table is written to, as the share of time windows of one width that have a write. */
export interface ChangeRate {
  table: string;
  windowSeconds: number;
  any: number;
  /** By partition id. */
  partitions: ReadonlyMap<string, number>;
}

export interface ChangeRateRequest {
  tables: readonly string[];
  from: number;
  windowsSeconds: readonly number[];
  /** Writes this soon after a table was defined are its first load, which does not recur. */
  settleSeconds: number;
}

/** From part_log. A table without a write has no entry. */
export function readChangeRates(warehouse: Warehouse, request: ChangeRateRequest): Promise<Section<ChangeRate[]>> {
  const { tables, from, windowsSeconds, settleSeconds } = request;
  const read = async (): Promise<ChangeRate[]> => {
    const logFrom = (await readLogStart(warehouse, 'part_log')) ?? from;
    const isWanted = sql`id IN ${param(tables, 'Array(String)')}`;
    const rows = await warehouse.rows<{ id: string; width: number; part: string; share: number }>(
      sql`SELECT id, width, part,
            least(1, uniqExact(intDiv(at - since, width)) / ceil(greatest(1, toUnixTimestamp(now()) - any(since)) / width)) AS share
          FROM (
            SELECT concat(database, '.', table) AS id, toUnixTimestamp(event_time) AS at, partition_id FROM system.part_log
            WHERE ${loggedSince(from)} AND error = 0 AND ${isWanted} AND toString(event_type) IN ('NewPart', 'MutatePart', 'DownloadPart')
          ) AS writes INNER JOIN (
            SELECT concat(database, '.', name) AS id,
              greatest(toUnixTimestamp(metadata_modification_time) + ${literal(settleSeconds)}, ${literal(Math.floor(Math.max(from, logFrom) / 1000))}) AS since
            FROM system.tables WHERE ${isWanted}
          ) AS defined USING id
          ARRAY JOIN ${literal([...windowsSeconds])} AS width ARRAY JOIN [partition_id, ''] AS part
          WHERE at >= since GROUP BY id, width, part`,
      HARVEST,
    );
    return [...groupBy(rows, ({ id, width }) => `${width} ${id}`).values()].flatMap((group) => {
      const whole = group.find(({ part }) => part === '');
      const partitions = new Map(group.filter((row) => row !== whole).map(({ part, share }) => [part, share]));
      return whole ? { table: whole.id, windowSeconds: whole.width, any: whole.share, partitions } : [];
    });
  };
  const loss = 'Refresh costs are worked out as if every partition written in the last day changed once an hour.';
  return readSection(read, (error) => logNotice('part_log', error, warehouse.username, loss));
}

/** The time of a log's oldest entry; null if it is empty or cannot be read. */
export async function readLogStart(warehouse: Warehouse, log: 'part_log' | 'query_log'): Promise<number | null> {
  const table = log === 'part_log' ? sql`system.part_log` : sql`system.query_log`;
  const rows = await unlessRefused(
    warehouse.rows<{ at: number }>(
      sql`SELECT ${millis(sql`event_time`)} AS at FROM ${table} ORDER BY event_date, event_time LIMIT 1`,
      HARVEST,
    ),
  );
  return rows?.[0]?.at ?? null;
}
