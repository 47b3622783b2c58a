import { counted, listed } from '@/lib/core/words';
import type { GroupCounts, PartitionVerdict } from '../verify/schema';
import type { Obstacle } from '../verify/verification';
import { whyOrphaned, type SourcePast } from './orphans';
import type { RepairPartition } from './schema';

/** What is known of one target partition. */
export interface Facts {
  verdict: PartitionVerdict;
  rowsNow: number;
  /** It was asked for by id. */
  named: boolean;
  /** A scan or an earlier verification found it suspect or drifted. */
  doubted: boolean;
  accepted: boolean;
  /** Why the sources cannot rebuild it. */
  obstacle: Obstacle | null;
  /** Why it may hold rows that were backfilled, and that its views leave out. */
  backfill?: string | null;
}

export interface Decision extends RepairPartition {
  result: PartitionVerdict['result'];
  /** What is in the way may pass by itself. */
  busy: boolean;
  expectedGroups: number;
}

const sentence = (text: string | null): string | null => text && (text.endsWith('.') ? text : `${text}.`);

function describeDrift({ missing, extra, different }: GroupCounts): string {
  const effects = [
    missing > 0 && `adds ${counted(missing, 'group')}`,
    different > 0 && `corrects ${counted(different, 'group')}`,
    extra > 0 && `removes ${counted(extra, 'group')}`,
  ];
  return `The repair ${listed(effects.filter((effect) => effect !== false))}.`;
}

/** Pure. */
export function decide(facts: Facts, sources: readonly SourcePast[], dropOrphanedRows: boolean): Decision {
  const { verdict, rowsNow, named, doubted, accepted, obstacle, backfill = null } = facts;
  const { partitionId, result, counts } = verdict;
  const blank = { partitionId, result, rowsNow, rowsAfter: null, action: null, orphaned: false };
  const leave = (state: 'refused' | 'skipped', reason: string | null, cause?: Obstacle['cause'] | null): Decision => ({
    ...blank,
    state,
    reason: sentence(reason),
    busy: cause === 'being-written',
    expectedGroups: 0,
  });
  if (result === 'match')
    return leave(
      'skipped',
      rowsNow > 0 ? 'It matches its sources' : 'Neither the target nor its sources have rows for it',
    );
  if (accepted && !named) return leave('skipped', 'Its drift was accepted. Name the partition to repair it even so');
  if (!counts || result === 'unverifiable') {
    return leave(named || doubted ? 'refused' : 'skipped', verdict.reason, verdict.cause);
  }
  if (obstacle) return leave('refused', obstacle.reason, obstacle.cause);
  const orphaned = whyOrphaned(partitionId, counts, sources) ?? (rowsNow > 0 ? backfill : null);
  if (orphaned !== null && !dropOrphanedRows) return { ...leave('refused', orphaned), orphaned: true };
  return {
    ...blank,
    state: 'planned',
    action: counts.expected === 0 ? 'drop' : 'replace',
    reason: [describeDrift(counts), ...(orphaned === null ? [] : [orphaned])].join(' '),
    busy: false,
    expectedGroups: counts.expected,
  };
}
