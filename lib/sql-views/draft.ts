import { analyse, qualify, targetOf } from '@/lib/catalog/analyse-definition';
import { scheduleOf } from '@/lib/catalog/schedule';
import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { assertApplies } from '@/lib/engines/bytehouse/detect';
import { readDefinitions } from '@/lib/engines/clickhouse/definitions';
import { listTables } from '@/lib/engines/clickhouse/managed-tables';
import { readTables, type ReadableTable } from '@/lib/engines/clickhouse/dataset-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import { listManagedViews } from '@/lib/refresh/managed-views';
import type { RefreshPolicy } from '@/lib/refresh/schema';
import type { Query } from '@/lib/sql/ast';
import type { CreateView, Refresh } from '@/lib/sql/ddl-ast';
import { HIDDEN, lacksSecret, maskSecrets } from '@/lib/sql/mask';
import { printSelect } from '@/lib/sql/print';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { qualifyTables } from '@/lib/sql/tables';
import { mapQuery, someNode } from '@/lib/sql/walk';
import type { SqlViewDraft } from './schema';

const MAX_NAME = 56;
/** A Monday, and the first of a month: ClickHouse counts periods from such a start, in UTC. */
const CALENDAR_START = Date.UTC(2024, 0, 1);

/** A refreshable view as the definition of a managed one. Nothing is saved, and the view itself is left alone. */
export async function draftFromView(connectionId: string, id: string): Promise<SqlViewDraft> {
  const connection = await getConnection(connectionId);
  const warehouse = await warehouseOf(connection);
  await assertApplies(warehouse, 'managedViews');
  const view = (await readDefinitions(warehouse)).get(id);
  if (view?.type !== 'materializedView') {
    throw new CodedError(
      'NOT_FOUND',
      `ClickHouse has no materialized view ${id}, or this connection's user may not see it.`,
    );
  }
  const analysis = analyse(view);
  if (!analysis.ok) {
    throw new CodedError(
      'BAD_REQUEST',
      `The definition of ${id} could not be read: ${analysis.problem}. Write the SELECT yourself.`,
    );
  }
  const { create } = analysis;
  if (!create.refresh) {
    throw new CodedError(
      'BAD_REQUEST',
      `${id} is fired by inserts, so its SELECT is written for one block of rows. Start from a refreshable view, or write the SELECT yourself.`,
    );
  }
  const targetRef = targetOf(view);
  const [target] = targetRef ? await readTables(warehouse, [tableId(targetRef)]) : [];
  const table = await freeName(warehouse, connectionId, { database: connection.ownDatabase, name: view.name });
  const definition = {
    sql: printSelect(withoutSettings(qualifyTables(create.query, view.database)), { pretty: true }),
    partitionBy: maskSecrets(target?.partitionKey ?? ''),
    orderBy: maskSecrets(target?.sortingKey ?? ''),
    refresh: policyOf(create.refresh),
    ignoredTables: [],
    keepExpired: false,
  };
  const stays = `${id} keeps refreshing. Pause or drop it once its readers use ${tableId(table)}.`;
  const hidden = [definition.sql, definition.partitionBy, definition.orderBy].some(lacksSecret)
    ? [`A secret was left out. Write it in place of ${HIDDEN}, or the view cannot be saved.`]
    : [];
  return {
    id: tableId(table),
    definition,
    notes: [...hidden, ...lostFrom(view, create, create.refresh, target), stays],
  };
}

function withoutSettings(query: Query): Query {
  return mapQuery(query, (node) => (node.kind === 'select' ? { ...node, settings: [] } : node));
}

function policyOf(refresh: Refresh): RefreshPolicy {
  const { mode, period, offset } = refresh;
  const secondsOf = (spans: Refresh['period']): number =>
    scheduleOf({ ...refresh, period: spans, randomize: [] }).periodSeconds ?? 0;
  const [first] = period;
  if (!first) return { mode: 'onChange' };
  const everySeconds = Math.min(366 * 86_400, Math.max(1, Math.round(secondsOf(period))));
  if (mode === 'after') return { mode: 'schedule', everySeconds };
  const start = new Date(CALENDAR_START + secondsOf(offset) * 1000);
  if (!['MONTH', 'QUARTER', 'YEAR'].includes(first.unit))
    return { mode: 'schedule', everySeconds, startAt: start.toISOString() };
  const months = Math.min(12, Math.round(everySeconds / (31 * 86_400)));
  const turn = [start.getUTCMinutes(), start.getUTCHours(), start.getUTCDate()].join(' ');
  return { mode: 'schedule', cron: `${turn} ${months === 1 ? '*' : `1-12/${months}`} *` };
}

function lostFrom(view: TableRef, create: CreateView, refresh: Refresh, target?: ReadableTable): string[] {
  const dependencies = refresh.dependsOn.map((name) => tableId(qualify(name, view))).join(', ');
  const hasSettings = refresh.settings.length > 0 || someNode(create.query, ({ kind }) => kind === 'setting');
  const notes = [
    refresh.append &&
      'APPEND does not carry over: a managed view holds what its SELECT gives now, not the results of earlier runs. Remove any filter that keeps to recent rows.',
    dependencies &&
      `DEPENDS ON ${dependencies} does not carry over. With the mode "onChange", the view refreshes whenever a table that it reads has changed.`,
    refresh.mode === 'after' && 'AFTER became a fixed interval, which does not count from the end of the last run.',
    refresh.randomize.length > 0 && 'RANDOMIZE FOR does not carry over: the queue spreads refreshes out.',
    hasSettings &&
      "SETTINGS do not carry over. Memory, threads and retries are part of the schedule; put any other in the profile of the connection's user.",
    create.definer !== null && `The SELECT will run as the connection's user, not as ${create.definer}.`,
    target &&
      !/^(Replicated|Shared)?MergeTree$/.test(target.engine) &&
      `Its target is a ${target.engine} table. A managed view's is a MergeTree, which keeps every row that the SELECT gives.`,
    "Columns get the SELECT's types. The target's codecs, indexes and TTL do not carry over.",
  ];
  return notes.filter((note) => typeof note === 'string' && note !== '') as string[];
}

async function freeName(warehouse: Warehouse, connectionId: string, { database, name }: TableRef): Promise<TableRef> {
  const stem =
    name
      .replace(/[^\w-]/g, '_')
      .replace(/^[_-]+/, '')
      .slice(0, MAX_NAME) || 'view';
  const tables = await listTables(warehouse, { database, name: stem }, stem);
  const taken = [...tables, ...(await listManagedViews(connectionId)).map(({ table }) => table)].map(
    (table) => table.name,
  );
  let free = stem;
  for (let n = 2; taken.includes(free); n++) free = `${stem}_${n}`;
  return { database, name: free };
}
