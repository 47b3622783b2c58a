import { getConnection } from '@/lib/connections/connections';
import type { Connection } from '@/lib/connections/schema';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { scanNow } from '@/lib/monitor/scan';
import { requireView } from '@/lib/monitor/stored-view';
import { cancelRun } from '@/lib/refresh/cancel';
import { findManagedView } from '@/lib/refresh/managed-views';
import { refreshManagedView } from '@/lib/refresh/refresh-managed';
import { refreshNativeView } from '@/lib/refresh/refresh-native';
import type { RefreshAnswer, RefreshRequest } from '@/lib/refresh/schema';
import { api } from '../implement';

async function refreshAnyView(connection: Connection, id: string, request: RefreshRequest): Promise<RefreshAnswer> {
  const managed = await findManagedView(connection.id, id);
  if (managed) return refreshManagedView(connection, managed, request);
  const { kind, database, name } = await requireView(connection.id, id);
  if (kind === 'incremental') {
    const message = `${id} is an incremental view: each insert into its source updates it, and ClickHouse cannot refresh it. To correct its rows, rebuild the affected partitions of its target.`;
    throw new CodedError('BAD_REQUEST', message);
  }
  return refreshNativeView(connection, { database, name }, request);
}

export const refreshRouter = {
  view: api.refresh.view.handler(async ({ input: { connection, id, ...request } }) => {
    const answer = await refreshAnyView(await getConnection(connection), id, request);
    if (request.confirm && request.wait) {
      // A failed scan is stored and shown as such, and takes nothing away from the refresh.
      await scanNow(connection).catch((error: unknown) => {
        if (!isCodedError(error)) throw error;
      });
    }
    return answer;
  }),

  cancel: api.refresh.cancel.handler(async ({ input }) => {
    await cancelRun(input.connection, input.runId);
    return { ok: true };
  }),
};
