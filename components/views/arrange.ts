import { matchesSearch } from '@/components/ui/search';
import type { ListedView, ViewSummary } from '@/lib/api/contract/views';
import type { FindingCounts } from '@/lib/doctor/lint/schema';
import { HEALTHS, type Health, type ViewKind } from '@/lib/monitor/schema';

export const SORT_KEYS = [
  'name',
  'health',
  'lag',
  'partitions',
  'lastRun',
  'nextRun',
  'size',
  'reads',
  'findings',
  'owner',
] as const;

export type SortKey = (typeof SORT_KEYS)[number];

/** Its findings are null until they have loaded. */
export type ViewRow = ListedView & { findings: FindingCounts | null };

type SortValue = string | number | null;

/** A column first sorts so that what deserves a look comes on top. */
const SORTS: Record<SortKey, { read: (view: ViewRow) => SortValue; descending: boolean }> = {
  name: { read: (view) => view.id, descending: false },
  health: { read: (view) => HEALTHS.indexOf(view.health), descending: false },
  lag: { read: lagShare, descending: true },
  partitions: { read: countStale, descending: true },
  lastRun: { read: (view) => view.lastRun?.startedAt ?? null, descending: true },
  nextRun: { read: (view) => view.nextRunAt, descending: false },
  size: { read: (view) => view.bytes, descending: true },
  owner: { read: (view) => view.owner?.name ?? null, descending: false },
  reads: { read: (view) => view.reads, descending: true },
  // One error outweighs any number of warnings.
  findings: { read: ({ findings: n }) => n && n.error * 1e8 + n.warning * 1e4 + n.info, descending: true },
};

/** Lag as a share of its target: over 1 is over target. */
export function lagShare({ lagSeconds, targetLagSeconds }: ListedView): number | null {
  return lagSeconds === null || lagSeconds === 0 ? lagSeconds : lagSeconds / targetLagSeconds;
}

export function isDescending(key: SortKey, reversed: boolean): boolean {
  return SORTS[key].descending !== reversed;
}

const collator = new Intl.Collator('en', { numeric: true });

/** Unknown values come last in either direction, and ties go by name. */
export function sortViews(views: readonly ViewRow[], key: SortKey, reversed: boolean): ViewRow[] {
  const sign = isDescending(key, reversed) ? -1 : 1;

  function compare(a: SortValue, b: SortValue): number {
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return sign * (key === 'name' || key === 'owner' ? collator.compare(String(a), String(b)) : a < b ? -1 : 1);
  }

  const { read } = SORTS[key];
  return views.toSorted((a, b) => compare(read(a), read(b)) || collator.compare(a.id, b.id));
}

export const OWNER_FILTERS = ['mine', 'none'] as const;

interface ViewFilter {
  search: string;
  health: Health | null;
  kind: ViewKind | null;
  owner: (typeof OWNER_FILTERS)[number] | null;
  /** Keeps only these ids. */
  among: ReadonlySet<string> | null;
}

export function filterViews(
  views: readonly ListedView[],
  { search, health, kind, owner, among }: ViewFilter,
): ListedView[] {
  return views.filter(
    (view) =>
      (health === null || view.health === health) &&
      (kind === null || view.kind === kind) &&
      (owner === null || (owner === 'mine' ? view.owner?.isYou : !view.owner)) &&
      (among === null || among.has(view.id)) &&
      matchesSearch(search, [view.id, view.target ?? '', view.owner?.name ?? '', ...view.sources]),
  );
}

/** Finding none says nothing about a view whose health cannot be told. */
export function countStale({ health, stalePartitions }: ViewSummary): number | null {
  return health === 'unknown' && stalePartitions === 0 ? null : stalePartitions;
}
