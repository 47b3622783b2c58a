import type { Sources } from '@/lib/catalog/ledger';
import { digest } from '@/lib/core/digest';
import { encodingRows, NO_ENCODING_ROWS, type EncodingTable } from '@/lib/engines/clickhouse/encoding-tables';
import type { Settings } from '@/lib/engines/warehouse';
import { cutAt, fillCuts } from '@/lib/sql/cut';
import { identifier, joinSql, literal, sql, type Sql } from '@/lib/sql/template';
import { buildSpecSchema, type BuildSpec } from './schema';

export { WHOLE } from '@/lib/catalog/ledger';
export { SOURCE_PARTITION } from '@/lib/engines/clickhouse/managed-tables';

export interface SpecInput extends Omit<Sources, 'plainViews'>, Partial<Pick<Sources, 'plainViews'>> {
  /** The rows of the source partitions in an array of ids, each with its id in the column `SOURCE_PARTITION`. */
  select: (partitionIds: Sql) => Sql;
  orderBy: readonly string[];
  settings?: Settings;
  /** A user's table, or the distinct values of those partitions. `select` reads each under its `encodingName`. */
  encodings?: readonly (EncodingTable | ((partitionIds: Sql) => Sql))[];
}

export function buildSpec({ select, plainViews = [], settings = {}, ...rest }: SpecInput): BuildSpec {
  const encodings = rest.encodings?.map((each) => (typeof each === 'function' ? { values: cutAt(each) } : each));
  return buildSpecSchema.parse({
    format: 1,
    layout: 'packed',
    select: cutAt(select),
    plainViews,
    settings,
    ...rest,
    encodings,
  });
}

export function digestSpec(spec: BuildSpec): string {
  // PostgreSQL does not keep the order of a JSON object's keys.
  const settings = Object.entries(spec.settings).sort(([a], [b]) => a.localeCompare(b));
  return digest({ ...buildSpecSchema.parse(spec), settings });
}

export function encodingName(index: number): Sql {
  return identifier(`_encoding_${index + 1}`);
}

/** Without ids and tables, a query that has the view's columns and is not meant to be run. */
export function selectOf(
  spec: BuildSpec,
  partitionIds: readonly string[] = [''],
  tables: readonly EncodingTable[] = [],
): Sql {
  const select = fillCuts(spec.select, literal(partitionIds));
  const named = spec.encodings.map((_, index) => {
    const table = tables[index];
    return sql`${encodingName(index)} AS (${table ? encodingRows(table) : NO_ENCODING_ROWS})`;
  });
  return named.length === 0 ? select : sql`WITH ${joinSql(named, ',\n')}\n${select}`;
}
