import { isCodedError, messageOf } from '@/lib/core/errors';
import { display, identifier, sql } from '@/lib/sql/template';
import { downNodes, namesOf, nodesInWords } from '../cluster';
import type { ClusterState } from '../cluster-schema';
import type { LogName } from '../logs';
import type { Notice } from '../snapshot';
import { grantFor } from './errors';
import { ENABLE_LOG, errorRemedy, grantRemedy, logConfig } from './logs/log-access';

const ONE_NODE = 'so only the node at this address is watched.';

export const NODE_DOWN_REMEDY =
  'Start it, or check that the other nodes reach its native port. Its logs are read when it is back. If it is gone for good, take it out of remote_servers.';

const UNSEEN_WITHOUT: Record<LogName, string> = {
  query_log: 'Queries there are not counted, so no view is called unused.',
  query_views_log: 'An insert that fails in a view there cannot be seen.',
  part_log: 'The partitions that a failed insert leaves suspect there cannot be seen.',
};

export function unknownClusterNotice(name: string, known: readonly string[]): Notice {
  const choice = known.length === 0 ? 'It knows none: leave the cluster out' : `Name one of ${known.join(', ')}`;
  return {
    code: 'cluster-unknown',
    message: `The server knows no cluster "${name}", ${ONE_NODE}`,
    remedy: `${choice}, in the connection's settings or in --cluster.`,
  };
}

export function unlistedNotice(name: string, error: Error, username: string): Notice {
  const denied = isCodedError(error, 'WAREHOUSE_DENIED');
  return {
    code: denied ? 'cluster-denied' : 'cluster-failed',
    message: `The nodes of the cluster "${name}" cannot be listed, ${ONE_NODE}`,
    remedy: denied ? grantRemedy('clusters', username) : errorRemedy(error),
  };
}

export function unreadNotice(name: string, error: Error, username: string, needsSkipping: boolean): Notice {
  if (needsSkipping) {
    return {
      code: 'cluster-not-skipped',
      message: `A node of the cluster "${name}" does not answer, and user "${username}" may not change the setting that passes over it, ${ONE_NODE}`,
      remedy: 'Give the user readonly = 2 instead of 1, which allows settings and still no writes.',
    };
  }
  if (!isCodedError(error, 'WAREHOUSE_DENIED')) {
    const message = `Reading the other nodes of the cluster "${name}" failed, ${ONE_NODE}`;
    return { code: 'cluster-failed', message, remedy: errorRemedy(error) };
  }
  const grant =
    grantFor(messageOf(error.cause), username) ?? display(sql`GRANT REMOTE ON *.* TO ${identifier(username)}`);
  return {
    code: 'cluster-denied',
    message: `User "${username}" may not read the other nodes of the cluster "${name}", ${ONE_NODE}`,
    remedy: `As a ClickHouse admin, run: ${grant}`,
  };
}

/** Why some of the cluster is out of sight, the most telling first. */
export function absenceNotices(cluster: ClusterState): Notice[] {
  const down = downNodes(cluster);
  const notice = {
    code: 'cluster-node-down',
    message: `In the cluster "${cluster.name}", ${nodesInWords(down)} ${down.length === 1 ? 'is' : 'are'} down. Refreshes, inserts and queries there are unknown for now.`,
    remedy: NODE_DOWN_REMEDY,
  };
  return [...(down.length > 0 ? [notice] : []), ...(cluster.problem ? [cluster.problem] : [])];
}

/** Null also when no node has the log, which is reported as for a single server. */
function lackedLogNotice({ nodes }: ClusterState, log: LogName): Notice | null {
  const up = nodes.filter(({ state }) => state === 'up');
  const lacking = namesOf(up.filter(({ lacks }) => lacks.includes(log)));
  if (lacking.length === 0 || lacking.length === up.length) return null;
  return {
    code: `cluster-lacks-${log.replaceAll('_', '-')}`,
    message: `There is no system.${log} on ${nodesInWords(lacking)}: the log is off, hidden from the user, or nothing has been written to it yet. ${UNSEEN_WITHOUT[log]}`,
    remedy: `${ENABLE_LOG}: ${logConfig(log)}`,
  };
}

/** Why what was read of a log is not the whole cluster's. */
export function gapNotice(cluster: ClusterState | null | undefined, log: LogName): Notice | null {
  return cluster ? (absenceNotices(cluster)[0] ?? lackedLogNotice(cluster, log)) : null;
}

export function isGapNotice(notice: Notice | null): boolean {
  return notice?.code.startsWith('cluster-') ?? false;
}

export function clusterNotices(cluster: ClusterState | null | undefined): Notice[] {
  if (!cluster) return [];
  const logs = Object.keys(UNSEEN_WITHOUT) as LogName[];
  return [...absenceNotices(cluster), ...logs.flatMap((log) => lackedLogNotice(cluster, log) ?? [])];
}
