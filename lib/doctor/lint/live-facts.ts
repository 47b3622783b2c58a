import type { CatalogView } from '@/lib/catalog/view';
import { DAY } from '@/lib/core/time';
import type { Leftover } from '@/lib/engines/clickhouse/mishaps';
import type { Evidence } from '@/lib/monitor/read-evidence';
import type { SeenView } from '@/lib/monitor/scan-memory';
import type { BuildSpec } from '@/lib/refresh/spec-schema';

// Times are epoch milliseconds.

/** How far back the runs of a view count. */
export const HISTORY_MS = 7 * DAY;

/** What lint reads from the warehouse, beyond what a scan does. */
export interface Mishaps {
  /** By view id. */
  leftovers: ReadonlyMap<string, Leftover>;
  /** By table id: when a REPLACE PARTITION from an empty table was last refused, if within a day. */
  emptyReplacements: ReadonlyMap<string, number>;
  /** Null when it is not known. */
  deduplicatesInViews: boolean | null;
}

export interface ManagedFacts {
  spec: BuildSpec;
  isScheduled: boolean;
  /** The last few that succeeded, the newest first, without builds, backfills and forced refreshes. */
  refreshes: readonly { startedAt: number; durationMs: number; partitions: number }[];
}

/** What earlier runs show. */
export interface History {
  /** By view id. */
  managed: ReadonlyMap<string, ManagedFacts>;
  /** Ids of the appending views of which a refresh failed after it had written rows, since they were last altered. */
  partialAppends: ReadonlySet<string>;
  /** By the id of an async view, within a day. */
  fullRefreshes?: ReadonlyMap<string, number>;
}

/** What a scan knows of one materialized view, beyond definitions. */
export interface LiveFacts {
  view: CatalogView;
  views: ReadonlyMap<string, CatalogView>;
  /** Its health, and the state of its source partitions. */
  seen: SeenView;
  evidence: Evidence;
  mishaps: Mishaps;
  history: History;
}
