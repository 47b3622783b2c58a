import { finish, frameOf, groupNames, groupsOf, nested, sourceTime, type Frame } from '@/lib/datasets/answer-sql';
import { CLOCK_WIDTHS, isClockGrain, UTC, wallBucket, wallTime, type Range } from '@/lib/datasets/calendar';
import { namer, namesIn, type Namer } from '@/lib/datasets/names';
import type { ResolvedQuery, ResolvedTime } from '@/lib/datasets/resolve-query';
import {
  filtersSql,
  fromSource,
  rangeSql,
  selectClauses,
  sourcePartitionSql,
  type DimensionReader,
  type Named,
} from '@/lib/datasets/source-sql';
import { chartBucket, type TimeValue } from '@/lib/datasets/time-sql';
import { encodingRows } from '@/lib/engines/clickhouse/encoding-tables';
import { encodingsOf, type Encoding } from '@/lib/refresh/encodings';
import { heldRowsFilter } from '@/lib/refresh/vouching';
import { identifier, joinSql, literal, sql, tableName, type Sql } from '@/lib/sql/template';
import { columnFor, groupColumns } from './layout';
import type { StoredTime } from './match-time';
import type { ReadPlan } from './plan-read';
import { encodingOf, heldParts, stateRows, textOf, type HeldPart } from './state-rows';
import { aggregateSql, combineSql, mergeSql, storedState, type State } from './states';

/** A column of states that every branch gives. */
interface Slot extends HeldPart {
  name: string;
  state: State;
  /** It holds the values of an encoded part that had no id when the rollup was built. They are in no bitmap. */
  unencoded: boolean;
}

/** The columns of the branches, after the frame's groups. */
interface Branching {
  frame: Frame;
  slots: Slot[];
  idBucket: string | null;
  name: Namer;
}

const SET: State = { kind: 'set', level: null };
const EMPTY_SET = sql`arrayReduce('uniqExactState', emptyArrayString())`;

export function readsSource({ stale, cover }: ReadPlan): boolean {
  return stale.length > 0 || (cover.split?.edges.length ?? 0) > 0;
}

/** The encoding tables that the routed statement joins. */
export function encodingsRead(query: ResolvedQuery, plan: ReadPlan): Encoding[] {
  const used = readsSource(plan) ? heldParts(plan.rollup.layout, query.parts).map(encodingOf) : [];
  return encodingsOf(plan.view).filter((_, index) => used.includes(index));
}

/** Stale partitions and ragged ends each get a branch of their own, because an OR of the two would prune nothing. */
export function routedSql(query: ResolvedQuery, plan: ReadPlan): Sql {
  const branching = branchingOf(query, plan);
  const time = sourceTime(query);
  const within = (range: Range | undefined): Sql[] => (time && range ? rangeSql(time, range) : []);
  const { inner = query.time?.range, edges = [] } = plan.cover.split ?? {};

  const branches = [rollupBranch(branching, plan)];
  if (plan.stale.length > 0) {
    const partitions = sql`${sourcePartitionSql(query.model.relation)} IN ${literal(plan.stale)}`;
    branches.push(sourceBranch(branching, plan, [partitions, ...within(inner)]));
  }
  if (edges.length > 0) {
    const ends = edges.map((edge) => sql`(${joinSql(within(edge), ' AND ')})`);
    branches.push(sourceBranch(branching, plan, [sql`(${joinSql(ends, ' OR ')})`]));
  }
  return finish(branching.frame, merged(branching, joinSql(branches, '\nUNION ALL\n')));
}

function branchingOf(query: ResolvedQuery, plan: ReadPlan): Branching {
  const { layout } = plan.rollup;
  const columns = [...layout.parts, ...(layout.idBucket ? [layout.idBucket] : [])].map(({ column }) => column);
  const taken = [...groupColumns(layout), ...columns];
  const frame = frameOf(query, taken);
  const framed = [...groupNames(frame), ...frame.parts.map(({ name }) => name)];
  const name = namer([...namesIn(query.model.relation), ...taken, ...framed]);
  const slots = heldParts(layout, query.parts).flatMap((held): Slot[] => {
    const { part, stored } = held;
    const slot = { ...held, name: name(`state_${part.hint}`), state: storedState(part, stored), unencoded: false };
    if (encodingOf(held) === null || !readsSource(plan)) return [slot];
    return [slot, { ...held, name: name(`unencoded_${part.hint}`), state: SET, unencoded: true }];
  });
  return { frame, slots, name, idBucket: slots.some(isBucketed) ? name('id_range') : null };
}

function isBucketed({ stored, unencoded }: Slot): boolean {
  return stored.distinct?.bucketed === true && !unencoded;
}

/** The value of each part. No id is in two buckets, so their counts add up. */
function merged({ frame, slots, idBucket, name }: Branching, branches: Sql): Sql {
  const asGroup = (name: string): Named => ({ name, value: identifier(name) });
  const groupBy = groupNames(frame).map(asGroup);
  const totals = (from: Sql, totalOf: (slot: Slot) => Sql): Sql => {
    const columns = frame.parts.map(({ name, part }) => ({
      name,
      value: joinSql(slots.filter((slot) => slot.part === part).map(totalOf), ' + '),
    }));
    return selectClauses({ columns: [...groupBy, ...columns], from: nested(from), groupBy });
  };
  if (idBucket === null) return totals(branches, (slot) => mergeSql(slot.state, identifier(slot.name)));

  const partials = slots.map((slot) => ({
    name: name(`range_${slot.part.hint}`),
    value: (isBucketed(slot) ? mergeSql : combineSql)(slot.state, identifier(slot.name)),
  }));
  const byBucket = [...groupBy, asGroup(idBucket)];
  const buckets = selectClauses({ columns: [...byBucket, ...partials], from: nested(branches), groupBy: byBucket });
  return totals(buckets, (slot) => {
    const partial = identifier(partials[slots.indexOf(slot)]?.name ?? '');
    return isBucketed(slot) ? sql`sum(${partial})` : mergeSql(slot.state, partial);
  });
}

/** `where` has to hold the time range. Ids above the marks are left out, so a refresh may append some meanwhile. */
function sourceBranch({ frame, slots, idBucket }: Branching, { rollup, view }: ReadPlan, where: readonly Sql[]): Sql {
  const { query } = frame;
  const encodings = encodingsOf(view).map((encoding) => nested(encodingRows(encoding, encoding.mark.highest)));
  const rows = stateRows(query.model.relation, rollup.layout, slots, encodings);
  const groupBy = groupsOf(frame, sourceTime(query), fromSource);
  if (idBucket !== null && rows.idBucket) groupBy.push({ name: idBucket, value: rows.idBucket });
  const states = slots.map((slot) => ({
    name: slot.name,
    value: slot.unencoded ? aggregateSql(SET, textOf(slot.part), rows.lacksId(slot)) : rows.stateOf(slot),
  }));
  const conditions = [...where, ...filtersSql(query.filters, fromSource)];
  return selectClauses({ columns: [...groupBy, ...states], from: rows.from, where: conditions, groupBy });
}

function rollupBranch({ frame, slots, idBucket }: Branching, plan: ReadPlan): Sql {
  const { cover, view, vouching, excluded } = plan;
  const { layout } = plan.rollup;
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
  const columns = [
    ...groupsOf(frame, held, read),
    ...(idBucket !== null && layout.idBucket ? [{ name: idBucket, value: identifier(layout.idBucket.column) }] : []),
    ...slots.map(({ name, stored, unencoded }) => ({ name, value: unencoded ? EMPTY_SET : identifier(stored.column) })),
  ];
  return selectClauses({ columns, from: tableName(view.table), where });
}

/** From a day up, a bucket is kept as a date in the rollup's zone. */
export function storedRange({ from, to }: Range, { grain, zone }: StoredTime): Range {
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
