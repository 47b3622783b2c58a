import type { DataType } from '@/lib/sql/ast';
import { parseType } from '@/lib/sql/parse';
import { typeFamily, unwrapType } from '@/lib/sql/types';
import type { EpochUnit, Field } from './schema';

/** How a time is kept. `scale` counts the digits after the second; `wide` types reach before 1970. */
export type TimeDomain =
  | { kind: 'date'; wide: boolean }
  | { kind: 'datetime'; wide: boolean; scale: number }
  | { kind: 'epoch'; scale: number };

/** What a type means for comparing and showing its values. `other` is compared and shown as text. */
export type Domain =
  | TimeDomain
  | { kind: 'integer' | 'boolean' | 'string' | 'enum' | 'uuid' | 'other' }
  | { kind: 'float'; single: boolean }
  | { kind: 'decimal'; scale: number }
  | { kind: 'array'; element: Domain };

const EPOCH_SCALES: Record<EpochUnit, number> = { s: 0, ms: 3, us: 6, ns: 9 };

export function epochDomain(unit: EpochUnit): TimeDomain {
  return { kind: 'epoch', scale: EPOCH_SCALES[unit] };
}

export function domainOf(type: string): Domain {
  const parsed = parseType(type);
  return parsed.ok ? domainOfType(parsed.value) : { kind: 'other' };
}

function domainOfType(type: DataType): Domain {
  const { name, args } = unwrapType(type);
  const numberAt = (index: number): number => {
    const argument = args?.[index];
    return argument?.kind === 'number' ? Number(argument.text) : 0;
  };
  const family = typeFamily(type);
  switch (family) {
    case 'integer':
    case 'boolean':
    case 'enum':
    case 'uuid':
      return { kind: family };
    case 'string':
      // A FixedString is padded with zero bytes, which its text leaves off.
      return { kind: name === 'String' ? 'string' : 'other' };
    case 'float':
      return { kind: 'float', single: name === 'Float32' };
    case 'decimal':
      return { kind: 'decimal', scale: numberAt(1) };
    case 'date':
      return { kind: 'date', wide: name === 'Date32' };
    case 'datetime':
      return { kind: 'datetime', wide: name === 'DateTime64', scale: numberAt(0) };
    case 'array': {
      const element = args?.[0]?.kind === 'type' ? domainOfType(args[0]) : null;
      return { kind: 'array', element: element && element.kind !== 'array' ? element : { kind: 'other' } };
    }
    default:
      return { kind: 'other' };
  }
}

export function isTime(domain: Domain): domain is TimeDomain {
  return domain.kind === 'date' || domain.kind === 'datetime' || domain.kind === 'epoch';
}

export function isNumeric({ kind }: Domain): boolean {
  return kind === 'integer' || kind === 'decimal' || kind === 'float';
}

export function valueKind(domain: Domain): Field['kind'] {
  if (isTime(domain)) return 'time';
  if (isNumeric(domain)) return 'number';
  return domain.kind === 'boolean' || domain.kind === 'array' ? domain.kind : 'string';
}

/** ClickHouse sums integers in 64 bits, and wraps round without an error. */
export function needsWideSum(type: string): boolean {
  const parsed = parseType(type);
  return parsed.ok && ['Int64', 'UInt64'].includes(unwrapType(parsed.value).name);
}

/** ClickHouse refuses to group by a value whose type differs from row to row, such as a path of a JSON column. */
export function isGroupable(type: string): boolean {
  const parsed = parseType(type);
  return !parsed.ok || !['Dynamic', 'Variant'].includes(parsed.value.name);
}

/** ClickHouse refuses a SimpleAggregateFunction in a table's key, wherever in the type it is. */
export function fitsSortingKey(type: string): boolean {
  const fits = ({ name, args }: DataType): boolean =>
    name !== 'SimpleAggregateFunction' && (args ?? []).every((arg) => arg.kind !== 'type' || fits(arg));
  const parsed = parseType(type);
  return !parsed.ok || fits(parsed.value);
}

/** For a distinct count. An `integer` fits a bitmap; two values of a `text` type never print alike. */
export type IdKind = 'integer' | 'text' | 'other';

export function idKindOf(type: string): IdKind {
  const parsed = parseType(type);
  if (!parsed.ok) return 'other';
  const { name } = unwrapType(parsed.value);
  const family = typeFamily(parsed.value);
  if (family === 'integer' && !['Int128', 'UInt128', 'Int256', 'UInt256'].includes(name)) return 'integer';
  return ['integer', 'string', 'enum', 'uuid'].includes(family) || ['IPv4', 'IPv6'].includes(name) ? 'text' : 'other';
}
