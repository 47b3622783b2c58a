import { CodedError } from '@/lib/core/errors';
import { DAY, HOUR } from '@/lib/core/time';
import { boundary, instantOf, wallBucket, wallTime } from '@/lib/datasets/calendar';
import type { Period } from '@/lib/engines/logs';
import { DEFAULT_PRESET, type Compared, type PeriodInput, type Preset, type Report } from './schema';

const MAX_DAYS = 3660;
const FIRST_DAY = '2000-01-01';

export interface Step extends Period {
  label: string;
}

export interface ReportPeriods extends Compared<Period> {
  zone: string;
  step: Report['step'];
  /** Those of the current period that have begun. */
  steps: Step[];
}

const dayOf = (wall: number): string => new Date(wall).toISOString().slice(0, 10);

/** Whole days in the zone. Whole months are set beside as many months, and other periods beside as many days. */
export function resolvePeriods(input: PeriodInput, now: number): ReportPeriods {
  const zone = input.timezone;
  const today = wallBucket(wallTime(now, zone), 'day');
  const { from, to } =
    (input.from ?? input.to) ? chosenDays(input, today) : presetDays(input.period ?? DEFAULT_PRESET, today);
  const months = wholeMonths({ from, to });
  const before = months === null ? from - (to - from) : wallBucket(from, 'month', -months);
  const current = { from: instantOf(from, zone), to: instantOf(to, zone) };
  const days = (to - from) / DAY;
  const step = days <= 2 ? 'hour' : days <= 92 ? 'day' : days <= 731 ? 'week' : 'month';
  const previous = { from: instantOf(before, zone), to: current.from };
  return { zone, current, previous, step, steps: stepsOf(current, step, zone).filter(({ from }) => from <= now) };
}

/** In wall time. */
function presetDays(preset: Preset, today: number): Period {
  const last = (days: number): Period => ({ from: today - (days - 1) * DAY, to: today + DAY });
  const presets: Record<Preset, Period> = {
    today: last(1),
    '7d': last(7),
    '30d': last(30),
    '90d': last(90),
    lastWeek: { from: wallBucket(today, 'week', -1), to: wallBucket(today, 'week') },
    thisMonth: { from: wallBucket(today, 'month'), to: wallBucket(today, 'month', 1) },
    lastMonth: { from: wallBucket(today, 'month', -1), to: wallBucket(today, 'month') },
  };
  return presets[preset];
}

function chosenDays({ period, from, to, timezone }: PeriodInput, today: number): Period {
  const refuse = (message: string): CodedError => new CodedError('BAD_REQUEST', message);
  if (period !== undefined) throw refuse('Give either "period" or the dates "from" and "to", not both.');
  if (from === undefined || to === undefined)
    throw refuse('Give both dates: "from" is the first day, and "to" the last.');
  if (from > to) throw refuse(`The period ends before it starts: "from" is ${from} and "to" is ${to}. Swap them.`);
  if (from < FIRST_DAY) throw refuse(`The period starts on ${from}. Start it on ${FIRST_DAY} or later.`);
  const days = { from: Date.parse(from), to: Date.parse(to) + DAY };
  if (days.from > today)
    throw refuse(`The period has not begun: it is ${dayOf(today)} in ${timezone}. Start it earlier.`);
  if (days.to - days.from > MAX_DAYS * DAY)
    throw refuse(`A period has at most ${MAX_DAYS} days. Choose a shorter one.`);
  return days;
}

function wholeMonths({ from, to }: Period): number | null {
  if (wallBucket(from, 'month') !== from || wallBucket(to, 'month') !== to) return null;
  const index = (wall: number): number => new Date(wall).getUTCFullYear() * 12 + new Date(wall).getUTCMonth();
  return index(to) - index(from);
}

function stepsOf(period: Period, step: Report['step'], zone: string): Step[] {
  const steps: Step[] = [];
  for (let from = period.from; from < period.to;) {
    const next = step === 'hour' ? from + HOUR : boundary(from + 1, 'after', step, zone);
    const label = step === 'hour' ? describeInstant(from, zone) : dayOf(wallTime(from, zone));
    const to = Math.min(period.to, Math.max(next, from + HOUR));
    steps.push({ from, to, label });
    from = to;
  }
  return steps;
}

export function describeInstant(at: number, zone: string): string {
  return new Date(wallTime(at, zone)).toISOString().slice(0, 16).replace('T', ' ');
}

export function describePeriod({ from, to }: Period, zone: string): Report['period'] {
  return {
    from: dayOf(wallTime(from, zone)),
    to: dayOf(wallTime(to - 1, zone)),
    startsAt: new Date(from).toISOString(),
    endsAt: new Date(to).toISOString(),
  };
}

/** What belongs to each step, by its time. */
export function bySteps<T extends { at: Date }>(rows: readonly T[], steps: readonly Period[]): T[][] {
  const sorted = steps.map((): T[] => []);
  for (const row of rows) {
    const at = row.at.getTime();
    sorted[steps.findIndex(({ from, to }) => from <= at && at < to)]?.push(row);
  }
  return sorted;
}
