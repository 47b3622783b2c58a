import { formatSeconds } from '@/components/format/numbers';

export const LAG_UNITS = { seconds: 1, minutes: 60, hours: 3600, days: 86_400 };

export type LagUnit = keyof typeof LAG_UNITS;

interface LagEntry {
  amount: string;
  unit: LagUnit;
}

const MAX_SECONDS = 366 * LAG_UNITS.days;

/** In the largest unit that leaves a whole number. */
export function toLagEntry(seconds: number): LagEntry {
  const units = ['days', 'hours', 'minutes'] as const;
  const unit = units.find((each) => seconds > 0 && seconds % LAG_UNITS[each] === 0) ?? 'seconds';
  return { amount: String(seconds / LAG_UNITS[unit]), unit };
}

export function readLagEntry({ amount, unit }: LagEntry): { seconds: number } | { error: string } {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(amount.trim())) return { error: 'Enter a number, 0 or more, such as 15 or 1.5.' };
  const seconds = Math.round(Number(amount) * LAG_UNITS[unit]);
  return seconds > MAX_SECONDS ? { error: `The longest target is ${formatSeconds(MAX_SECONDS)}.` } : { seconds };
}
