import type { Connection } from '@/lib/connections/schema';
import { MINUTE } from '@/lib/core/time';
import { NODE_DOWN_REMEDY } from '@/lib/engines/clickhouse/cluster-notices';
import type { ScanState } from '@/lib/monitor/schema';
import { keyOf, type Sighting, type Sightings } from './condition';

const NEXT_STEPS: Record<string, string> = {
  WAREHOUSE_UNREACHABLE: 'Check that ClickHouse is running, and that Viewkeeper can reach its address.',
  WAREHOUSE_LOGIN_FAILED: "Correct the connection's user or password in Settings.",
};

export function connectionSighting(
  { id, paused }: Pick<Connection, 'id' | 'paused'>,
  { error, current, lastSuccessAt }: Pick<ScanState, 'error' | 'current' | 'lastSuccessAt'>,
): Sighting | null {
  if (paused) return 'paused';
  if (!error) return current ? 'recovered' : null;
  const last = lastSuccessAt
    ? `No scan has succeeded since ${lastSuccessAt.slice(0, 16).replace('T', ' ')} UTC`
    : 'No scan has succeeded yet';
  return {
    kind: 'unreachable',
    subject: id,
    reason: `${last}, so the health of its views is unknown. ${error.message}`,
    nextStep: NEXT_STEPS[error.code] ?? 'Test the connection in Settings.',
    holdMs: MINUTE,
  };
}

/** `alerted` has the nodes with an open alert. One that could not be asked neither fires nor recovers. */
export function nodeSightings(cluster: ScanState['cluster'], alerted: readonly string[]): Sightings {
  const sightings: Sightings = new Map();
  if (cluster?.nodes.length === 0) return sightings;
  for (const name of alerted) sightings.set(keyOf('node', name), 'gone');
  for (const { name, shard, replica, state } of cluster?.nodes ?? []) {
    const key = keyOf('node', name);
    const reason = `Replica ${replica} of shard ${shard} in the cluster "${cluster?.name}" does not answer, so refreshes, inserts and queries there are unknown.`;
    if (state === 'unread') sightings.delete(key);
    else if (state === 'up') sightings.set(key, 'recovered');
    else sightings.set(key, { kind: 'nodeDown', subject: name, reason, nextStep: NODE_DOWN_REMEDY, holdMs: MINUTE });
  }
  return sightings;
}
