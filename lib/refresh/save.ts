import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { assertWritesAllowed } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { CodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { assertApplies } from '@/lib/engines/bytehouse/detect';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { describeSelect } from '@/lib/engines/clickhouse/managed-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import type { Prisma, ManagedView as Row, Run } from '@/lib/store/generated/client';
import type { Staged } from '@/lib/store/staged';
import { dropUnlessBusy, retireSuccessors } from './drop';
import { checkPolicy, nextTurn } from './due';
import { assertMayRedefine } from './history';
import { emptyLedger } from './ledger-store';
import { findManagedView, findSuccessor, findViews, sideTable, sourcesOf } from './managed-views';
import { describeKeys } from './map-partitions';
import { assertNotForeign, inspectTable, killRefreshQueries } from './own-table';
import { assertFollowable } from './prepare';
import { ACTIVE, cancelRuns, queueRun, RECOVERED } from './runs';
import type { RefreshPolicy } from './policy-schema';
import { buildSpecSchema, type BuildSpec } from './spec-schema';
import { digestSpec, selectOf } from './spec';

export interface ManagedViewInput {
  name: string;
  origin: 'rollup' | 'sql';
  spec: BuildSpec;
  refresh: RefreshPolicy;
  targetLagSeconds: number | null;
  retentionDays?: number | null;
  /** Writes that must be committed together with the view. */
  alongside?: (transaction: Transaction, saved: Saved) => Promise<void>;
}

type Transaction = Prisma.TransactionClient;

interface Saved {
  key: string;
  /** Set when the spec is being built beside the one that serves. */
  successorKey: string | null;
}

type Written = Saved & { superseded: Run[] };

export interface StagedView extends Staged {
  spec: BuildSpec;
  /** What it does to the rows. */
  effect: 'create' | 'rebuild' | 'keep';
}

/** Creates or redefines a view. With the same spec, the rows stay. A new one is built beside a view that has been built. */
export async function stageManagedView(connection: Connection, input: ManagedViewInput): Promise<StagedView> {
  const refresh = checkPolicy(input.refresh);
  const table = { database: connection.ownDatabase, name: input.name };
  assertWritesAllowed(connection);
  const warehouse = await warehouseOf(connection);
  await assertApplies(warehouse, 'managedViews');
  await assertBuildable(warehouse, table, input.spec);
  const earlier = await findManagedView(connection.id, tableId(table));
  if (earlier) await assertMayRedefine(warehouse, earlier, input.spec);
  const digests = earlier && [earlier.specDigest, (await findSuccessor(earlier.key))?.specDigest];

  const saved: Written = { key: '', successorKey: null, superseded: [] };
  return {
    spec: input.spec,
    effect: !digests ? 'create' : digests.includes(digestSpec(input.spec)) ? 'keep' : 'rebuild',
    async write(transaction) {
      Object.assign(saved, await writeView(transaction, connection.id, table, { ...input, refresh }));
      await input.alongside?.(transaction, saved);
    },
    settle: () => stopEarlierBuilds(connection, warehouse, saved),
  };
}

async function stopEarlierBuilds(
  connection: Connection,
  warehouse: Warehouse,
  { key, superseded }: Written,
): Promise<void> {
  for (const { id } of superseded) await killRefreshQueries(warehouse, key, id);
  for (const retired of await findViews({ replacesKey: key, retired: true })) {
    await dropUnlessBusy(connection, retired).catch((error: unknown) =>
      log().info({ err: error, view: retired.id }, 'An abandoned version is left for the scheduler to drop'),
    );
  }
}

async function writeView(
  transaction: Transaction,
  connectionId: string,
  table: TableRef,
  input: ManagedViewInput,
): Promise<Written> {
  const { origin, spec, refresh, targetLagSeconds, retentionDays = null } = input;
  const identity = { connectionId, viewId: tableId(table) };
  const where = { connectionId_viewId: identity };
  const earlier = await transaction.managedView.findUnique({ where });
  if (earlier && earlier.origin !== origin) {
    const what = earlier.origin === 'rollup' ? 'a rollup' : 'a view written in SQL';
    throw new CodedError('CONFLICT', `${identity.viewId} is ${what}. Choose another name, or drop it first.`);
  }
  const keepsTurn = earlier && isDeepStrictEqual(earlier.refresh, refresh);
  const dueAt = keepsTurn ? earlier.dueAt : nextTurn(refresh, Date.now());
  const upkeep = { origin, refresh, targetLagSeconds, dueAt, heldUntil: null };
  if (earlier?.refreshedAt && !hasSpec(earlier, spec)) {
    await transaction.managedView.update({ where, data: upkeep });
    return { key: earlier.key, successorKey: await writeSuccessor(transaction, earlier, input), superseded: [] };
  }

  const data = { ...upkeep, spec, retentionDays };
  const { key } = await transaction.managedView.upsert({
    where,
    create: { ...identity, ...table, ...data },
    update: data,
  });
  const view = { connectionId, key, id: identity.viewId, failures: 0 };
  await retireSuccessors(transaction, key);
  if (earlier && hasSpec(earlier, spec)) {
    if (earlier.retentionDays !== retentionDays) await queueRun(transaction, view, 'build');
    return { key, successorKey: null, superseded: [] };
  }
  await emptyLedger(transaction, key);
  await transaction.managedView.update({ where: { key }, data: { refreshedAt: null, ...RECOVERED } });
  const superseded = await cancelRuns(transaction, { managedViewKey: key, status: 'running' });
  await queueRun(transaction, view, 'build');
  return { key, successorKey: null, superseded };
}

/** A build of the same spec that is under way goes on. */
async function writeSuccessor(transaction: Transaction, view: Row, input: ManagedViewInput): Promise<string> {
  const { origin, spec, retentionDays = null } = input;
  const { connectionId, database, name } = view;
  let successor = await transaction.managedView.findFirst({ where: { replacesKey: view.key, retired: false } });
  if (successor && hasSpec(successor, spec)) {
    const data = { spec, retentionDays, ...RECOVERED };
    await transaction.managedView.update({ where: { key: successor.key }, data });
  } else {
    await retireSuccessors(transaction, view.key);
    const versionKey = randomUUID();
    const viewId = tableId(sideTable({ table: { database, name }, versionKey }));
    const identity = { connectionId, viewId, database, name, versionKey, replacesKey: view.key };
    successor = await transaction.managedView.create({
      data: { ...identity, origin, spec, retentionDays, refresh: { mode: 'manual' } },
    });
  }
  const { key } = successor;
  if ((await transaction.run.count({ where: { managedViewKey: key, status: ACTIVE } })) === 0) {
    await queueRun(transaction, { connectionId, key, id: view.viewId, failures: 0 }, 'build');
  }
  return key;
}

function hasSpec(row: Row, spec: BuildSpec): boolean {
  return digestSpec(buildSpecSchema.parse(row.spec)) === digestSpec(spec);
}

async function assertBuildable(warehouse: Warehouse, table: TableRef, spec: BuildSpec): Promise<void> {
  if ((await warehouse.readonlyLevel()) !== 0) {
    const message = `User "${warehouse.username}" is read-only in ClickHouse, so it cannot build a view. Connect as a user with readonly = 0.`;
    throw new CodedError('WAREHOUSE_READONLY', message);
  }
  if (sourcesOf(spec).some((source) => tableId(source) === tableId(table))) {
    throw new CodedError('BAD_REQUEST', `${tableId(table)} would be built from itself. Choose another name.`);
  }
  const key = randomUUID();
  assertNotForeign(await inspectTable(warehouse, { key, versionKey: key, id: tableId(table), table }), table);
  assertFollowable(spec, await readFingerprints(warehouse, sourcesOf(spec)));
  await describeSelect(warehouse, selectOf(spec), spec.settings);
  if (spec.layout === 'keyed') await describeKeys(warehouse, spec);
}
