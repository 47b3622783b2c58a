import type { Grain } from '@/lib/datasets/query-schema';
import type { Answer } from '@/lib/rollups/schema';

// A bucket is wall-clock text in the answer's time zone. Treating it as UTC keeps the browser's own zone out of it.

const STEP_MS = { minute: 60_000, hour: 3_600_000, day: 86_400_000, week: 7 * 86_400_000 };
const STEP_MONTHS = { month: 1, quarter: 3, year: 12 };
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

export function shiftBucket(bucket: string, grain: Grain, steps: number): string {
  const date = new Date(`${bucket.slice(0, 10)}T${bucket.slice(11, 19) || '00:00:00'}Z`);
  if (grain === 'month' || grain === 'quarter' || grain === 'year') {
    date.setUTCMonth(date.getUTCMonth() + steps * STEP_MONTHS[grain]);
  } else {
    date.setTime(date.getTime() + steps * STEP_MS[grain]);
  }
  return date
    .toISOString()
    .replace('T', ' ')
    .slice(0, grain === 'minute' || grain === 'hour' ? 19 : 10);
}

/** The buckets in order with those missing between them; the latest `max` if there are more. */
export function fillBuckets(present: readonly string[], grain: Grain, max: number): string[] {
  const latestFirst = present.toSorted().reverse();
  const filled: string[] = [];
  for (const [index, bucket] of latestFirst.entries()) {
    const earlier = latestFirst[index + 1] ?? shiftBucket(bucket, grain, -1);
    for (let at = bucket; at > earlier && filled.length < max; at = shiftBucket(at, grain, -1)) filled.push(at);
  }
  return filled.reverse();
}

export function formatBucket(bucket: string, grain: Grain, length: 'tick' | 'full'): string {
  const [year = '', month = '', day = ''] = bucket.slice(0, 10).split('-');
  const monthName = MONTHS[Number(month) - 1] ?? month;
  const date = `${Number(day)} ${monthName}${length === 'full' ? ` ${year}` : ''}`;
  switch (grain) {
    case 'minute':
    case 'hour':
      return `${date}, ${bucket.slice(11, 16)}`;
    case 'day':
      return date;
    case 'week':
      return length === 'full' ? `Week of ${date}` : date;
    case 'month':
      return `${monthName} ${year}`;
    case 'quarter':
      return `Q${Math.ceil(Number(month) / 3)} ${year}`;
    case 'year':
      return year;
  }
}

/** A bucket that is still filling looks like a fall, unless the reader is told. */
export function openBucketNote(
  { columns, rows, timezone }: Pick<Answer, 'columns' | 'rows' | 'timezone'>,
  now: number,
): string | null {
  const { name = '', grain } = columns.find(({ role }) => role === 'bucket') ?? {};
  if (!grain) return null;
  // Swedish writes a time as the API does.
  const clock = new Date(now).toLocaleString('sv-SE', { timeZone: timezone });
  const latest = rows
    .map((row) => row[name])
    .filter((bucket) => typeof bucket === 'string')
    .filter((bucket) => bucket <= clock)
    .sort()
    .at(-1);
  return latest && shiftBucket(latest, grain, 1) > clock ? `The current ${grain} is not over yet.` : null;
}
