import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { assertWritesAllowed } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints';
import { describeSelect } from '@/lib/engines/clickhouse/managed-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { store } from '@/lib/store/store';
import { assertSchedulable, nextTurn } from './due';
import { emptyLedger } from './ledger-store';
import { getManagedView, sourcesOf, type ManagedView } from './managed-views';
import { assertNotForeign, inspectTable, killRefreshQueries } from './own-table';
import { assertFollowable } from './prepare';
import { cancelRuns, queueRun } from './runs';
import { buildSpecSchema, refreshPolicySchema, type BuildSpec, type RefreshPolicy } from './schema';
import { digestSpec, selectOf } from './spec';

export interface ManagedViewInput {
  name: string;
  origin: 'rollup';
  spec: BuildSpec;
  refresh: RefreshPolicy;
  targetLagSeconds: number | null;
}

/** Creates or redefines a view. A new spec is built from nothing; with the same spec, the rows stay. */
export async function saveManagedView(connection: Connection, input: ManagedViewInput): Promise<ManagedView> {
  const { name, origin, spec, targetLagSeconds } = input;
  const refresh = checkPolicy(input.refresh);
  const table = { database: connection.ownDatabase, name };
  assertWritesAllowed(connection);
  const warehouse = await warehouseOf(connection);
  await assertBuildable(warehouse, table, spec);

  const identity = { connectionId: connection.id, viewId: tableId(table) };
  const { key, superseded } = await store().$transaction(async (transaction) => {
    const where = { connectionId_viewId: identity };
    const earlier = await transaction.managedView.findUnique({ where });
    const keepsTurn = earlier && isDeepStrictEqual(earlier.refresh, refresh);
    const dueAt = keepsTurn ? earlier.dueAt : nextTurn(refresh, Date.now());
    const data = { origin, spec, refresh, targetLagSeconds, dueAt, heldUntil: null };
    const { key } = await transaction.managedView.upsert({
      where,
      create: { ...identity, ...table, ...data },
      update: data,
    });
    if (earlier && digestSpec(buildSpecSchema.parse(earlier.spec)) === digestSpec(spec)) return { key, superseded: [] };

    await emptyLedger(transaction, key);
    await transaction.managedView.update({ where: { key }, data: { refreshedAt: null, failures: 0 } });
    const superseded = await cancelRuns(transaction, { managedViewKey: key, status: 'running' });
    await queueRun(transaction, { ...identity, key, id: identity.viewId, failures: 0 }, 'build');
    return { key, superseded };
  });
  for (const { id } of superseded) await killRefreshQueries(warehouse, key, id);
  return getManagedView(key);
}

function checkPolicy(policy: RefreshPolicy): RefreshPolicy {
  const parsed = refreshPolicySchema.safeParse(policy);
  if (!parsed.success) throw new CodedError('BAD_REQUEST', `refresh: ${parsed.error.issues[0]?.message}.`);
  assertSchedulable(parsed.data);
  return parsed.data;
}

async function assertBuildable(warehouse: Warehouse, table: TableRef, spec: BuildSpec): Promise<void> {
  if ((await warehouse.readonlyLevel()) !== 0) {
    const message = `User "${warehouse.username}" is read-only in ClickHouse, so it cannot build a view. Connect as a user with readonly = 0.`;
    throw new CodedError('WAREHOUSE_READONLY', message);
  }
  if (sourcesOf(spec).some((source) => tableId(source) === tableId(table))) {
    throw new CodedError('BAD_REQUEST', `${tableId(table)} would be built from itself. Choose another name.`);
  }
  assertNotForeign(await inspectTable(warehouse, { key: randomUUID(), table }), table);
  assertFollowable(spec, await readFingerprints(warehouse, sourcesOf(spec)));
  await describeSelect(warehouse, selectOf(spec), spec.settings);
}
