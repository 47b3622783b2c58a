import { bareCall } from './as-call';
import type { Expression, IntervalUnit } from './ast';
import { canonicalName } from './function-names';
import { intervalUnit } from './intervals';

const DAY = 86_400;

/** The shortest and the longest that each unit can be, in seconds. */
const LENGTHS: Record<IntervalUnit, readonly [number, number]> = {
  NANOSECOND: [1e-9, 1e-9],
  MICROSECOND: [1e-6, 1e-6],
  MILLISECOND: [1e-3, 1e-3],
  SECOND: [1, 1],
  MINUTE: [60, 60],
  HOUR: [3600, 3600],
  DAY: [DAY, DAY],
  WEEK: [7 * DAY, 7 * DAY],
  MONTH: [28 * DAY, 31 * DAY],
  QUARTER: [89 * DAY, 92 * DAY],
  YEAR: [365 * DAY, 366 * DAY],
};

const STEPS = new Map([
  ['toDate', DAY],
  ['toDate32', DAY],
  ['DATE', DAY],
  ['toMonday', 7 * DAY],
  ['toStartOfFiveMinutes', 300],
  ['toStartOfTenMinutes', 600],
  ['toStartOfFifteenMinutes', 900],
  ['toDateTime', 0],
  ['toDateTime64', 0],
  ['toTimezone', 0],
  ['toUnixTimestamp', 0],
]);

/** A time that is worked out from the current one. */
export interface Moment {
  /** Its age in seconds lies between these two. */
  readonly least: number;
  readonly most: number;
  /** The length of the bucket whose start it is, or 0. */
  readonly step: number;
  /** What subtracting 1 takes off: a day from a Date, a second from a DateTime. Null when the type is not certain. */
  readonly tick: number | null;
}

/** Reads a normalised expression such as `minus(today(), 7)`. Null for any other. */
export function pastMoment(expression: Expression): Moment | null {
  const call = expression.kind === 'identifier' ? bareCall(expression) : expression;
  if (call?.kind !== 'call') return null;
  const name = canonicalName(call.name);
  if (['now', 'now64', 'UTCTimestamp'].includes(name)) return { least: 0, most: 0, step: 0, tick: 1 };
  if (name === 'today') return { least: 0, most: DAY, step: DAY, tick: DAY };
  if (name === 'yesterday') return { least: DAY, most: 2 * DAY, step: DAY, tick: DAY };

  const rounding = roundingOf(call);
  const [first, second] = call.args;
  const inner = first && pastMoment(rounding?.operand ?? first);
  if (!inner) return null;
  if (rounding) {
    const { step, tick } = rounding;
    return { least: inner.least, most: inner.most + (step === inner.step ? 0 : step), step, tick };
  }
  const shift = second && shiftOf(name, second, inner.tick);
  if (!shift) return null;
  const keepsStep = inner.step > 0 && shift.every((seconds) => seconds % inner.step === 0);
  // A Date less some hours is a DateTime.
  const tick =
    inner.tick === DAY && !/Day|Week|Month|Quarter|Year|^(minus|plus)$/.test(unitName(name, second)) ? 1 : inner.tick;
  return {
    least: inner.least + Math.min(...shift),
    most: inner.most + Math.max(...shift),
    step: keepsStep ? inner.step : 0,
    tick,
  };
}

function unitName(name: string, amount: Expression): string {
  return amount.kind === 'call' && amount.name.startsWith('toInterval') ? amount.name : name;
}

/** The seconds by which a call moves a time back. */
function shiftOf(name: string, amount: Expression, tick: number | null): number[] | null {
  const [, verb, unit] = /^(minus|plus|subDate|addDate|subtract|add)(\w*)$/.exec(name) ?? [];
  if (verb === undefined) return null;
  const count = constantOf(amount);
  const named = intervalUnit(unit ?? '');
  const lengths = named ? LENGTHS[named] : unit === '' && tick !== null ? [tick] : null;
  const seconds = count === null ? intervalLengths(amount) : lengths?.map((length) => length * count);
  return seconds?.map((length) => (/^(plus|add)/.test(verb) ? -length : length)) ?? null;
}

function intervalLengths(interval: Expression | undefined): number[] | null {
  if (interval?.kind !== 'call' || !interval.name.startsWith('toInterval')) return null;
  const unit = intervalUnit(interval.name.slice('toInterval'.length));
  const [amount] = interval.args;
  const count = amount?.kind === 'string' ? Number(amount.value) : constantOf(amount);
  return unit && count !== null && Number.isFinite(count) ? LENGTHS[unit].map((length) => length * count) : null;
}

/** A number, or a product such as `3 * 86400`. */
function constantOf(expression: Expression | undefined): number | null {
  if (expression?.kind === 'number') return Number.isFinite(Number(expression.text)) ? Number(expression.text) : null;
  if (expression?.kind !== 'call' || expression.name !== 'multiply') return null;
  const [left = null, right = null] = expression.args.map(constantOf);
  return left === null || right === null ? null : left * right;
}

interface Rounding extends Pick<Moment, 'step' | 'tick'> {
  readonly operand: Expression;
}

/** Reads a normalised call that rounds a time down, or only converts it. */
export function roundingOf(expression: Expression): Rounding | null {
  if (expression.kind !== 'call') return null;
  const {
    name,
    args: [first, second],
  } = expression;
  if (name === 'dateTrunc') {
    const unit = first?.kind === 'string' ? intervalUnit(first.value) : null;
    return unit && second ? { operand: second, step: LENGTHS[unit][1], tick: null } : null;
  }
  const unit = name.startsWith('toStartOf') ? intervalUnit(name.slice('toStartOf'.length)) : null;
  const step = name === 'toStartOfInterval' ? intervalLengths(second)?.[1] : unit ? LENGTHS[unit][1] : STEPS.get(name);
  if (first === undefined || step === undefined) return null;
  const givesDate = step > DAY || (step === DAY && unit === null);
  return { operand: first, step, tick: name === 'toStartOfInterval' ? null : givesDate ? DAY : 1 };
}
