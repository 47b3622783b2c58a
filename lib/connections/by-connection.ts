import { shared } from '@/lib/core/shared';
import { store } from '@/lib/store/store';

const maps = (): Map<string, Map<string, unknown>> =>
  shared('by-connection', () => new Map<string, Map<string, unknown>>());

/** What the process remembers of each connection, by its id, for as long as the connection exists. */
export function byConnection<T>(name: string): Map<string, T> {
  if (!maps().has(name)) maps().set(name, new Map());
  return maps().get(name) as Map<string, T>;
}

/** Goes by the store, since another instance may have deleted them. */
export async function forgetDeletedConnections(): Promise<void> {
  const known = [...maps().values()].map((map) => ({ map, ids: [...map.keys()] }));
  const existing = new Set((await store().connection.findMany({ select: { id: true } })).map(({ id }) => id));
  for (const { map, ids } of known) for (const id of ids) if (!existing.has(id)) map.delete(id);
}
