import { DAY } from '@/lib/core/time';
import { CLOCK_WIDTHS } from '@/lib/datasets/calendar';
import { namer } from '@/lib/datasets/names';
import { badRequest } from '@/lib/datasets/problems';
import type { Grain } from '@/lib/datasets/query-schema';
import { relationSql, selectClauses, type Named } from '@/lib/datasets/source-sql';
import type { Column } from '@/lib/engines/clickhouse/managed-tables';
import { onCluster, type Placement } from '@/lib/engines/clickhouse/placement';
import { expressionSql } from '@/lib/sql/fragment';
import { parseExpression, parseType } from '@/lib/sql/parse';
import { printType } from '@/lib/sql/print';
import type { TableRef } from '@/lib/sql/table-ref';
import { display, identifier, joinSql, literal, sql, tableName, trustedSql, type Sql } from '@/lib/sql/template';
import { typeFamily } from '@/lib/sql/types';
import { mapColumns } from '@/lib/sql/walk';
import { buildFilters, groupColumns, groupKeys, type Draft } from '../layout';
import { heldParts } from '../state-rows';
import { mergeSql, standaloneState, stateSql, type State } from '../states';

/** The table that a native view of either kind fills. */
export interface Target {
  draft: Draft;
  table: TableRef;
  view: TableRef;
  /** As the server types them. */
  columns: Column[];
  retentionDays: number | null;
  placement: Placement;
}

export interface Step {
  purpose: string;
  statements: Sql[];
}

const SIMPLE_MERGES: Partial<Record<State['kind'], string>> = { count: 'sum', sum: 'sum', min: 'min', max: 'max' };

const LONGEST_BUCKET_MS: Record<Grain, number> = {
  ...CLOCK_WIDTHS,
  day: DAY,
  week: 7 * DAY,
  month: 31 * DAY,
  quarter: 92 * DAY,
  year: 366 * DAY,
};

function statesOf({ layout, query }: Draft): (Named & { key: string; state: State })[] {
  return heldParts(layout, query.parts).map(({ part, stored }) => {
    const state = standaloneState(part, stored);
    return { name: stored.column, value: stateSql(state, part), key: part.key, state };
  });
}

/** Unlike a rollup's rows, these do not keep their source partition. */
export function groupedSelect(draft: Draft, where: readonly Sql[] = [], constants: readonly Named[] = []): Sql {
  const keys = groupKeys(draft);
  return selectClauses({
    columns: [...keys, ...statesOf(draft), ...constants],
    from: relationSql(draft.query.model.relation),
    where: [...where, ...buildFilters(draft, 'whole')],
    groupBy: keys,
  });
}

/** `engine` has the clauses up to SETTINGS. A plain value is declared with how it adds up, or a merge would keep just one. */
export function createTable(
  { draft, table, columns, placement }: Target,
  engine: Sql,
  extra: readonly Sql[] = [],
): Sql {
  const merges = new Map(statesOf(draft).map(({ name, state }) => [name, SIMPLE_MERGES[state.kind]]));
  const typed = columns.map(({ name, type }) => {
    const parsed = parseType(type);
    if (!parsed.ok) throw badRequest(`The column ${name} is of type ${type}, which cannot be exported. Leave it out.`);
    return { name, type: parsed.value };
  });
  const declarations = typed.map(({ name, type }) => {
    const [merge, printed] = [merges.get(name), trustedSql(printType(type))];
    return sql`${identifier(name)} ${merge ? sql`SimpleAggregateFunction(${trustedSql(merge)}, ${printed})` : printed}`;
  });
  const isSuspicious = typed.some(({ type }) => type.name === 'LowCardinality' && typeFamily(type) !== 'string');
  const settings = [
    sql`allow_nullable_key = 1`,
    ...(isSuspicious ? [sql`allow_suspicious_low_cardinality_types = 1`] : []),
  ];
  return sql`CREATE TABLE ${tableName(table)}${onCluster(placement)} (
  ${joinSql([...declarations, ...extra], ',\n  ')}
)
${engine}
SETTINGS ${joinSql(settings)}`;
}

export function orderBy({ layout }: Draft, extra: readonly string[] = []): Sql {
  return sql`ORDER BY (${joinSql([...groupColumns(layout), ...extra].map(identifier))})`;
}

/** When a bucket's last instant passes out of retention; null if none does. A NULL time never expires. */
export function expirySql({ draft: { layout }, retentionDays }: Target): Sql | null {
  if (!layout.time || retentionDays === null) return null;
  const { column, grain, zone } = layout.time;
  const start = sql`toInt64(toDateTime64(${identifier(column)}, 0, ${literal(zone)}))`;
  const seconds = literal((LONGEST_BUCKET_MS[grain] + retentionDays * DAY) / 1000);
  const never = literal(2 ** 32 - 1);
  return sql`toDateTime(least(greatest(ifNull(${start} + ${seconds}, ${never}), 1), ${never}))`;
}

/** It aggregates again, because a group's rows are spread over parts until they merge. */
export function exampleSelect({ draft, table, columns }: Target): Sql {
  const { query, layout } = draft;
  const taken = columns.map(({ name }) => name);
  const rename = namer(taken);
  const shown = (name: string): string => (taken.includes(name) ? rename(name) : name);
  const fields = [...(query.time ? [query.time.dimension] : []), ...query.dimensions].map(({ field }) => field.name);
  const groups = groupColumns(layout).map((column, i) => ({
    name: shown(fields[i] ?? column),
    value: identifier(column),
  }));
  const merged = new Map(statesOf(draft).map(({ key, name, state }) => [key, mergeSql(state, identifier(name))]));
  const measures = query.measures.map(({ field, value }) => ({
    name: shown(field.name),
    value: expressionSql(
      mapColumns(value, (part) => {
        const parsed = parseExpression(display(merged.get(part.parts[0] ?? '') ?? sql`NULL`));
        return parsed.ok ? parsed.value : part;
      }),
    ),
  }));
  const select = selectClauses({ columns: [...groups, ...measures], from: tableName(table), groupBy: groups });
  return groups.length === 0 ? select : sql`${select}\nORDER BY ${joinSql(groups.map(({ name }) => identifier(name)))}`;
}
