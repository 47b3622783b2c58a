import { boundary, type Range } from '@/lib/datasets/calendar';
import { conditionSql } from '@/lib/datasets/condition-sql';
import { badRequest } from '@/lib/datasets/problems';
import type { ResolvedQuery, ResolvedTime } from '@/lib/datasets/resolve-query';
import { filtersSql, rangeSql, selectClauses, type DimensionReader, type Named } from '@/lib/datasets/source-sql';
import { bucketStart, type TimeValue } from '@/lib/datasets/time-sql';
import { columnFor, type Layout } from '@/lib/rollups/layout';
import type { Cover } from '@/lib/rollups/match';
import type { StoredTime } from '@/lib/rollups/match-time';
import { storedRange } from '@/lib/rollups/routed-sql';
import { heldParts } from '@/lib/rollups/state-rows';
import { mergeSql, storedState } from '@/lib/rollups/states';
import type { Expression } from '@/lib/sql/ast';
import { treeOf } from '@/lib/sql/fragment';
import { printExpression } from '@/lib/sql/print';
import type { TableRef } from '@/lib/sql/table-ref';
import { identifier, joinSql, literal, NO_SQL, sql, tableName, trustedSql, type Sql } from '@/lib/sql/template';
import { mapColumns } from '@/lib/sql/walk';
import type { RollupSqlInput } from './schema';

export interface HeldRollup {
  layout: Layout;
  cover: Cover;
  table: TableRef;
}

const UNITS: Record<string, Sql> = { m: sql`MINUTE`, h: sql`HOUR` };

/** One SELECT over a rollup's table that names nothing which a refresh changes. */
export function standaloneSql(
  query: ResolvedQuery,
  { layout, cover, table }: HeldRollup,
  input: RollupSqlInput,
): { statement: Sql; notes: string[] } {
  const { time } = query;
  const notes = input.query.calculations?.length ? ["The chart's calculations are left out."] : [];
  const groupFields = [...(time?.grain ? [time.dimension] : []), ...query.dimensions].map(({ field }) => field.name);
  const outputs = outputsOf([...groupFields, ...query.measures.map(({ field }) => field.name)], input.columns);

  // An alias would take the place of a column of the same name.
  const stored = [...(layout.time ? [layout.time] : []), ...layout.dimensions, ...layout.parts];
  const hides = stored.some(({ column }) => outputs.some(({ name }) => name === column));
  const column = (name: string): Sql => (hides ? sql`${identifier(table.name)}.${identifier(name)}` : identifier(name));
  const read: DimensionReader = ({ key }) => column(columnFor(cover.dimensions, key));
  const merges = new Map(
    heldParts(layout, query.parts).map(({ part, stored: held }) => [
      part.key,
      treeOf(mergeSql(storedState(part, held), column(held.column))),
    ]),
  );
  const merged = (value: Expression): Expression =>
    mapColumns(value, (part) => merges.get(part.parts[0] ?? '') ?? part);

  const values = new Map<string, Sql>([
    ...query.dimensions.map((dimension) => [dimension.field.name, read(dimension)] as const),
    ...query.usedMeasures.map(({ field, value }) => [field.name, trustedSql(printExpression(merged(value)))] as const),
  ]);
  const where = filtersSql(cover.filters, read);
  if (time) {
    const bucketed = cover.split && layout.time;
    const held = bucketed
      ? { value: column(bucketed.column), domain: bucketed.domain }
      : { value: read(time.dimension), domain: time.domain };
    if (time.grain) values.set(time.dimension.field.name, bucketSql(held, time, layout));
    where.unshift(...timeConditions(held, bucketed, query, input, notes));
  } else if (input.range === 'grafana') {
    notes.push("The chart has neither a grain nor a time range, so the dashboard's range is not applied.");
  }

  const named = (field: string): Named => ({
    name: outputs.find((output) => output.field === field)?.name ?? field,
    value: values.get(field) ?? NO_SQL,
  });
  const mention = (field: string): Sql =>
    outputs.some((output) => output.field === field) ? identifier(named(field).name) : sql`(${named(field).value})`;
  const having = query.having.map(({ measure, condition }) =>
    conditionSql(mention(measure.field.name), measure.domain, condition),
  );
  const order = [
    ...query.order.map(({ field, descending }) => sql`${mention(field)}${descending ? sql` DESC` : NO_SQL}`),
    ...groupFields.filter((field) => !query.order.some((item) => item.field === field)).map(mention),
  ];
  const columns = outputs.map(({ field, name }) => ({ ...named(field), name }));
  const lines = [
    selectClauses({ columns, from: tableName(table), where, groupBy: groupFields.map(named) }),
    ...(having.length > 0 ? [sql`HAVING ${joinSql(having, ' AND ')}`] : []),
    ...(order.length > 0 ? [sql`ORDER BY ${joinSql(order)}`] : []),
    ...(query.limit === null ? [] : [sql`LIMIT ${literal(query.limit)}`]),
    ...(query.offset > 0 ? [sql`OFFSET ${literal(query.offset)}`] : []),
  ];
  return { statement: joinSql(lines, '\n'), notes };
}

/** The named columns that the query still has, then its other fields. No two share a name. */
function outputsOf(fields: readonly string[], columns: RollupSqlInput['columns']): RollupSqlInput['columns'] {
  const listed = columns.filter(({ field }) => fields.includes(field));
  const rest = fields.filter((field) => !listed.some((output) => output.field === field));
  const taken = new Set<string>();
  return [...listed, ...rest.map((field) => ({ field, name: field }))].map(({ field, name: wanted }) => {
    let name = wanted;
    while (taken.has(name)) name += '_';
    taken.add(name);
    return { field, name };
  });
}

function bucketSql(held: TimeValue, { grain, zone, dimension }: ResolvedTime, { time: stored }: Layout): Sql {
  const isStored = stored?.key === dimension.key && stored.grain === grain && stored.zone === zone;
  return grain === null || isStored ? held.value : bucketStart(held, grain, zone);
}

function timeConditions(
  held: TimeValue,
  bucketed: StoredTime | null,
  { time, zone }: ResolvedQuery,
  input: RollupSqlInput,
  notes: string[],
): Sql[] {
  const { value, domain } = held;
  if (input.range === 'grafana') {
    if (domain.kind === 'epoch')
      throw badRequest("Grafana's macros take no time kept as an integer. Use the chart's range.");
    if (bucketed)
      notes.push(`Each ${bucketed.grain} counts whole or not at all, also at the ends of the dashboard's range.`);
    return [sql`${domain.kind === 'date' ? sql`$__dateFilter` : sql`$__timeFilter`}(${value})`];
  }
  const widened = (): void =>
    void notes.push(`The rollup keeps whole ${bucketed?.grain ?? ''}s, so the time range is widened to them.`);
  const last = input.query.time?.last;
  if (last !== undefined) {
    const count = Number(last.slice(0, -1));
    // A chart's day is 24 hours, where the server's follows the clocks.
    const span = sql`INTERVAL ${literal(last.endsWith('d') ? count * 24 : count)} ${UNITS[last.slice(-1)] ?? sql`HOUR`}`;
    const [start, end] = [sql`now() - ${span}`, sql`now()`];
    if (!bucketed) return [sql`${value} > ${asHeld(start, held, zone)}`, sql`${value} <= ${asHeld(end, held, zone)}`];
    widened();
    const isOfDates = time?.domain.kind === 'date';
    const bucketOf = (instant: Sql): Sql =>
      bucketStart(
        { value: instant, domain: { kind: 'datetime', wide: false, scale: 0 } },
        bucketed.grain,
        isOfDates ? zone : bucketed.zone,
      );
    return [sql`${value} >= ${bucketOf(start)}`, sql`${value} <= ${bucketOf(end)}`];
  }
  const { from = null, to = null } = time?.range ?? {};
  if (!bucketed) return rangeSql(held, { from, to });
  const { grain } = bucketed;
  const whole: Range = {
    from: from === null ? null : boundary(from, 'before', grain, bucketed.zone),
    to: to === null ? null : boundary(to, 'after', grain, bucketed.zone),
  };
  if (whole.from !== from || whole.to !== to) widened();
  return rangeSql(held, storedRange(whole, bucketed));
}

/** An instant, as a value that the column compares with. */
function asHeld(instant: Sql, { domain }: TimeValue, zone: string): Sql {
  if (domain.kind === 'date') return sql`toDate(${instant}, ${literal(zone)})`;
  return domain.kind === 'epoch' ? sql`toInt64(${instant}) * ${literal(10 ** domain.scale)}` : instant;
}
