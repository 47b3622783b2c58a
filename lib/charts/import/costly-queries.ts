import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { logNotice } from '@/lib/engines/clickhouse/logs/log-access';
import { readQueryShapes, type QueryShape } from '@/lib/engines/clickhouse/logs/query-shapes';
import { readSection } from '@/lib/engines/clickhouse/section';
import type { Section } from '@/lib/engines/snapshot';
import { maskLiterals, maskSecrets } from '@/lib/sql/mask';
import type { CostlyQueries, LoggedQuery } from './schema';

// The log is read when somebody asks, and nothing of it is stored.

const MAX_SHAPES = 50;
const MAX_SHOWN_TEXT = 4000;

async function readShapes(
  connectionId: string,
  rangeSeconds: number,
  wanted: Parameters<typeof readQueryShapes>[2],
): Promise<Section<QueryShape[]>> {
  const connection = await getConnection(connectionId);
  const warehouse = await warehouseOf(connection);
  const { databases, ownDatabase } = connection;
  return readSection(
    () => readQueryShapes(warehouse, { rangeSeconds, databases, ownDatabase }, wanted),
    (error) => logNotice('query_log', error, warehouse.username, 'The costliest queries are unknown.'),
  );
}

export async function listCostlyQueries(connectionId: string, rangeSeconds: number): Promise<CostlyQueries> {
  const shapes = await readShapes(connectionId, rangeSeconds, { limit: MAX_SHAPES });
  if (!shapes.ok) return { shapes: [], notice: shapes.notice };
  return {
    shapes: shapes.value.map(({ hash, text, tables, count, totalMs, readBytes, userCount, users, lastAt }) => ({
      hash,
      text: maskLiterals(text).slice(0, MAX_SHOWN_TEXT),
      tables,
      count,
      totalMs,
      meanMs: totalMs / count,
      readBytes,
      userCount,
      users,
      lastAt: new Date(lastAt).toISOString(),
    })),
    notice: null,
  };
}

/** The latest query of a shape, with its literals. */
export async function getLoggedQuery(connectionId: string, hash: string, rangeSeconds: number): Promise<LoggedQuery> {
  const shapes = await readShapes(connectionId, rangeSeconds, { hash });
  if (!shapes.ok) throw new CodedError('UNAVAILABLE', `${shapes.notice.message} ${shapes.notice.remedy}`);
  const [shape] = shapes.value;
  if (!shape)
    throw new CodedError(
      'NOT_FOUND',
      'The log no longer has a query of this shape in that time. List the shapes again.',
    );
  return { sql: maskSecrets(shape.text), database: shape.database };
}
