import { groupBy, unique } from '@/lib/core/collections';
import { DAY } from '@/lib/core/time';
import type { PartitionDiff, PartitionState } from '@/lib/monitor/schema';

export const WORST_FIRST: readonly PartitionState[] = ['suspect', 'dropped', 'changed', 'added', 'unknown', 'fresh'];

const MAX_MONTHS = 24;
const MAX_CELLS = 1000;

interface CalendarDay {
  day: number;
  /** The worst first; none when the source has no rows of that day. */
  partitions: PartitionDiff[];
}

export interface CalendarMonth {
  /** YYYY-MM */
  month: string;
  /** Of its first day; Monday is 0. */
  weekday: number;
  days: CalendarDay[];
}

/** `omitted` counts the partitions that did not fit. Those that are not fresh are the last to be left out. */
type Heatmap = { table: string; omitted: number } & (
  { shape: 'calendar'; months: CalendarMonth[] } | { shape: 'grid'; partitions: PartitionDiff[] }
);

const collator = new Intl.Collator('en', { numeric: true });

function byState(a: PartitionDiff, b: PartitionDiff): number {
  return WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state);
}

function byId(a: PartitionDiff, b: PartitionDiff): number {
  return collator.compare(a.partitionId, b.partitionId);
}

/** The worst state first, then the newest partition. */
export function sortPartitions(partitions: readonly PartitionDiff[]): PartitionDiff[] {
  return partitions.toSorted((a, b) => byState(a, b) || collator.compare(a.table, b.table) || byId(b, a));
}

/** Weeks and months have dates too, but never two on neighbouring days. */
function isDaily(partitions: readonly PartitionDiff[]): boolean {
  const days = new Set(partitions.map(({ date }) => Date.parse(date ?? '')));
  return !days.has(NaN) && [...days].some((day) => days.has(day + DAY));
}

function layOutCalendar(table: string, ranked: readonly PartitionDiff[]): Heatmap {
  const byDate = groupBy(ranked, ({ date }) => date);
  const kept = unique(ranked.map(({ date }) => date?.slice(0, 7) ?? '')).slice(0, MAX_MONTHS);
  const months = kept.sort().map((month) => {
    const first = new Date(`${month}-01`);
    const length = new Date(Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + 1, 0)).getUTCDate();
    const days = Array.from({ length }, (_, index) => ({
      day: index + 1,
      partitions: byDate.get(`${month}-${String(index + 1).padStart(2, '0')}`) ?? [],
    }));
    return { month, weekday: (first.getUTCDay() + 6) % 7, days };
  });
  const drawn = months.flatMap(({ days }) => days.flatMap((day) => day.partitions)).length;
  return { table, shape: 'calendar', months, omitted: ranked.length - drawn };
}

/** One for each source table: a calendar when it is partitioned by day or finer, and otherwise a grid. */
export function layOutHeatmaps(partitions: readonly PartitionDiff[]): Heatmap[] {
  return [...groupBy(partitions, ({ table }) => table)].map(([table, own]) => {
    const ranked = sortPartitions(own);
    if (isDaily(ranked)) return layOutCalendar(table, ranked);
    const drawn = ranked.slice(0, MAX_CELLS).sort(byId);
    return { table, shape: 'grid', partitions: drawn, omitted: ranked.length - drawn.length };
  });
}
