import type { Domain } from '@/lib/datasets/domain';
import type { Row } from '@/lib/datasets/query-schema';
import { decimalText, numberTicks } from '@/lib/datasets/ticks';

export type Value = Row[string];

/** Exact for integers and decimals. A null is skipped, so only a sum of nothing is null. */
export function add(a: Value, b: Value, domain: Domain): Value {
  if (a === null || b === null) return a ?? b;
  if (domain.kind === 'float') return finite(Number(a) + Number(b));
  const scale = domain.kind === 'decimal' ? domain.scale : 0;
  const digits = decimalText(ticksOf(a, scale) + ticksOf(b, scale), scale);
  const text = scale === 0 ? digits : digits.replace(/\.?0+$/, '');
  const number = Number(text);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : text;
}

export function ratio(part: Value, whole: Value): number | null {
  return part === null || whole === null ? null : finite(Number(part) / Number(whole));
}

/** A rise is positive, even from below zero. The subtraction is exact, so large numbers keep a small change. */
export function relativeChange(current: Value, previous: Value, domain: Domain): number | null {
  if (current === null || previous === null) return null;
  const text = String(previous);
  const negated = text.startsWith('-') ? text.slice(1) : `-${text}`;
  return ratio(add(current, negated, domain), Math.abs(Number(previous)));
}

function ticksOf(value: Value, scale: number): bigint {
  const ticks = numberTicks(String(value), scale);
  if (!ticks) throw new Error(`${String(value)} is no exact number`);
  return ticks.floor;
}

function finite(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
