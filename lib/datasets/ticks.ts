import { DAY } from '@/lib/core/time';
import type { TimeDomain } from './domain';

// Integers, decimals and times are whole numbers of their smallest step, so a comparison with any value can be
// restated exactly as one with a value of the field's own type.

/** The steps on either side of a value. They are equal when the type can hold it. */
export interface Ticks {
  floor: bigint;
  ceiling: bigint;
}

const NANOSECONDS_PER_DAY = BigInt(DAY) * 1_000_000n;
const WIDE_DAYS = [-25_567n, 120_529n] as const;

function divide(value: bigint, step: bigint): Ticks {
  const floor = value / step - (value % step < 0n ? 1n : 0n);
  return { floor, ceiling: value % step === 0n ? floor : floor + 1n };
}

/** Null for what is not a number. */
export function numberTicks(text: string, scale: number): Ticks | null {
  const [, sign, whole, fraction = '', exponent = '0'] =
    /^([+-]?)(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i.exec(text) ?? [];
  if (whole === undefined) return null;
  const digits = BigInt(whole + fraction) * (sign === '-' ? -1n : 1n);
  const shift = scale + Number(exponent) - fraction.length;
  return shift >= 0 ? divide(digits * 10n ** BigInt(shift), 1n) : divide(digits, 10n ** BigInt(-shift));
}

export function timeTicks(nanoseconds: bigint, domain: TimeDomain): Ticks {
  return divide(nanoseconds, domain.kind === 'date' ? NANOSECONDS_PER_DAY : 10n ** BigInt(9 - domain.scale));
}

/** The first and last value of a date or time type. ClickHouse clamps a literal beyond them without a word. */
export function timeLimits(domain: Exclude<TimeDomain, { kind: 'epoch' }>): readonly [bigint, bigint] {
  if (domain.kind === 'date') return domain.wide ? WIDE_DAYS : [0n, 65_535n];
  if (!domain.wide) return [0n, 2n ** 32n - 1n];
  const perDay = 86_400n * 10n ** BigInt(domain.scale);
  // Nanoseconds run out of 64 bits in 2262.
  const lastDay = domain.scale === 9 ? 106_750n : WIDE_DAYS[1];
  return [WIDE_DAYS[0] * perDay, (lastDay + 1n) * perDay - 1n];
}

export function decimalText(ticks: bigint, scale: number): string {
  const digits = String(ticks < 0n ? -ticks : ticks).padStart(scale + 1, '0');
  return (ticks < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** In UTC. */
export function timeText(ticks: bigint, domain: TimeDomain): string {
  if (domain.kind === 'date') return new Date(Number(ticks) * DAY).toISOString().slice(0, 10);
  const perSecond = 10n ** BigInt(domain.scale);
  const seconds = divide(ticks, perSecond).floor;
  const fraction = decimalText(ticks - seconds * perSecond, domain.scale).slice(1);
  return new Date(Number(seconds) * 1000).toISOString().slice(0, 19).replace('T', ' ') + fraction;
}
