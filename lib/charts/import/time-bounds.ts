import { DAY } from '@/lib/core/time';
import { boundary, instantOf, parseTime, UTC, wallTime, type Range } from '@/lib/datasets/calendar';
import type { Expression } from '@/lib/sql/ast';
import { pastMoment } from '@/lib/sql/past-moment';
import type { Comparison } from './comparison';
import { EPOCH_FUNCTIONS, EPOCH_TICKS, numberOf, zoneOf, type TimeView } from './time-view';

// A date's instants are counted in UTC here, so that its bounds are whole days in any zone.

export interface FixedBound extends Range {
  /** The time has digits below a millisecond, which the bound does not tell apart. */
  rounded: boolean;
}

/** A lower bound that moves with the clock. */
export interface RecentBound {
  last: string;
  /** False if the SELECT starts at the edge of a day or an hour instead. */
  exact: boolean;
}

const TEXT_PARSERS = /^(toDateTime(64)?|parseDateTime(64)?BestEffort)$/;

/** The times that pass `view operator constant`, or null if the constant is not a time that can be told here. */
export function fixedBound(view: TimeView, { operator, value }: Comparison, serverZone: string): FixedBound | null {
  const instant = view.form === 'label' ? null : instantFor(view, value, serverZone);
  if (instant === null || !Number.isInteger(instant) || Math.abs(instant) > 1e13) return null;
  const zone = view.isDate ? UTC : view.zone;
  const tick = Math.max(view.tick, 1);
  const firstFrom = (at: number): number =>
    view.grain ? boundary(at, 'after', view.grain, zone) : Math.ceil(at / tick) * tick;
  const [at, past] = [firstFrom(instant), firstFrom(instant + 1)];
  const rounded = view.tick < 1 && !view.grain && operator !== 'gte' && operator !== 'lt';
  const ranges: Record<string, Range | undefined> = {
    gte: { from: at, to: null },
    gt: { from: past, to: null },
    lt: { from: null, to: at },
    lte: { from: null, to: past },
    eq: { from: at, to: past },
  };
  const range = ranges[operator];
  return range ? { ...range, rounded } : null;
}

function instantFor(view: TimeView, value: Expression, serverZone: string): number | null {
  const number = numberOf(value);
  const byDay = view.isDate || (view.grain !== null && view.grain !== 'minute' && view.grain !== 'hour');
  if (view.form === 'epoch') return number === null ? null : number * view.tick;
  // Beside a Date, a number counts days.
  if (number !== null) return byDay ? null : number * 1000;
  const zone = view.isDate ? UTC : view.zone;
  if (value.kind === 'string') return millisOf(value.value, zone);
  if (value.kind === 'call' && ['toDate', 'toDate32'].includes(value.name)) {
    const [day, ...zoneArgs] = value.args;
    // toDate takes a number that no Date can hold for seconds.
    const seconds = countOf(day) ?? 0;
    const moment = seconds > 65_535 ? { instant: seconds * 1000, zone: serverZone } : day && momentOf(day, serverZone);
    const own = zoneOf(zoneArgs, moment?.zone ?? UTC);
    const wall =
      day?.kind === 'string' ? millisOf(day.value, UTC) : moment && own ? wallTime(moment.instant, own) : null;
    return wall === null ? null : instantOf(Math.floor(wall / DAY) * DAY, zone);
  }
  const moment = momentOf(value, serverZone);
  // Which midnight a date stands for, beside a time, is certain only where all the zones agree.
  if (!moment || (byDay && (moment.zone !== serverZone || view.zone !== serverZone))) return null;
  return view.isDate ? wallTime(moment.instant, serverZone) : moment.instant;
}

/** A constant DateTime, such as `toDateTime(1704067200)`. */
function momentOf(value: Expression, serverZone: string): { instant: number; zone: string } | null {
  if (value.kind !== 'call') return null;
  const [first, ...rest] = value.args;
  const hasDigits = value.name.includes('64') && !EPOCH_FUNCTIONS.has(value.name) && numberOf(rest[0]) !== null;
  const zone = zoneOf(hasDigits ? rest.slice(1) : rest, serverZone);
  const unit = value.name === 'toDateTime64' ? 's' : EPOCH_FUNCTIONS.get(value.name);
  const count = countOf(first);
  if (zone === null) return null;
  const instant =
    first?.kind === 'string' && TEXT_PARSERS.test(value.name)
      ? millisOf(first.value, zone)
      : unit && count !== null
        ? Math.round(count * EPOCH_TICKS[unit] * 1000) / 1000
        : null;
  if (instant === null) return null;
  const digits = hasDigits ? (numberOf(rest[0]) ?? 0) : value.name.includes('64') ? 3 : 0;
  const tick = 1000 / 10 ** digits;
  return { instant: tick > 1 ? Math.floor(instant / tick) * tick : instant, zone };
}

/** A number, or Grafana's `intDiv(milliseconds, 1000)` or `milliseconds / 1000`. */
function countOf(value: Expression | undefined): number | null {
  if (value?.kind !== 'call') return numberOf(value);
  const [left = null, right = null] = value.args.map(numberOf);
  if (left === null || !right) return null;
  return value.name === 'intDiv' ? Math.trunc(left / right) : value.name === 'divide' ? left / right : null;
}

function millisOf(text: string, zone: string): number | null {
  const nanoseconds = parseTime(text, zone);
  return nanoseconds === null || nanoseconds % 1_000_000n !== 0n ? null : Number(nanoseconds / 1_000_000n);
}

export function recentBound(view: TimeView, { operator, value }: Comparison): RecentBound | null {
  const moment = pastMoment(value);
  const comparable = view.form === 'time' || (view.form === 'epoch' && view.tick === 1000);
  if (!moment || !comparable || (operator !== 'gte' && operator !== 'gt')) return null;
  const { least, most, step } = moment;
  if (most - least !== step || step > DAY / 1000) return null;
  // A date is in a chart's range if its midnight is.
  const wholeDays = view.isDate && step === DAY / 1000;
  const seconds = wholeDays && operator === 'gte' ? most : least;
  const last = lastOf(seconds);
  const exact = (view.grain === null || (view.isDate && view.grain === 'day')) && (step === 0 || wholeDays);
  return last === null ? null : { last, exact };
}

/** Whether the comparison only leaves out the future, as a chart's relative range does. */
export function endsNow(view: TimeView, { operator, value }: Comparison): boolean {
  const moment = pastMoment(value);
  if (moment?.least !== 0 || view.form !== 'time') return false;
  if (moment.most === 0) return operator === 'lte' || operator === 'lt';
  return operator === 'lte' && moment.most === DAY / 1000 && (view.isDate || view.grain === 'day');
}

function lastOf(seconds: number): string | null {
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, length] = units.find(([, size]) => seconds % size === 0) ?? [];
  return unit && length && seconds > 0 && seconds / length < 1e6 ? `${seconds / length}${unit}` : null;
}

/** As a query spells it: a wall time in `zone`, unless that is the second of two alike. */
export function boundText(instant: number, zone: string): string {
  const wall = wallTime(instant, zone);
  if (instantOf(wall, zone) !== instant) return new Date(instant).toISOString();
  return new Date(wall)
    .toISOString()
    .replace('T', ' ')
    .replace(/(( 00:00:00)?\.000)?Z$/, '');
}
