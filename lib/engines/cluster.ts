import { listed } from '@/lib/core/words';
import type { ClusterNode, ClusterState } from './cluster-schema';
import type { LogName } from './logs';

const NAMED_AT_MOST = 5;

/** A cluster as one look found it. */
export interface Cluster extends ClusterState {
  /** The names and types of the columns of each log that a node lacks which cannot be left out of a query. */
  foreignLogs: Partial<Record<LogName, [name: string, type: string][]>>;
}

export function namesOf(nodes: readonly ClusterNode[]): string[] {
  return nodes.map(({ name }) => name);
}

export function downNodes({ nodes }: ClusterState): string[] {
  return namesOf(nodes.filter(({ state }) => state === 'down'));
}

/** Those whose logs were not read. When they cannot be listed, the cluster's own name stands for them. */
export function unreadNodes({ name, nodes }: ClusterState): string[] {
  return nodes.length === 0 ? [name] : namesOf(nodes.filter(({ state }) => state !== 'up'));
}

/** "node a", "nodes a and b". */
export function nodesInWords(names: readonly string[]): string {
  return `${names.length === 1 ? 'node' : 'nodes'} ${listed(names, NAMED_AT_MOST)}`;
}

export function answeringInWords({ nodes }: ClusterState): string {
  const answering = nodes.find((node) => node.answering);
  return answering ? `node ${answering.name}` : 'the node that answered';
}

/** For a statement that is sent without ON CLUSTER. Empty for a single server. */
export function oneNodeWarnings(cluster: string | null, remedy: string): string[] {
  if (cluster === null) return [];
  return [`This reaches one node of the cluster "${cluster}": the one at the connection's address. ${remedy}`];
}
