import { sumBy } from '@/lib/core/collections';
import { DAY, HOUR_SECONDS } from '@/lib/core/time';
import type { ChangeRate } from '@/lib/engines/clickhouse/logs/change-rates';
import type { PartitionedTable } from '@/lib/engines/fingerprint';
import { POLICY_DEFAULTS } from '@/lib/refresh/policy-schema';
import type { RefreshPolicy } from '@/lib/refresh/schema';
import { tableId } from '@/lib/sql/table-ref';

const BUSY_SECONDS = POLICY_DEFAULTS.maxWaitSeconds;

/** How often a rollup that follows changes can be refreshed, and how often an hourly one is. */
export const WINDOWS_SECONDS = [BUSY_SECONDS, HOUR_SECONDS];

const ON_CHANGE: RefreshPolicy = { mode: 'onChange' };
const HOURLY: RefreshPolicy = { mode: 'schedule', everySeconds: HOUR_SECONDS };

/** What the refreshes of one dataset's rollups depend on. */
export interface Churn {
  rates: readonly ChangeRate[];
  sourceRows: number;
  /** The source that is rebuilt partition by partition. A write to any other table rebuilds everything. */
  aligned: { table: string; rows: ReadonlyMap<string, number> } | null;
  msPerRow: number;
  msPerRefresh: number;
}

export interface Upkeep {
  msPerDay: number;
  /** Of the source's rows, the share that is waiting for a refresh at a typical moment, and so is read from the source. */
  staleShare: number;
}

function upkeepAt(windowSeconds: number, tables: readonly string[], churn: Churn): Upkeep {
  const { aligned, sourceRows, msPerRow, msPerRefresh } = churn;
  const rates = churn.rates.filter((rate) => rate.windowSeconds === windowSeconds && tables.includes(rate.table));
  const rowsOf = ({ table, any, partitions }: ChangeRate): number =>
    table === aligned?.table
      ? sumBy(partitions, ([id, share]) => share * (aligned.rows.get(id) ?? 0))
      : any * sourceRows;
  const rows = Math.min(sourceRows, sumBy(rates, rowsOf));
  const refreshes = Math.min(
    1,
    sumBy(rates, ({ any }) => any),
  );
  return {
    msPerDay: ((refreshes * msPerRefresh + rows * msPerRow) * DAY) / 1000 / windowSeconds,
    staleShare: rows / Math.max(1, sourceRows),
  };
}

/** Of a rollup over `tables`. A cron schedule counts as hourly. */
export function upkeepOf(policy: RefreshPolicy, tables: readonly string[], churn: Churn): Upkeep {
  const [busy, hourly] = [upkeepAt(BUSY_SECONDS, tables, churn), upkeepAt(HOUR_SECONDS, tables, churn)];
  if (policy.mode === 'manual') return { ...hourly, msPerDay: 0 };
  if (policy.mode !== 'schedule') return busy;
  const msPerDay = (hourly.msPerDay * HOUR_SECONDS) / (policy.everySeconds ?? HOUR_SECONDS);
  return { ...hourly, msPerDay: Math.min(msPerDay, busy.msPerDay) };
}

/** Answers are exact under either policy, so the choice is only between time spent refreshing and time spent reading. */
export function cheaperPolicy(queryMsPerDay: number, tables: readonly string[], churn: Churn): RefreshPolicy {
  const costOf = (policy: RefreshPolicy): number => {
    const { msPerDay, staleShare } = upkeepOf(policy, tables, churn);
    return msPerDay + staleShare * queryMsPerDay;
  };
  return costOf(HOURLY) < costOf(ON_CHANGE) ? HOURLY : ON_CHANGE;
}

/** Without part_log, only the time of each partition's last write is known. */
export function guessRates({ table, partitions, readAt }: PartitionedTable): ChangeRate[] {
  const recent = [...partitions.values()].filter(({ modifiedAt }) => modifiedAt > readAt - DAY);
  return WINDOWS_SECONDS.map((windowSeconds) => {
    const any = recent.length === 0 ? 0 : windowSeconds / HOUR_SECONDS;
    return { table: tableId(table), windowSeconds, any, partitions: new Map(recent.map(({ id }) => [id, any])) };
  });
}
