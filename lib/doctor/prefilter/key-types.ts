import { asCall } from '@/lib/sql/as-call';
import type { DataType, Expression } from '@/lib/sql/ast';
import { parseType } from '@/lib/sql/parse';
import { printExpression, printType } from '@/lib/sql/print';
import { qualifierLength } from '@/lib/sql/resolver/relation';
import { typeFamily, unwrapType } from '@/lib/sql/types';
import { isExpression, someNode } from '@/lib/sql/walk';
import type { KnownTable } from './types';

type Table = Pick<KnownTable, 'columns'> & { qualifiers: string[][] };

const CONVERSION =
  /^to(U?Int\d+|Float\d+|String|UUID|Date(?:32)?|DateTime(?:64)?|IPv[46])(?:Or(?:Zero|Null|Default))?$/;

function columnType({ parts }: { parts: readonly string[] }, table: Table): string | null {
  const name = parts.slice(qualifierLength(table, parts)).join('.');
  return table.columns?.find((column) => column.name === name)?.type ?? null;
}

/** Of a column or a conversion, and null for all else. Only a column's says whether it is Nullable. */
export function typeOf(expression: Expression, table: Table): string | null {
  if (expression.kind === 'identifier') return columnType(expression, table);
  const { name = '', args: [, second] = [] } = asCall(expression) ?? {};
  if (/^_?CAST$/i.test(name)) return second?.kind === 'string' ? second.value : null;
  if (name === 'toFixedString' && second) return `FixedString(${printExpression(second)})`;
  return CONVERSION.exec(name)?.[1] ?? null;
}

function valuesOf(type: string | null): DataType | null {
  const parsed = type === null ? null : parseType(type);
  return parsed?.ok ? unwrapType(parsed.value) : null;
}

function kindOf(type: DataType): string {
  const family = typeFamily(type);
  if (['integer', 'float', 'decimal', 'boolean'].includes(family)) return 'number';
  return family === 'date' || family === 'datetime' ? 'time' : type.name;
}

export function isTime(type: string): boolean {
  const values = valuesOf(type);
  return values !== null && kindOf(values) === 'time';
}

/**
 * A join converts both keys to their common type, and IN converts the right one to the left one's. That keeps every
 * match among numbers, among dates and among times. It loses matches between FixedStrings of two widths, between IPv4
 * and UInt32, and between a date and a time, where the two can take midnight in different time zones. It fails on a
 * string that the left Enum lacks, or an array that does not fit the left one's type.
 */
export function comparesAlike(leftType: string | null, rightType: string | null): boolean {
  const [left, right] = [valuesOf(leftType), valuesOf(rightType)];
  if (!left || !right) {
    const known = left ?? right;
    return known === null || ['number', 'time', 'String', 'UUID'].includes(kindOf(known));
  }
  if (printType(left) === printType(right)) return true;
  if (left.name === 'String') return right.name === 'FixedString' || typeFamily(right) === 'enum';
  if (left.name === 'FixedString') return right.name === 'String';
  if (kindOf(left) === 'time') return typeFamily(left) === typeFamily(right);
  return kindOf(left) === 'number' && kindOf(right) === 'number';
}

export function mayBeNull(expression: Expression, table: Table): boolean {
  const type = expression.kind === 'identifier' ? columnType(expression, table) : null;
  return type === null || /Nullable|Variant|Dynamic/.test(type);
}

const PARSES = /^(to(U?Int|Float|Decimal|Date|UUID|IPv|FixedString)|parse|_?CAST$|accurateCast|IPv\dStringToNum)/i;
const DIVIDES = /^(intDiv|modulo|positiveModulo)$/;

/** Whether some value of the column can make it fail, as 'x' does `toUInt64`. */
export function mayThrow(expression: Expression, table: Table): boolean {
  return someNode(expression, (node) => {
    const { name = '', args: [first, second] = [] } = (isExpression(node) ? asCall(node) : null) ?? {};
    if (name === 'throwIf' || DIVIDES.test(name)) return second?.kind !== 'number';
    if (!first || !PARSES.test(name) || /Or(Zero|Null|Default)$/.test(name)) return false;
    const [from, to] = [first, node as Expression].map((each) => valuesOf(typeOf(each, table)));
    // CAST fails on NULL, and on a value that an Enum or a Decimal cannot hold.
    const fits = !!to && ['integer', 'float', 'date', 'datetime', 'string'].includes(typeFamily(to));
    if (/CAST/i.test(name) ? !fits || mayBeNull(first, table) : /Decimal/.test(name)) return true;
    return !from || !['number', 'time'].includes(kindOf(from));
  });
}
