import type { Sources } from '@/lib/catalog/ledger';
import { digest } from '@/lib/core/digest';
import type { Settings } from '@/lib/engines/warehouse';
import { cutAt, fillCuts } from '@/lib/sql/cut';
import { literal, type Sql } from '@/lib/sql/template';
import { buildSpecSchema, type BuildSpec } from './schema';

export { WHOLE } from '@/lib/catalog/ledger';
export { SOURCE_PARTITION } from '@/lib/engines/clickhouse/managed-tables';

export interface SpecInput extends Omit<Sources, 'plainViews'>, Partial<Pick<Sources, 'plainViews'>> {
  /** The rows of the source partitions in an array of ids, each with its id in the column `SOURCE_PARTITION`. */
  select: (partitionIds: Sql) => Sql;
  orderBy: readonly string[];
  settings?: Settings;
}

export function buildSpec({ select, plainViews = [], settings = {}, ...rest }: SpecInput): BuildSpec {
  return buildSpecSchema.parse({ format: 1, layout: 'packed', select: cutAt(select), plainViews, settings, ...rest });
}

export function digestSpec(spec: BuildSpec): string {
  // PostgreSQL does not keep the order of a JSON object's keys.
  const settings = Object.entries(spec.settings).sort(([a], [b]) => a.localeCompare(b));
  return digest({ ...buildSpecSchema.parse(spec), settings });
}

/** Without ids, a query that has the view's columns and is not meant to be run. */
export function selectOf(spec: BuildSpec, partitionIds: readonly string[] = ['']): Sql {
  return fillCuts(spec.select, literal(partitionIds));
}
