import { z } from 'zod';
import { unique } from '@/lib/core/collections';
import { parseTime, UTC, type Range } from './calendar';
import { isTime, valueKind, type Domain, type TimeDomain } from './domain';
import { badRequest } from './problems';
import type { Filter } from './query-schema';
import { numberTicks, timeLimits, timeTicks, type Ticks } from './ticks';

export type Inequality = 'gt' | 'gte' | 'lt' | 'lte';

/** A filter in its one normal form. Integers, decimals and times are given in ticks; NULL passes only `isNull`. */
export type Condition =
  { op: 'in' | 'notIn'; values: string[] } | { op: Inequality | 'contains' | 'has'; value: string } | { op: 'isNull' };

type Value = NonNullable<Filter['values'][number]>;
type Operand = Ticks | string;

const NEVER: Condition = { op: 'in', values: [] };
const NOT_NULL: Condition = { op: 'notIn', values: [] };
const BOOLEANS = new Map(Object.entries({ true: '1', false: '0', 1: '1', 0: '0' }));

/** Times without an offset are read in `zone`. */
export function conditionOf({ field, op, values }: Filter, domain: Domain, zone: string): Condition {
  const refuse = (problem: string): Error => badRequest(`The filter "${op}" on "${field}" ${problem}`);
  if (op === 'isNull' || op === 'notNull') {
    if (values.length > 0) throw refuse('takes no values. Leave them out.');
    return op === 'isNull' ? { op } : NOT_NULL;
  }
  if (op !== 'in' && op !== 'notIn' && values.length !== 1) {
    throw refuse(`takes one value, not ${values.length}. Use "in" or "notIn" for a list.`);
  }
  if (op === 'has' && domain.kind !== 'array') throw refuse('needs an array. Use "eq", "in" or "contains".');
  if (op !== 'has' && domain.kind === 'array') throw refuse('does not apply to an array. Use "has".');
  if (op === 'contains' && valueKind(domain) !== 'string') throw refuse(`needs text, not a ${valueKind(domain)}.`);

  const scalar: Domain = op === 'contains' ? { kind: 'string' } : domain.kind === 'array' ? domain.element : domain;
  const operands = values
    .filter((value) => value !== null)
    .map((value) => {
      const operand = operandOf(value, scalar, zone);
      if (operand === null) throw refuse(`cannot take ${JSON.stringify(value)}. Give ${expected(scalar)}.`);
      return operand;
    });
  const held = unique(operands.flatMap((operand) => heldValue(operand, scalar) ?? [])).sort();
  if (op === 'in' || op === 'notIn') return { op, values: held };
  const [operand] = operands;
  if (operand === undefined) return NEVER;
  if (op === 'eq' || op === 'ne') return { op: op === 'eq' ? 'in' : 'notIn', values: held };
  if (op === 'has' || op === 'contains') return held[0] === undefined ? NEVER : { op, value: held[0] };
  return typeof operand === 'string' ? { op, value: operand } : tickInequality(op, operand, scalar);
}

export function rangeConditions({ from, to }: Range, domain: TimeDomain): Condition[] {
  const bound = (op: Inequality, instant: number | null): Condition[] =>
    instant === null ? [] : [tickInequality(op, timeTicks(BigInt(instant) * 1_000_000n, domain), domain)];
  return [...bound('gte', from), ...bound('lt', to)];
}

function operandOf(value: Value, domain: Domain, zone: string): Operand | null {
  // A larger integer has already lost digits on its way through JSON.
  const rounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  const text = typeof value === 'boolean' ? String(Number(value)) : String(value);
  switch (domain.kind) {
    case 'boolean':
      return BOOLEANS.get(text) ?? null;
    case 'integer':
    case 'decimal':
      return rounded ? null : numberTicks(text, domain.kind === 'decimal' ? domain.scale : 0);
    case 'float': {
      const number = domain.single ? Math.fround(Number(text)) : Number(text);
      return text.trim() !== '' && Number.isFinite(number) ? String(number) : null;
    }
    case 'date':
    case 'datetime':
    case 'epoch': {
      const instant = parseTime(text, domain.kind === 'date' ? UTC : zone);
      if (instant !== null) return timeTicks(instant, domain);
      return domain.kind === 'epoch' && !rounded ? numberTicks(text, 0) : null;
    }
    case 'uuid':
      return z.guid().safeParse(value).data?.toLowerCase() ?? null;
    default:
      return typeof value === 'string' ? value : null;
  }
}

function expected(domain: Domain): string {
  if (isTime(domain)) return 'a time as "YYYY-MM-DD" or "YYYY-MM-DD HH:MM:SS"';
  if (domain.kind === 'uuid') return 'a UUID';
  if (domain.kind === 'boolean') return 'true or false';
  return valueKind(domain) === 'number' ? 'a number, in a string if a double cannot hold it' : 'a string';
}

/** For a number, those of the widest type of its kind. */
function limitsOf(domain: Domain): readonly [bigint, bigint] {
  if (domain.kind === 'date' || domain.kind === 'datetime') return timeLimits(domain);
  return domain.kind === 'decimal' ? [1n - 10n ** 76n, 10n ** 76n - 1n] : [-(2n ** 255n), 2n ** 256n - 1n];
}

/** Null when no value of the type equals the operand. */
function heldValue(operand: Operand, domain: Domain): string | null {
  if (typeof operand === 'string') return operand;
  const { floor, ceiling } = operand;
  const [first, last] = limitsOf(domain);
  return floor === ceiling && floor >= first && floor <= last ? String(floor) : null;
}

function tickInequality(op: Inequality, { floor, ceiling }: Ticks, domain: Domain): Condition {
  const cut = op === 'gte' || op === 'lt' ? ceiling : floor + 1n;
  const above = op === 'gt' || op === 'gte';
  const [first, last] = limitsOf(domain);
  if (cut < first || cut > last) return cut < first === above ? NOT_NULL : NEVER;
  return { op: above ? 'gte' : 'lt', value: String(cut) };
}
