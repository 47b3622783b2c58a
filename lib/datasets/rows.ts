import { CodedError } from '@/lib/core/errors';
import { failedOnData, isRefusal, serverCodeOf } from '@/lib/engines/clickhouse/errors';
import type { QueryOptions, QueryResult, Warehouse } from '@/lib/engines/warehouse';
import type { Sql } from '@/lib/sql/template';
import type { Domain } from './domain';
import { DEFAULT_LIMIT, type Column, type Row } from './query-schema';
import { settingsOf, type Relation } from './relation';
import type { ResolvedQuery } from './resolve-query';

export type ReadOptions = Pick<QueryOptions, 'purpose' | 'signal' | 'timeoutSeconds' | 'settings'>;

export interface Rows {
  rows: Row[];
  columns: Column[];
  truncated: boolean;
  readRows: number;
  readBytes: number;
}

type Scalar = Exclude<Row[string], unknown[]>;
type Text = string | null;

const MIB = 1024 ** 2;
const TIMEOUT_SECONDS = 60;

const LIMITS = {
  max_memory_usage: 4096 * MIB,
  max_result_bytes: 64 * MIB,
  max_query_size: 4 * MIB,
  // A decimal or a time in a filter takes up to five, in each of a hybrid answer's branches.
  max_ast_elements: 500_000,
};

/** By ClickHouse's error code. */
const EXCESSES = new Map([
  [159, 'ran longer than its time limit'],
  [241, 'needed more than its memory limit'],
  [396, 'gave a larger result than its limit'],
]);

/** ClickHouse's codes for a value that a function cannot take: unparsable text, a bad cast or argument, an overflow. */
const BAD_VALUES = new Set([
  6, 26, 27, 32, 36, 38, 41, 69, 70, 72, 153, 190, 321, 349, 376, 395, 407, 427, 467, 675, 676, 691,
]);

/** The warehouse is not at fault when a field's expression fails on the data, or when it lacks a time zone. */
export function blameQuery(error: unknown): never {
  if (!isRefusal(error) || !(BAD_VALUES.has(serverCodeOf(error) ?? 0) || failedOnData(error.message))) throw error;
  // What follows is the server's dump of the failed step.
  const cause = error.message.replace(/(: while executing|: In scope) [^]*/i, '');
  const remedy = /time zone/i.test(cause)
    ? 'Choose a zone that system.time_zones lists.'
    : 'Change the field in the dataset so that it takes every value, such as with an -OrNull function.';
  throw new CodedError('BAD_REQUEST', `ClickHouse cannot compute this query: ${cause.replace(/\.+$/, '')}. ${remedy}`, {
    cause: error,
  });
}

/** Runs a statement over a relation, with the settings that the relation needs and within the limits of a chart. */
export async function readRelation<T>(
  warehouse: Warehouse,
  relation: Relation,
  statement: Sql,
  options: ReadOptions,
): Promise<QueryResult<T>> {
  const limits = { requiredSettings: settingsOf(relation), timeoutSeconds: TIMEOUT_SECONDS };
  try {
    return await warehouse.query<T>(statement, { ...limits, ...options, settings: { ...LIMITS, ...options.settings } });
  } catch (error) {
    const excess = EXCESSES.get(serverCodeOf(error) ?? 0);
    if (excess === undefined) throw error;
    const message = `The query ${excess}. Narrow its time range, use fewer dimensions, or build a rollup for it.`;
    throw new CodedError('TOO_LARGE', message, { cause: error });
  }
}

/** Runs a statement from answer-sql.ts. */
export async function readRows(
  warehouse: Warehouse,
  query: ResolvedQuery,
  statement: Sql,
  options: ReadOptions,
): Promise<Rows> {
  const result = await readRelation<Record<string, Text | Text[]>>(warehouse, query.model.relation, statement, options);
  const { time } = query;
  const outputs = [
    ...(time?.grain ? [{ ...time.dimension, role: 'bucket' as const, grain: time.grain }] : []),
    ...[...query.dimensions, ...query.measures].map((entry) => ({ ...entry, role: entry.field.role, grain: null })),
  ];
  const aliases = result.columns.map(({ name }) => name);
  const rows = result.rows
    .slice(0, query.limit ?? DEFAULT_LIMIT)
    .map((row) =>
      Object.fromEntries(
        outputs.map(({ field, domain }, i) => [field.name, decode(row[aliases[i] ?? ''] ?? null, domain)]),
      ),
    );
  return {
    rows,
    columns: outputs.map(({ field, role, grain }) => ({ ...field, role, grain })),
    truncated: rows.length < result.rows.length,
    readRows: result.readRows,
    readBytes: result.readBytes,
  };
}

function decode(text: Text | Text[], domain: Domain): Row[string] {
  if (!Array.isArray(text)) return decodeScalar(text, domain);
  return text.map((item) => decodeScalar(item, domain.kind === 'array' ? domain.element : domain));
}

function decodeScalar(text: Text, { kind }: Domain): Scalar {
  if (text === null) return null;
  if (kind === 'boolean') return text === 'true' || text === '1';
  if (kind === 'float') return Number.isFinite(Number(text)) ? Number(text) : null;
  return kind === 'integer' || kind === 'decimal' ? exactNumber(text) : text;
}

/** A number if it is the same once written as JSON, and otherwise the digits. */
function exactNumber(text: string): number | string {
  const value = Number(text);
  if (/^-?\d+$/.test(text)) return BigInt(value) === BigInt(text) && String(value) === text ? value : text;
  const digits = (written: string): string => written.replace(/\D/g, '').replace(/^0+|0+$/g, '');
  return digits(value.toExponential().split('e')[0] ?? '') === digits(text) ? value : text;
}
