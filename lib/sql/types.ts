import type { DataType } from './ast';
import { parseType } from './parse';

export type TypeFamily =
  | 'integer'
  | 'float'
  | 'decimal'
  | 'boolean'
  | 'string'
  | 'enum'
  | 'uuid'
  | 'date'
  | 'datetime'
  | 'array'
  | 'map'
  | 'tuple'
  | 'aggregate'
  | 'other';

const WRAPPERS = ['Nullable', 'LowCardinality', 'SimpleAggregateFunction'];

// By the names that the server reports. SQL synonyms such as BIGINT never reach the catalog.
const FAMILIES: readonly (readonly [RegExp, TypeFamily])[] = [
  [/^U?Int\d+$/, 'integer'],
  [/^B?Float\d+$/, 'float'],
  [/^Decimal\d*$/, 'decimal'],
  [/^Bool$/, 'boolean'],
  [/^(Fixed)?String$/, 'string'],
  [/^Enum\d*$/, 'enum'],
  [/^UUID$/, 'uuid'],
  [/^Date(32)?$/, 'date'],
  [/^DateTime(32|64)?$/, 'datetime'],
  [/^(Array|Nested)$/, 'array'],
  [/^Map$/, 'map'],
  [/^Tuple$/, 'tuple'],
  [/^AggregateFunction$/, 'aggregate'],
];

function wrappedType(type: DataType): DataType | null {
  const inner = WRAPPERS.includes(type.name) ? type.args?.at(-1) : undefined;
  return inner?.kind === 'type' ? inner : null;
}

/** The type of the values themselves, without Nullable, LowCardinality or SimpleAggregateFunction. */
export function unwrapType(type: DataType): DataType {
  const inner = wrappedType(type);
  return inner ? unwrapType(inner) : type;
}

export function typeFamily(type: DataType): TypeFamily {
  const { name } = unwrapType(type);
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
}

export function isNullable(type: DataType): boolean {
  const inner = wrappedType(type);
  return type.name === 'Nullable' || (inner !== null && isNullable(inner));
}

/** The family of a type as the warehouse spells it. */
export function familyOf(type: string): TypeFamily {
  const parsed = parseType(type);
  return parsed.ok ? typeFamily(parsed.value) : 'other';
}
