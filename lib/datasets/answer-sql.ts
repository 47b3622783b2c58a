import type { Expression } from '@/lib/sql/ast';
import { identifier as column } from '@/lib/sql/build';
import { expressionSql } from '@/lib/sql/fragment';
import { identifier, joinSql, literal, NO_SQL, sql, type Sql } from '@/lib/sql/template';
import { mapColumns } from '@/lib/sql/walk';
import { conditionSql } from './condition-sql';
import { isTime, type Domain } from './domain';
import type { Part } from './measures';
import type { ModelDimension } from './model';
import { namer, namesIn } from './names';
import { DEFAULT_LIMIT } from './query-schema';
import type { ResolvedQuery } from './resolve-query';
import {
  filtersSql,
  fromSource,
  groupedSource,
  rangeSql,
  selectClauses,
  type DimensionReader,
  type Named,
} from './source-sql';
import { chartBucket, inZone, type TimeValue } from './time-sql';

/** The columns that every branch of one statement gives: the groups, then the parts. */
export interface Frame {
  query: ResolvedQuery;
  bucket: string | null;
  dimensions: { name: string; dimension: ModelDimension }[];
  parts: { name: string; part: Part }[];
}

/** `taken` are the names that branches read, beyond the source's own. */
export function frameOf(query: ResolvedQuery, taken: readonly string[] = []): Frame {
  const name = namer([...namesIn(query.model.relation), ...taken]);
  return {
    query,
    bucket: query.time?.grain ? name('bucket') : null,
    dimensions: query.dimensions.map((dimension) => ({ name: name(`group_${dimension.field.name}`), dimension })),
    parts: query.parts.map((part) => ({ name: name(`part_${part.hint}`), part })),
  };
}

export function groupsOf({ query, bucket, dimensions }: Frame, time: TimeValue | null, read: DimensionReader): Named[] {
  const groups = dimensions.map(({ name, dimension }) => ({ name, value: read(dimension) }));
  if (bucket === null || !time || !query.time?.grain) return groups;
  return [{ name: bucket, value: chartBucket(time, query.time.grain, query.time.zone) }, ...groups];
}

export function sourceTime({ time }: ResolvedQuery): TimeValue | null {
  return time && { value: fromSource(time.dimension), domain: time.domain };
}

export function sourceAnswerSql(query: ResolvedQuery, where: readonly Sql[] = []): Sql {
  const frame = frameOf(query);
  const time = sourceTime(query);
  const range = time && query.time ? rangeSql(time, query.time.range) : [];
  const conditions = [...where, ...range, ...filtersSql(query.filters, fromSource)];
  const groups = groupsOf(frame, time, fromSource);
  return finish(frame, groupedSource(query.model.relation, groups, frame.parts, conditions));
}

export function groupNames({ bucket, dimensions }: Frame): string[] {
  return [...(bucket === null ? [] : [bucket]), ...dimensions.map(({ name }) => name)];
}

export function nested(select: Sql): Sql {
  return sql`(\n${select}\n)`;
}

/** A measure's value, with each part read from the column that `nameOf` gives for its key. */
export function measureSql(value: Expression, nameOf: (key: string) => string | undefined): Sql {
  return expressionSql(mapColumns(value, ({ parts: [key = ''] }) => column(nameOf(key) ?? key)));
}

/** `grouped` has the frame's columns. Computes measures from their parts, then filters, sorts and cuts the groups. */
export function finish(frame: Frame, grouped: Sql): Sql {
  const { query, bucket } = frame;
  const partNames = new Map(frame.parts.map((entry) => [entry.part.key, entry.name]));
  const valueOf = (value: Expression): Sql => measureSql(value, (key) => partNames.get(key));
  const groups = [
    ...(bucket !== null && query.time ? [{ ...query.time.dimension, domain: BUCKET, value: identifier(bucket) }] : []),
    ...frame.dimensions.map(({ name, dimension }) => ({ ...dimension, value: identifier(name) })),
  ];
  const measures = query.usedMeasures.map((measure) => ({ ...measure, value: valueOf(measure.value) }));

  const name = namer([...groupNames(frame), ...partNames.values()]);
  const columns = [...groups, ...measures.slice(0, query.measures.length)].map(({ field, domain, value }) => ({
    name: name(field.name),
    value: textSql(value, domain, query.zone),
  }));
  const where = query.having.map(({ measure, condition }) =>
    conditionSql(valueOf(measure.value), measure.domain, condition),
  );

  const sortable = new Map([...groups, ...measures].map(({ field, value }) => [field.name, value]));
  // The groups settle every tie, so that each route cuts at the same row.
  const ties = groups.filter(({ field }) => !query.order.some((item) => item.field === field.name));
  const order = [
    ...query.order.map(
      ({ field, descending }) => sql`${sortable.get(field) ?? NO_SQL}${descending ? sql` DESC` : NO_SQL}`,
    ),
    ...ties.map(({ value }) => value),
  ];
  const offset = query.offset > 0 ? sql` OFFSET ${literal(query.offset)}` : NO_SQL;
  const lines = [
    selectClauses({ columns, from: nested(grouped), where }),
    // ClickHouse puts NULLs last in both directions.
    ...(order.length > 0 ? [sql`ORDER BY ${joinSql(order)}`] : []),
    sql`LIMIT ${literal(query.limit ?? DEFAULT_LIMIT + 1)}${offset}`,
  ];
  return joinSql(lines, '\n');
}

/** A bucket is already a wall time, and is shown as it is. */
const BUCKET: Domain = { kind: 'other' };

/** Every value travels as text, which neither a server's JSON settings nor a JavaScript float can round. */
function textSql(value: Sql, domain: Domain, zone: string): Sql {
  if (domain.kind === 'string') return value;
  if (domain.kind === 'array')
    return sql`arrayMap(element -> ${textSql(sql`element`, domain.element, zone)}, ${value})`;
  return sql`toString(${isTime(domain) ? inZone({ value, domain }, zone) : value})`;
}
