import { connectClickHouse } from '@/lib/engines/clickhouse/client';
import type { Endpoint, Warehouse } from '@/lib/engines/warehouse';
import { byConnection } from './by-connection';
import { storedEndpoint } from './connections';
import type { Connection } from './schema';

type Pool = Map<string, { key: string; warehouse: Warehouse }>;

const pool = (): Pool => byConnection('warehouses');

/** The one client of a connection, so that its limit on concurrent queries holds across the process. */
export async function warehouseOf({ id }: Pick<Connection, 'id'>): Promise<Warehouse> {
  return warehouseAt(id, await storedEndpoint(id));
}

/** For a caller that knows the stored endpoint to be unchanged. */
export function warehouseAt(id: string, endpoint: Endpoint): Warehouse {
  const key = JSON.stringify(endpoint);
  const pooled = pool().get(id);
  if (pooled?.key === key) return pooled.warehouse;
  // The replaced client is not closed: its queries finish, and its idle sockets expire.
  const warehouse = connectClickHouse(endpoint);
  pool().set(id, { key, warehouse });
  return warehouse;
}

export async function closeWarehouses(): Promise<void> {
  const warehouses = [...pool().values()];
  pool().clear();
  await Promise.all(warehouses.map(({ warehouse }) => warehouse.close()));
}
