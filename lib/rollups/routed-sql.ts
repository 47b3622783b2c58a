import { frameOf, groupsOf, mergedAnswerSql, sourceBranch, sourceTime, type Frame } from '@/lib/datasets/answer-sql';
import { CLOCK_WIDTHS, isClockGrain, UTC, wallBucket, wallTime, type Range } from '@/lib/datasets/calendar';
import type { ResolvedQuery, ResolvedTime } from '@/lib/datasets/resolve-query';
import {
  filtersSql,
  rangeSql,
  selectClauses,
  sourcePartitionSql,
  type DimensionReader,
} from '@/lib/datasets/source-sql';
import { chartBucket, type TimeValue } from '@/lib/datasets/time-sql';
import { heldRowsFilter } from '@/lib/refresh/vouching';
import { identifier, joinSql, literal, sql, tableName, type Sql } from '@/lib/sql/template';
import { columnFor, groupColumns } from './layout';
import type { StoredTime } from './match-time';
import type { ReadPlan } from './plan-read';

/** Stale partitions and ragged ends each get a branch of their own, because an OR of the two would prune nothing. */
export function routedSql(query: ResolvedQuery, plan: ReadPlan): Sql {
  const { layout } = plan.rollup;
  const frame = frameOf(query, [...groupColumns(layout), ...layout.parts.map(({ column }) => column)]);
  const time = sourceTime(query);
  const within = (range: Range | undefined): Sql[] => (time && range ? rangeSql(time, range) : []);
  const { inner = query.time?.range, edges = [] } = plan.cover.split ?? {};

  const branches = [rollupBranch(frame, plan)];
  if (plan.stale.length > 0) {
    const partitions = sql`${sourcePartitionSql(query.model.relation)} IN ${literal(plan.stale)}`;
    branches.push(sourceBranch(frame, [partitions, ...within(inner)]));
  }
  if (edges.length > 0) {
    const ends = edges.map((edge) => sql`(${joinSql(within(edge), ' AND ')})`);
    branches.push(sourceBranch(frame, [sql`(${joinSql(ends, ' OR ')})`]));
  }
  return mergedAnswerSql(frame, branches);
}

function rollupBranch(frame: Frame, { rollup: { layout }, cover, view, vouching, excluded }: ReadPlan): Sql {
  const { time } = frame.query;
  const read: DimensionReader = ({ key }) => identifier(columnFor(cover.dimensions, key));
  const where = [heldRowsFilter(vouching, excluded), ...filtersSql(cover.filters, read)];
  let held: TimeValue | null = null;
  if (time && layout.time && cover.split) {
    held = { value: identifier(layout.time.column), domain: layout.time.domain };
    where.push(
      ...rangeSql(held, storedRange(cover.split.inner, layout.time)),
      ...straddleCheck(held, layout.time, time),
    );
  } else if (time) {
    held = { value: read(time.dimension), domain: time.domain };
    where.push(...rangeSql(held, time.range));
  }
  const parts = frame.parts.map(({ name, part }) => ({ name, value: identifier(columnFor(layout.parts, part.key)) }));
  return selectClauses({ columns: [...groupsOf(frame, held, read), ...parts], from: tableName(view.table), where });
}

/** From a day up, a bucket is kept as a date in the rollup's zone. */
function storedRange({ from, to }: Range, { grain, zone }: StoredTime): Range {
  const stored = (instant: number | null): number | null =>
    instant === null || isClockGrain(grain) ? instant : wallBucket(wallTime(instant, zone), 'day');
  return { from: stored(from), to: stored(to) };
}

/**
 * Fails the query, so that the source answers, if a stored bucket lies across two of the chart's. That happens where a
 * zone once had another offset, or moves its clocks by half an hour.
 */
function straddleCheck(first: TimeValue, stored: StoredTime, { grain, zone }: ResolvedTime): Sql[] {
  if (grain === null || !isClockGrain(stored.grain) || (zone === UTC && stored.zone === UTC)) return [];
  const last = { ...first, value: sql`addSeconds(${first.value}, ${literal(CLOCK_WIDTHS[stored.grain] / 1000 - 1)})` };
  const straddles = sql`ifNull(${chartBucket(first, grain, zone)} != ${chartBucket(last, grain, zone)}, 0)`;
  const message = `One of the rollup's ${stored.grain}s lies across two ${grain}s in ${zone}`;
  return [sql`NOT throwIf(${straddles}, ${literal(message)})`];
}
