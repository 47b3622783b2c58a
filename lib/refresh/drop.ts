import { setTimeout as sleep } from 'node:timers/promises';
import { assertWritesAllowed, getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { dropTable } from '@/lib/engines/clickhouse/managed-tables';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { emptyLedger, forgetLedger } from './ledger-store';
import type { ManagedView } from './managed-views';
import { clearEarlierRuns, inspectTable, killRefreshQueries } from './own-table';
import { leaseOf } from './queue';
import { cancelRuns } from './runs';

/** Longer than the lease of a worker that died. */
const PATIENCE_MS = 60_000;

/** Forgets the view and drops its table. A table that is not this view's, or is outside the connection's own database, stays. */
export async function dropManagedView(view: ManagedView): Promise<void> {
  const connection = await getConnection(view.connectionId);
  assertWritesAllowed(connection);
  const warehouse = await warehouseOf(connection);

  async function drop(): Promise<void> {
    if (view.table.database === connection.ownDatabase) {
      const { owner, staging } = await inspectTable(warehouse, view);
      await clearEarlierRuns(warehouse, view.key, staging);
      await store().$transaction((transaction) => emptyLedger(transaction, view.key));
      if (owner === 'this') await warehouse.command(dropTable(view.table), { purpose: 'action' });
    }
    await store().managedView.deleteMany({ where: { key: view.key } });
    forgetLedger(view.key);
  }

  const deadline = Date.now() + PATIENCE_MS;
  while (!(await withLease(leaseOf(view.key), drop)).held) {
    if (Date.now() > deadline)
      throw new CodedError('CONFLICT', `A refresh of ${view.id} has not stopped yet. Try again.`);
    const cancelled = await store().$transaction((transaction) =>
      cancelRuns(transaction, { managedViewKey: view.key }),
    );
    if (cancelled.length > 0) await killRefreshQueries(warehouse, view.key);
    await sleep(100);
  }
}
