import { sumBy } from '@/lib/core/collections';
import { counted, listed } from '@/lib/core/words';
import type { Comparison } from './comparison';
import type { DifferingGroup, PartitionVerdict, VerifyAnswer } from './schema';
import type { Tally } from './statement';
import type { Obstacle } from './verification';

const KINDS = ['missing', 'extra', 'different'] as const;

export function unverifiable(partitionId: string, obstacle: Obstacle): PartitionVerdict {
  const { cause, reason } = obstacle;
  return { partitionId, result: 'unverifiable', cause, reason, counts: null, groups: [] };
}

export function hasDifferences(tally: Tally): boolean {
  return KINDS.some((kind) => tally[kind] > 0);
}

/** From the tallies of one partition's slices. `unfinished` says why some slices were not compared. */
export function verdictOf(
  comparison: Comparison,
  partitionId: string,
  tallies: readonly Tally[],
  unfinished: Obstacle | null,
  samples: number,
): PartitionVerdict {
  const { subject, layout, expiries } = comparison;
  const total = (field: keyof Omit<Tally, 'partitionId' | 'unsure' | 'groups'>): number =>
    sumBy(tallies, (tally) => tally[field]);
  const doubts = [...subject.doubts, ...layout.doubts];
  const doubtOf = (kind: DifferingGroup['kind']): Obstacle | undefined =>
    doubts.find(({ kinds }) => kinds?.includes(kind) ?? true);
  const found = KINDS.filter((kind) => total(kind) > 0);
  const proven = found.filter((kind) => !doubtOf(kind));
  const [missing = 0, extra = 0, different = 0] = KINDS.map((kind) => (proven.includes(kind) ? total(kind) : 0));
  const counts = { expected: total('expected'), actual: total('actual'), missing, extra, different };
  if (proven.length > 0) {
    const groups = tallies
      .flatMap((tally) => tally.groups)
      .filter(([kind]) => proven.includes(kind))
      .map((group) => groupOf(comparison, group))
      .sort((a, b) => JSON.stringify(a.key).localeCompare(JSON.stringify(b.key), 'en', { numeric: true }));
    const reason = `${describe(counts)}${unfinished ? ' Only a part of it was compared.' : ''}`;
    return { partitionId, result: 'drift', cause: null, reason, counts, groups: groups.slice(0, samples) };
  }
  const tables = new Intl.ListFormat('en', { type: 'disjunction' }).format(new Set(expiries.map(({ table }) => table)));
  const expired = `It differs in ${counted(total('expired'), 'group')} whose rows a TTL of ${tables} may have expired.`;
  const compared = [...layout.keys, ...layout.values.filter((_, i) => tallies.every(({ unsure }) => !unsure[i]))];
  const isHollow =
    layout.measures.length > 0 ? !compared.some(({ name }) => layout.measures.includes(name)) : compared.length === 0;
  const obstacle =
    unfinished ??
    (found[0] && doubtOf(found[0])) ??
    (total('expired') > 0 ? ({ cause: 'expired', reason: expired } as const) : null) ??
    (isHollow && tallies.length > 0 ? NOTHING_LEFT : null);
  if (obstacle) return unverifiable(partitionId, obstacle);
  return { partitionId, result: 'match', cause: null, reason: null, counts, groups: [] };
}

const NOTHING_LEFT: Obstacle = {
  cause: 'nondeterministic',
  reason: 'It has the right groups, but none of their aggregates can be compared.',
};

function describe({ missing, extra, different }: Record<DifferingGroup['kind'], number>): string {
  const parts = [
    missing > 0 && `lacks ${counted(missing, 'group')}`,
    extra > 0 && `has ${counted(extra, 'group')} that the sources do not give`,
    different > 0 && `has other values in ${counted(different, 'group')}`,
  ];
  return `The target ${listed(parts.filter((part) => part !== false))}.`;
}

function groupOf(
  { layout }: Comparison,
  [kind, key, expected, actual, differs]: Tally['groups'][number],
): DifferingGroup {
  return {
    kind,
    key,
    expected: kind === 'extra' ? null : expected,
    actual: kind === 'missing' ? null : actual,
    differing: kind === 'different' ? layout.values.filter((_, i) => differs[i]).map(({ name }) => name) : [],
  };
}

/** `unseen` says why there may be partitions that were never looked at. */
export function overallVerdict(
  partitions: readonly PartitionVerdict[],
  unseen: Obstacle | null,
): Pick<VerifyAnswer, 'result' | 'cause' | 'reason'> {
  const all = counted(partitions.length, 'partition');
  const drifted = partitions.filter(({ result }) => result === 'drift');
  if (drifted.length > 0) {
    const sum = (kind: DifferingGroup['kind']): number => sumBy(drifted, ({ counts }) => counts?.[kind] ?? 0);
    const totals = describe({ missing: sum('missing'), extra: sum('extra'), different: sum('different') });
    return { result: 'drift', cause: null, reason: `Drift in ${drifted.length} of ${all}. ${totals}` };
  }
  const open = partitions.filter(({ result }) => result === 'unverifiable');
  const first = open[0] ?? unseen;
  if (!first) {
    const reason =
      partitions.length === 0 ? 'Neither side has any rows.' : `The target agrees with its sources in ${all}.`;
    return { result: 'match', cause: null, reason };
  }
  const agreeing = partitions.length - open.length;
  const rest = agreeing > 0 ? `The target agrees with its sources in ${agreeing} of ${all}. Of the rest: ` : '';
  return { result: 'unverifiable', cause: first.cause, reason: `${rest}${first.reason}` };
}
