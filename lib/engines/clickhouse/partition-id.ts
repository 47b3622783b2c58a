import { CodedError } from '@/lib/core/errors';
import { asCall } from '@/lib/sql/as-call';
import type { Expression } from '@/lib/sql/ast';
import { parseType } from '@/lib/sql/parse';
import { joinSql, literal, sql, type Sql } from '@/lib/sql/template';
import { isNullable, unwrapType } from '@/lib/sql/types';
import { mapExpression } from '@/lib/sql/walk';

/** One item of a partition key, with the type that the server gives it. */
export interface KeyItem {
  value: Sql;
  type: string;
}

/** In a partition key, `%` keeps the narrower result type of old versions, and so gives other partition ids. */
export function asEvaluatedInKey(item: Expression): Expression {
  return mapExpression(item, (node) => {
    const call = asCall(node);
    return call && ['modulo', 'mod'].includes(call.name.toLowerCase()) ? { ...call, name: 'moduloLegacy' } : node;
  });
}

/**
 * The id of the partition that a row with this key goes to. The function `partitionId` differs from MergeTree in two
 * cases: it writes a Nullable or LowCardinality Date as a date rather than a day number, and gives up on a NULL.
 */
export function partitionIdOf(key: readonly KeyItem[]): Sql {
  if (key.length === 0) return literal('all');
  const items = key.map(({ value, type }) => {
    const parsed = parseType(type);
    if (!parsed.ok) throw new CodedError('BAD_REQUEST', `A partition key cannot have the type ${type}.`);
    const { name } = unwrapType(parsed.value);
    const nullable = isNullable(parsed.value);
    const present = nullable ? sql`assumeNotNull(${value})` : value;
    const isWrappedDate = name === 'Date' && parsed.value.name !== name;
    return { value, name, nullable, present: isWrappedDate ? sql`toUInt16(${present})` : present };
  });
  const plain = sql`partitionId(${joinSql(items.map(({ present }) => present))})`;
  const nulls = items.filter(({ nullable }) => nullable).map(({ value }) => sql`isNull(${value})`);
  if (nulls.length === 0) return plain;
  const bytes = items.map(({ value, name, nullable, present }) => {
    if (items.length === 1) return sql`char(0)`;
    return nullable ? sql`if(isNull(${value}), char(0), ${hashedBytes(present, name)})` : hashedBytes(present, name);
  });
  return sql`if(${joinSql(nulls, ' OR ')}, lower(hex(sipHash128(concat(${joinSql(bytes)}, '')))), ${plain})`;
}

const UNSIGNED = ['UInt8', 'UInt16', 'UInt32', 'UInt64', 'Bool', 'Date', 'DateTime'];
const SIGNED = ['Int8', 'Int16', 'Int32', 'Int64', 'Date32', 'Enum8', 'Enum16'];

/** What MergeTree feeds to the hash for one value: a tag for its kind, then its bytes. Ids on disk depend on it, so it is stable. */
function hashedBytes(value: Sql, type: string): Sql {
  const raw = (fixed: Sql): Sql => sql`reinterpretAsFixedString(${fixed})`;
  if (UNSIGNED.includes(type)) return sql`concat(char(1), ${raw(sql`toUInt64(${value})`)})`;
  if (SIGNED.includes(type)) return sql`concat(char(2), ${raw(sql`toInt64(${value})`)})`;
  if (type === 'String' || type === 'FixedString')
    return sql`concat(char(16), ${raw(sql`length(${value})`)}, ${value})`;
  if (type === 'DateTime64') return sql`concat(char(20), ${raw(value)})`;
  if (type === 'UUID') return sql`concat(char(4), ${raw(value)})`;
  const message = `A partition key that can hold NULL cannot also have an item of type ${type}. Replace the NULLs with ifNull(), or convert that item with toString().`;
  throw new CodedError('BAD_REQUEST', message);
}
