import { groupBy, unique } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { MAX_LIMIT, type Filter, type Query, type Row } from '@/lib/datasets/query-schema';
import { add, ratio, relativeChange, type Value } from './arithmetic';
import { earlierBucket, type PreviousPeriod } from './period';
import type { PlannedCalculation, QueryPlan } from './plan';

/** Answers a query that has no calculations. */
export type Ask = (query: Query) => Promise<Row[]>;

interface Context {
  plan: QueryPlan;
  rows: Row[];
  /** No limit, offset or filter on a measure left a row out. */
  isWhole: boolean;
  /** The names that identify a row: the bucket, if any, and the dimensions. */
  bucket: string | null;
  groups: string[];
  /** Every row of the query with these changes, whatever its limit, offset and filters on measures. */
  readAll: (changes: Partial<Query>) => Promise<Row[]>;
}

type Cell = (row: Row) => Value;

const MAX_NARROWING_LENGTH = 100_000;

export function rowKey(row: Row, names: readonly string[]): string {
  return JSON.stringify(names.map((name) => row[name]));
}

/** Adds the plan's calculations to the rows of its answer. What they need beyond those rows comes from `ask`. */
export async function calculate(
  plan: QueryPlan,
  { rows, truncated }: { rows: Row[]; truncated: boolean },
  ask: Ask,
): Promise<Row[]> {
  const { query, resolved, calculations } = plan;
  if (rows.length === 0 || calculations.length === 0) return rows;
  const bucket = query.time?.grain ? query.time.field : null;
  const context: Context = {
    plan,
    rows,
    isWhole: !truncated && !query.offset && rows.length !== query.limit && resolved.having.length === 0,
    bucket,
    groups: [...(bucket === null ? [] : [bucket]), ...query.dimensions],
    readAll: readerOf(plan, ask),
  };
  const cells: [string, Cell][] = [];
  for (const calculation of calculations) cells.push([calculation.column.name, await cellOf(calculation, context)]);
  return rows.map((row) => ({ ...row, ...Object.fromEntries(cells.map(([name, cell]) => [name, cell(row)])) }));
}

function cellOf(calculation: PlannedCalculation, context: Context): Promise<Cell> {
  if (calculation.previous) return comparison(calculation, calculation.previous, context);
  return calculation.op === 'runningTotal' ? runningTotal(calculation, context) : share(calculation, context);
}

/** Each query reads all calculated measures, so that calculations of one kind share it. */
function readerOf(plan: QueryPlan, ask: Ask): Context['readAll'] {
  const whole: Query = {
    ...plan.query,
    measures: unique(plan.calculations.map(({ measure }) => measure.field.name)),
    calculations: undefined,
    filters: rowFilters(plan),
    orderBy: [],
    limit: MAX_LIMIT + 1,
    offset: 0,
  };
  const read = new Map<string, Row[]>();
  return async (changes) => {
    const key = JSON.stringify(changes);
    const rows = read.get(key) ?? (await ask({ ...whole, ...changes }));
    if (rows.length > MAX_LIMIT) {
      throw new CodedError(
        'TOO_LARGE',
        `A calculation needs over ${MAX_LIMIT} rows. Narrow the time range, or use a coarser grain or fewer dimensions.`,
      );
    }
    read.set(key, rows);
    return rows;
  };
}

function rowFilters({ query, resolved }: QueryPlan): Filter[] {
  return query.filters.filter(({ field }) => !resolved.model.measures.has(field));
}

/** Keeps to the dimension values that are shown, so that the top ten of a million groups reads ten of them. */
function shownGroups({ plan, rows, isWhole }: Context): Filter[] {
  if (isWhole) return rowFilters(plan);
  const narrowing = plan.resolved.dimensions.flatMap(({ field: { name }, domain }): Filter[] => {
    const values = unique(rows.map((row) => row[name]));
    // U+FFFD stands for bytes that are not UTF-8, which no filter would find again.
    const nameable = values.filter(
      (value): value is string | number =>
        Number.isSafeInteger(value) || (typeof value === 'string' && !value.includes('\uFFFD')),
    );
    const isExact = ['string', 'integer', 'enum', 'uuid'].includes(domain.kind) && nameable.length === values.length;
    return isExact && nameable.join().length < MAX_NARROWING_LENGTH
      ? [{ field: name, op: 'in', values: nameable }]
      : [];
  });
  return [...rowFilters(plan), ...narrowing];
}

async function runningTotal({ measure }: PlannedCalculation, context: Context): Promise<Cell> {
  const totals = new Map<string, Value>();
  for (const series of await seriesOf(context)) {
    let total: Value = null;
    for (const row of series) {
      total = add(total, row[measure.field.name] ?? null, measure.domain);
      totals.set(rowKey(row, context.groups), total);
    }
  }
  return (row) => totals.get(rowKey(row, context.groups)) ?? null;
}

/** A total runs through time for each group of dimensions. Without a bucket, it runs down the query's order. */
async function seriesOf(context: Context): Promise<Row[][]> {
  const { plan, rows, bucket, isWhole, readAll } = context;
  const { orderBy, offset = 0, dimensions } = plan.query;
  if (bucket === null) {
    if (plan.resolved.having.length > 0) return [await readAll({ orderBy })];
    return [offset === 0 ? rows : await readAll({ orderBy, limit: Math.min(offset + rows.length, MAX_LIMIT + 1) })];
  }
  const all = isWhole ? rows : await readAll({ filters: shownGroups(context) });
  const inTime = all
    .filter((row) => row[bucket] !== null)
    .sort((a, b) => (String(a[bucket]) < String(b[bucket]) ? -1 : 1));
  return [...groupBy(inTime, (row) => rowKey(row, dimensions)).values()];
}

async function share({ op, measure, isAdditive }: PlannedCalculation, context: Context): Promise<Cell> {
  const { time } = context.plan.query;
  const { name } = measure.field;
  const within = op === 'shareOfBucket' && context.bucket !== null ? [context.bucket] : [];
  const parts =
    isAdditive && context.isWhole
      ? context.rows
      : await context.readAll({
          dimensions: [],
          time: time && within.length === 0 ? { ...time, grain: undefined } : time,
        });
  const totals = new Map<string, Value>();
  for (const row of parts) {
    const key = rowKey(row, within);
    totals.set(key, add(totals.get(key) ?? null, row[name] ?? null, measure.domain));
  }
  return (row) => ratio(row[name] ?? null, totals.get(rowKey(row, within)) ?? null);
}

async function comparison(
  { op, measure }: PlannedCalculation,
  { range, shift }: PreviousPeriod,
  context: Context,
): Promise<Cell> {
  const { bucket, groups } = context;
  const { time } = context.plan.query;
  const { name } = measure.field;
  const rows = await context.readAll({
    time: time && { ...time, last: undefined, ...range },
    filters: shownGroups(context),
  });
  const values = new Map(rows.map((row) => [rowKey(row, groups), row[name] ?? null]));
  const previousOf: Cell = (row) => {
    if (bucket === null) return values.get(rowKey(row, groups)) ?? null;
    const start = row[bucket];
    const earlier = typeof start === 'string' ? earlierBucket(start, shift) : null;
    return earlier === null ? null : (values.get(rowKey({ ...row, [bucket]: earlier }, groups)) ?? null);
  };
  return op === 'previous' ? previousOf : (row) => relativeChange(row[name] ?? null, previousOf(row), measure.domain);
}
