import { sumBy } from '@/lib/core/collections';
import { isCodedError, type ErrorCode } from '@/lib/core/errors';
import { readAsyncAccess } from '@/lib/engines/bytehouse/access';
import { readAccess } from '@/lib/engines/clickhouse/access';
import { connectClickHouse } from '@/lib/engines/clickhouse/client';
import { listClusters } from '@/lib/engines/clickhouse/cluster';
import { logNotice } from '@/lib/engines/clickhouse/logs/log-access';
import { readOwnCost } from '@/lib/engines/clickhouse/logs/own-cost';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import type { Endpoint, Warehouse } from '@/lib/engines/warehouse';
import { asyncCapabilitiesOf, asyncCaveats } from './check-async';
import { capabilitiesOf } from './check-capabilities';
import { checkCluster } from './check-cluster';
import type { Check, Cost } from './check-schema';
import { draftConnection, getConnection, storedEndpoint } from './connections';
import { warehouseOf } from './pool';
import type { Connection, ConnectionInput } from './schema';

const FAILURES: Partial<Record<ErrorCode, Check['status']>> = {
  WAREHOUSE_UNREACHABLE: 'unreachable',
  WAREHOUSE_LOGIN_FAILED: 'loginFailed',
};

export async function checkSaved(id: string): Promise<Check> {
  return check(await getConnection(id), () => storedEndpoint(id));
}

/** Checks what saving `input` would store, and stores nothing. */
export async function checkDraft(id: string, input: ConnectionInput): Promise<Check> {
  const { connection, password } = await draftConnection(id, input);
  return check(connection, () => ({ ...connection, password }));
}

/** On a client of its own: the pooled one remembers the user's profile, which may just have been changed. */
async function check(connection: Connection, endpoint: () => Endpoint | Promise<Endpoint>): Promise<Check> {
  let warehouse: Warehouse | undefined;
  const about = { checkedAt: new Date().toISOString(), username: connection.username };
  try {
    warehouse = connectClickHouse(await endpoint());
    return { ...about, status: 'ok', error: null, ...(await examine(warehouse, connection)) };
  } catch (error) {
    if (!isCodedError(error)) throw error;
    const status = FAILURES[error.code] ?? 'failed';
    return { ...about, status, error: error.message, version: null, readonly: null, capabilities: [] };
  } finally {
    await warehouse?.close();
  }
}

type Examination = Omit<Check, 'checkedAt' | 'username' | 'status' | 'error'>;

/** The dialect comes first, since ByteHouse and ByConity cannot answer the probes of ClickHouse. */
async function examine(warehouse: Warehouse, connection: Connection): Promise<Examination> {
  const dialect = await warehouse.dialect();
  if (isAsyncDialect(dialect)) {
    const access = await readAsyncAccess(warehouse);
    const { version, readonly } = access;
    const capabilities = asyncCapabilitiesOf(access, connection);
    return { dialect, version, readonly, caveats: asyncCaveats(dialect), capabilities };
  }
  const access = await readAccess(warehouse);
  return {
    dialect,
    version: access.version,
    readonly: access.readonly,
    clusters: await listClusters(warehouse),
    cluster: await checkCluster(warehouse, connection.ownDatabase),
    capabilities: capabilitiesOf(access, connection),
  };
}

/** What Viewkeeper's own queries took in the last hour, by the warehouse's log. */
export async function costOf(id: string): Promise<Cost> {
  const warehouse = await warehouseOf({ id });
  const unknown = { from: null, to: null, total: null, purposes: [] };
  try {
    const purposes = await readOwnCost(warehouse);
    if (purposes.length === 0) return { ...unknown, notice: NOTHING_LOGGED };
    return {
      from: new Date(Math.min(...purposes.map(({ firstAt }) => firstAt))).toISOString(),
      to: new Date(Math.max(...purposes.map(({ lastAt }) => lastAt))).toISOString(),
      total: {
        queries: sumBy(purposes, ({ queries }) => queries),
        durationMs: sumBy(purposes, ({ durationMs }) => durationMs),
        readBytes: sumBy(purposes, ({ readBytes }) => readBytes),
      },
      purposes,
      notice: null,
    };
  } catch (error) {
    if (!isCodedError(error, 'WAREHOUSE_DENIED', 'WAREHOUSE_ERROR')) throw error;
    return { ...unknown, notice: logNotice('query_log', error, warehouse.username, "Viewkeeper's cost is unknown.") };
  }
}

const NOTHING_LOGGED: Cost['notice'] = {
  code: 'nothing-logged',
  message: "system.query_log has none of Viewkeeper's queries from the last hour.",
  remedy: 'Queries appear there after a few seconds. If they never do, check that log_queries is 1 for this user.',
};
