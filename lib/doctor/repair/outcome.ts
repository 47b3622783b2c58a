import { groupBy } from '@/lib/core/collections';
import { counted } from '@/lib/core/words';
import { firstFew } from './orphans';
import type { Repair, RepairAnswer, RepairPartition } from './schema';

const REASONS_AT_MOST = 3;

export const BLANK = {
  target: null,
  feeders: [],
  sql: [],
  partitions: [],
  warnings: [],
  downstream: [],
  repairId: null,
} satisfies Partial<RepairAnswer>;

export function named(partitions: readonly Pick<RepairPartition, 'partitionId'>[]): string {
  return `partition${partitions.length === 1 ? '' : 's'} ${firstFew(partitions.map(({ partitionId }) => partitionId))}`;
}

/** A sentence or two for each distinct reason. */
export function reasonsOf(partitions: readonly RepairPartition[]): string {
  const groups = [...groupBy(partitions, ({ reason }) => reason)];
  const rest = groups.slice(REASONS_AT_MOST).flatMap(([, others]) => others);
  return [
    ...groups
      .slice(0, REASONS_AT_MOST)
      .map(([reason, same]) => `P${named(same).slice(1)}: ${reason ?? 'It was not reached.'}`),
    ...(rest.length > 0 ? [`${counted(rest.length, 'other partition')} had other reasons.`] : []),
  ].join(' ');
}

export interface Conclusion {
  status: Extract<Repair['status'], 'succeeded' | 'partial' | 'refused' | 'failed'>;
  message: string;
  /** It did less than its plan said. */
  fellShort: boolean;
}

/** `open` are the partitions that it gave up on. Pure. */
export function concluded(partitions: readonly RepairPartition[], open: readonly string[], target: string): Conclusion {
  const inState = (...states: RepairPartition['state'][]): RepairPartition[] =>
    partitions.filter(({ state }) => states.includes(state));
  const [repaired, doubtful, left] = [
    inState('repaired'),
    inState('unverified', 'mismatch'),
    inState('planned', 'refused'),
  ];
  const message = [
    repaired.length > 0 && `Repaired and verified ${named(repaired)} of ${target}.`,
    doubtful.length > 0 && `Swapped, but not shown to be right. ${reasonsOf(doubtful)}`,
    left.length > 0 &&
      `${repaired.length + doubtful.length > 0 ? 'The rest was not' : 'Nothing was'} swapped. ${reasonsOf(left)}`,
    open.length > 0 && 'Repair again when nothing writes to it.',
  ].filter((part) => part !== false);
  const done = repaired.length === 0 ? 'refused' : left.length > 0 ? 'partial' : 'succeeded';
  const status = doubtful.length > 0 ? 'failed' : done;
  if (message.length === 0)
    return { status, message: `Nothing was swapped. ${reasonsOf(partitions)}`, fellShort: true };
  return {
    status,
    message: message.join(' '),
    fellShort: open.length > 0 || status === 'failed' || status === 'refused',
  };
}
