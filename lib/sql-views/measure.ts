import { extrapolate, stratify } from '@/lib/catalog/strata';
import { groupBy, sumBy, unique } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import type { LivePartition } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression } from '@/lib/sql/ast';
import { expressionSql, selectSql } from '@/lib/sql/fragment';
import { tableId } from '@/lib/sql/table-ref';
import { joinSql, literal, NO_SQL, sql, tableName, type Sql } from '@/lib/sql/template';
import { restrictedSelect } from './alignment/restrict';
import type { Origin } from './alignment/trace';
import { complaintOf } from './describe';
import type { ViewPlan } from './plan';
import type { CheckInput, CheckReport } from './schema';

const QUICK_SECONDS = 10;
const EXACT_SECONDS = 120;
/** Of a larger source, only the newest partitions are mapped. */
const MAPPED_ROWS = 200_000_000;
const MAX_PAIRS = 20_000;

export interface Pair {
  source: string;
  target: string;
  rows: number;
}

export interface Measures {
  /** Which source partition feeds which target. Null when they were not read. */
  pairs: Pair[] | null;
  /** Whether `pairs` covers the whole source. */
  complete: boolean;
  rows: CheckReport['rows'];
  /** Why the server could not compute the view from today's rows. */
  failure: string | null;
}

type Read = <Row>(statement: Sql, seconds: number) => Promise<Row[]>;

export async function measure(
  warehouse: Warehouse,
  plan: ViewPlan,
  mode: CheckInput['rows'],
  signal?: AbortSignal,
): Promise<Measures> {
  const unknown = (note: string): CheckReport['rows'] => ({ count: null, exact: false, note });
  const measures: Measures = { pairs: null, complete: false, rows: unknown('No rows were read.'), failure: null };
  if (mode === 'skip') return measures;
  const read: Read = (statement, timeoutSeconds) =>
    warehouse.rows(statement, { purpose: 'preview', settings: plan.spec.settings, timeoutSeconds, signal });
  const attempt = async (step: () => Promise<Partial<Measures>>): Promise<void> => {
    try {
      Object.assign(measures, await step());
    } catch (error) {
      if (!isCodedError(error, 'WAREHOUSE_ERROR')) throw error;
      if (isRefusal(error)) measures.failure = complaintOf(error);
      const advice = mode === 'exact' || isRefusal(error) ? '' : ` An exact count may take ${EXACT_SECONDS} seconds.`;
      measures.rows = unknown(`The count did not finish: ${complaintOf(error)}${advice}`);
    }
  };

  const origin = plan.alignment.aligned ? plan.alignment.origin : null;
  const partitions = origin ? partitionsOf(plan, origin) : [];
  const mapped = newest(partitions);
  if (origin) {
    await attempt(async () => {
      const pairs = await read<Pair>(selectPairs(origin, mapped), QUICK_SECONDS);
      return { pairs, complete: mapped.length === partitions.length && pairs.length < MAX_PAIRS };
    });
  }
  await attempt(async () => {
    const scale = sumBy(partitions, rowsIn) / sumBy(mapped, rowsIn);
    const sampled = mode === 'estimate' && origin && (await estimate(read, plan, origin, measures, scale));
    if (sampled) return { rows: sampled };
    const count = sql`SELECT toFloat64(count()) AS rows FROM (${selectSql(plan.query)})`;
    const [row] = await read<{ rows: number }>(count, mode === 'exact' ? EXACT_SECONDS : QUICK_SECONDS);
    return { rows: { count: row?.rows ?? 0, exact: true, note: null } };
  });
  return measures;
}

const rowsIn = ({ fingerprint }: LivePartition): number => fingerprint.rows;

/** Newest first, as far as ids tell. */
export function partitionsOf({ sources }: ViewPlan, { source }: Origin): LivePartition[] {
  const live = sources.live.get(tableId(source.table));
  const partitions = live?.kind === 'partitioned' ? [...live.partitions.values()] : [];
  return partitions.sort((a, b) => b.id.localeCompare(a.id, 'en', { numeric: true }));
}

function newest(partitions: readonly LivePartition[]): LivePartition[] {
  let rows = 0;
  return partitions.filter((partition, i) => (rows += rowsIn(partition)) <= MAPPED_ROWS || i === 0);
}

function keyAsText(key: readonly Expression[]): Sql {
  const items = joinSql(key.map(expressionSql));
  return key.length === 1 ? sql`ifNull(toString(${items}), 'NULL')` : sql`toString(tuple(${items}))`;
}

function selectPairs({ source, feeds }: Origin, partitions: readonly LivePartition[]): Sql {
  const branches = feeds.map(
    ({ key, where }) => sql`SELECT _partition_id AS _source, ${keyAsText(key)} AS _target, count() AS _rows
      FROM ${tableName(source.table)}
      WHERE _partition_id IN ${literal(['', ...partitions.map(({ id }) => id)])}${where ? sql` AND ${expressionSql(where)}` : NO_SQL}
      GROUP BY _partition_id, ${joinSql(key.filter(({ kind }) => kind !== 'number').map(expressionSql))}`,
  );
  return sql`SELECT _source AS source, _target AS target, toFloat64(sum(_rows)) AS rows
    FROM (${joinSql(branches, ' UNION ALL ')})
    GROUP BY source, target ORDER BY length(source) DESC, source DESC, target DESC LIMIT ${literal(MAX_PAIRS)}`;
}

/** Builds a few whole target partitions and scales up. Null when that would read everything anyway. */
async function estimate(
  read: Read,
  plan: ViewPlan,
  origin: Origin,
  { pairs, complete }: Measures,
  scale: number,
): Promise<CheckReport['rows'] | null> {
  if (!pairs || pairs.length === 0 || pairs.length >= MAX_PAIRS) return null;
  const targets = [...groupBy(pairs, ({ target }) => target)].map(([id, fed]) => ({
    id,
    rows: sumBy(fed, ({ rows }) => rows),
  }));
  const strata = stratify(targets);
  const sample = strata.flatMap((stratum) => stratum.sample.map(({ id }) => id));
  const feeding = unique(pairs.filter(({ target }) => sample.includes(target)).map(({ source }) => source));
  if (complete && feeding.length === unique(pairs.map(({ source }) => source)).length) return null;
  const counts = await read<{ _target: string; _rows: number }>(
    sql`SELECT ${keyAsText(plan.partitionBy.items)} AS _target, toFloat64(count()) AS _rows
        FROM (${restrictedSelect(plan.query, origin, literal(feeding))})
        WHERE _target IN ${literal(sample)} GROUP BY _target`,
    QUICK_SECONDS,
  );
  const count = extrapolate(strata, (id) => counts.find(({ _target }) => _target === id)?._rows ?? 0);
  const among = complete ? `${targets.length}` : `the newest ${targets.length}`;
  return {
    count: Math.round(count * scale),
    exact: false,
    note: `Estimated from ${sample.length} of ${among} partitions.`,
  };
}
