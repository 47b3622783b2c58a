import { DAY } from '@/lib/core/time';
import { canonicalZone, isClockGrain, UTC } from '@/lib/datasets/calendar';
import { domainOf } from '@/lib/datasets/domain';
import type { Grain } from '@/lib/datasets/query-schema';
import { timeZoneSchema, type EpochUnit } from '@/lib/datasets/schema';
import { nests } from '@/lib/rollups/match-time';
import type { Call, Expression } from '@/lib/sql/ast';
import { callAt } from '@/lib/sql/build';
import { normalize } from '@/lib/sql/normalize';
import { parseType } from '@/lib/sql/parse';
import { unwrapType } from '@/lib/sql/types';
import { mapExpression } from '@/lib/sql/walk';

/** What the warehouse said, as far as it was asked. */
export interface Typing {
  serverZone: string;
  typeOf: (expression: Expression) => string | null;
}

/** An expression that is a time of the rows, perhaps converted or rounded down. */
export interface TimeView {
  /** The time itself: a dataset's dimension. */
  operand: Expression;
  epoch?: EpochUnit;
  /** Whether the operand is a date, which is the same in every zone. */
  isDate: boolean;
  zone: string;
  grain: Grain | null;
  /** The milliseconds between two of its values, before any grain. */
  tick: number;
  /** `epoch`: a count of ticks. `label`: tells buckets apart, in some other form. */
  form: 'time' | 'epoch' | 'label';
}

const GRAIN_FUNCTIONS = new Map<string, Grain>([
  ['toStartOfMinute', 'minute'],
  ['toStartOfHour', 'hour'],
  ['toStartOfDay', 'day'],
  ['toDate', 'day'],
  ['toDate32', 'day'],
  ['DATE', 'day'],
  ['toMonday', 'week'],
  ['toStartOfMonth', 'month'],
  ['toStartOfQuarter', 'quarter'],
  ['toStartOfYear', 'year'],
]);

const INTERVAL_GRAINS = new Map<string, Grain>([
  ['60 second', 'minute'],
  ['60000 millisecond', 'minute'],
  ['1 minute', 'minute'],
  ['1 hour', 'hour'],
  ['1 day', 'day'],
  ['1 week', 'week'],
  ['1 month', 'month'],
  ['3 month', 'quarter'],
  ['1 quarter', 'quarter'],
  ['1 year', 'year'],
]);

/** Buckets of so many seconds are counted from 1970 in UTC, whatever the zone. */
const SECOND_GRAINS = new Map<number | null, Grain>([
  [60, 'minute'],
  [3600, 'hour'],
  [86_400, 'day'],
]);

export const EPOCH_FUNCTIONS = new Map<string, EpochUnit>([
  ['toDateTime', 's'],
  ['fromUnixTimestamp', 's'],
  ['fromUnixTimestamp64Milli', 'ms'],
  ['fromUnixTimestamp64Micro', 'us'],
  ['fromUnixTimestamp64Nano', 'ns'],
]);

export const EPOCH_TICKS: Record<EpochUnit, number> = { s: 1000, ms: 1, us: 1e-3, ns: 1e-6 };

const MONDAY_MODES = [1, 3, 5, 7];

/** Normalised, with a cast to a date spelt as toDate. */
export function timeForm(expression: Expression): Expression {
  return mapExpression(normalize(expression), (node) => {
    const [operand, type] = node.kind === 'call' && node.name === 'CAST' ? node.args : [];
    return operand && type?.kind === 'string' && type.value.toLowerCase() === 'date'
      ? callAt(node.span, 'toDate', [operand])
      : node;
  });
}

export function numberOf(expression: Expression | undefined): number | null {
  return expression?.kind === 'number' && Number.isFinite(Number(expression.text)) ? Number(expression.text) : null;
}

/** The zone that a call's last arguments name: `fallback` for none, and null if they are anything else. */
export function zoneOf(args: readonly Expression[], fallback: string): string | null {
  const [zone, ...rest] = args;
  if (!zone) return fallback;
  return zone.kind === 'string' && rest.length === 0 && timeZoneSchema.safeParse(zone.value).success
    ? canonicalZone(zone.value)
    : null;
}

/** `expression` is in `timeForm`. */
export function timeViewOf(expression: Expression, typing: Typing): TimeView | null {
  if (expression.kind !== 'call') return plainView(expression, typing);
  const time = expression.args[expression.name === 'dateTrunc' ? 1 : 0];
  const inner = time && timeViewOf(time, typing);
  const view = inner
    ? (bucketView(expression, inner) ?? convertedView(expression, inner))
    : epochView(expression, typing);
  return view ?? plainView(expression, typing);
}

function plainView(operand: Expression, { typeOf, serverZone }: Typing): TimeView | null {
  const type = typeOf(operand) ?? '';
  const domain = domainOf(type);
  const view = { operand, zone: serverZone, grain: null, form: 'time' } as const;
  if (domain.kind === 'date') return { ...view, isDate: true, tick: DAY };
  const parsed = parseType(type);
  if (domain.kind !== 'datetime' || !parsed.ok) return null;
  const named = unwrapType(parsed.value).args?.filter((argument) => argument.kind === 'string') ?? [];
  const zone = zoneOf(named, serverZone);
  return zone === null ? null : { ...view, zone, isDate: false, tick: 1000 / 10 ** domain.scale };
}

function bucketView({ name, args }: Call, inner: TimeView): TimeView | null {
  const [first, second, ...rest] = args;
  const rounded = (grain: Grain | undefined, zoneArgs: readonly Expression[]): TimeView | null => {
    if (!grain || inner.form !== 'time' || (inner.isDate && isClockGrain(grain))) return null;
    const zone = zoneOf(zoneArgs, inner.zone);
    if (zone === null || (inner.grain && (zone !== inner.zone || !nests(inner.grain, grain)))) return null;
    return { ...inner, grain, zone };
  };
  switch (name) {
    case 'dateTrunc':
      return first?.kind === 'string' ? rounded(INTERVAL_GRAINS.get(`1 ${first.value.toLowerCase()}`), rest) : null;
    case 'toStartOfWeek':
      return MONDAY_MODES.includes(numberOf(second) ?? 0) ? rounded('week', rest) : null;
    case 'toStartOfInterval': {
      if (second?.kind !== 'call' || !second.name.startsWith('toInterval')) return null;
      const unit = second.name.slice('toInterval'.length).toLowerCase();
      const count = numberOf(second.args[0]);
      const named = INTERVAL_GRAINS.get(`${count ?? 0} ${unit}`);
      if (named) return rounded(named, rest);
      const view = rounded(unit === 'second' ? SECOND_GRAINS.get(count) : undefined, rest);
      if (!view || view.zone === UTC) return view;
      return inner.grain === null ? { ...view, zone: UTC, form: 'label' } : null;
    }
    case 'intDiv': {
      const grain = SECOND_GRAINS.get(numberOf(second));
      return grain && inner.form === 'epoch' ? { ...inner, grain, zone: UTC, form: 'label' } : null;
    }
    default:
      return rounded(GRAIN_FUNCTIONS.get(name), args.slice(1));
  }
}

function epochView({ name, args: [operand, ...rest] }: Call, { serverZone, typeOf }: Typing): TimeView | null {
  const epoch = EPOCH_FUNCTIONS.get(name);
  const zone = zoneOf(rest, serverZone);
  if (!operand || !epoch || zone === null || domainOf(typeOf(operand) ?? '').kind !== 'integer') return null;
  return { operand, epoch, isDate: false, zone, grain: null, tick: EPOCH_TICKS[epoch], form: 'time' };
}

function convertedView({ name, args: [, ...rest] }: Call, inner: TimeView): TimeView | null {
  const toNumber = ['toUnixTimestamp', 'toUInt32', 'toUInt64', 'toInt64'].includes(name) && rest.length === 0;
  if (inner.grain) {
    const scales = name === 'multiply' && inner.form === 'label' && (numberOf(rest[0]) ?? 0) > 0;
    if (name === 'toDateTime' && rest.length === 0 && inner.form === 'time' && isClockGrain(inner.grain)) return inner;
    return toNumber || scales || (name === 'toDateTime' && rest.length === 0) ? { ...inner, form: 'label' } : null;
  }
  if (inner.isDate || inner.form !== 'time') return null;
  if (toNumber) return { ...inner, tick: 1000, form: 'epoch' };
  const digits =
    name === 'toDateTime64' ? numberOf(rest[0]) : name === 'toDateTime' ? 0 : name === 'toTimezone' ? 9 : null;
  const zone = zoneOf(name === 'toDateTime64' ? rest.slice(1) : rest, inner.zone);
  return digits === null || zone === null ? null : { ...inner, zone, tick: Math.max(inner.tick, 1000 / 10 ** digits) };
}
