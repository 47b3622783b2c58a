import type { Vouching, VouchedPartition } from '@/lib/catalog/vouch';
import { sumBy } from '@/lib/core/collections';
import { inWords } from '@/lib/core/words';
import type { Range } from '@/lib/datasets/calendar';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import type { LiveFingerprints, PartitionedTable } from '@/lib/engines/fingerprint';
import type { ManagedView } from '@/lib/refresh/managed-views';
import { tableId } from '@/lib/sql/table-ref';
import type { Holding } from './holdings';
import type { Cover } from './match';
import type { Reason } from './schema';
import type { StoredRollup } from './stored';

/** A rollup that matches a query, with what is known of it now. */
export interface Contender {
  rollup: StoredRollup;
  cover: Cover;
  view: ManagedView;
  holding: Holding;
}

/** Which rows come from where. The rollup, the stale partitions and the cover's edges never overlap. */
export interface ReadPlan extends Omit<Contender, 'holding'> {
  vouching: Vouching;
  /** The source partitions whose rows in the rollup must not be read. */
  excluded: string[];
  /** Those of them that the source has to answer for. */
  stale: string[];
  rowsToRead: number;
  stalenessSeconds: number;
  /** Why part of the answer comes from the source. */
  reasons: Reason[];
}

export type Readability = { readable: true; plan: ReadPlan } | { readable: false; reason: Reason };

export function planRead(contender: Contender, query: ResolvedQuery, live: LiveFingerprints): Readability {
  const { rollup, cover, view, holding } = contender;
  const { vouching, fresh, others } = holding;
  const refuse = (code: Reason['code'], message: string): Readability => ({
    readable: false,
    reason: { code, field: null, message },
  });
  const source = view.spec.alignedSource && live.tables.get(tableId(view.spec.alignedSource));
  const sameTable = source?.kind === 'partitioned' && source.uuid === rollup.layout.alignment?.uuid ? source : null;
  const { body } = query.model.relation.source;
  if (vouching.unreadable !== null) return refuse('freshness-unknown', vouching.unreadable);
  if (source && !sameTable && body.kind === 'table' && body.final) {
    return refuse('source-differs', 'The source table was replaced, and its keys may differ. Save the rollup again.');
  }

  const ageOf = ({ builtAt }: VouchedPartition): number =>
    builtAt === null ? Infinity : Math.max(live.readAt - builtAt, 1) / 1000;
  const isHeld = (partition: VouchedPartition): boolean => ageOf(partition) <= query.model.maxStalenessSeconds;
  const mayHoldRange = rangeTest(query, cover, sameTable, rollup.layout.alignment?.timeColumn ?? null);
  const tolerated = others.filter(isHeld);
  const excluded = others.filter((partition) => !isHeld(partition));
  const stale = excluded.filter(({ id, state }) => state !== 'dropped' && mayHoldRange(id));
  const expired = stale.filter(({ state }) => state === 'expired');

  const holdsRange = (): boolean => [fresh, tolerated].some((held) => held.some(({ id }) => mayHoldRange(id)));
  if (fresh.length + tolerated.length === 0 || (stale.length > 0 && !holdsRange())) {
    const unknown = excluded.find(({ state }) => state === 'unknown');
    if (view.refreshedAt === null)
      return refuse('not-built', 'The rollup is not built yet. It answers once its build has run.');
    if (expired.length > 0 && expired.length === stale.length)
      return refuse(
        'beyond-retention',
        `The chart reads only rows older than the ${view.retentionDays} days that the rollup keeps. Raise its retention.`,
      );
    if (unknown)
      return refuse(
        'freshness-unknown',
        `The rollup cannot be shown to be fresh: ${unknown.reason ?? 'no reason was given'}${overAge(ageOf(unknown), query.model.maxStalenessSeconds)}`,
      );
    if (excluded.length === 0) return refuse('not-built', 'The source has no rows, so the rollup holds nothing.');
    return refuse(
      'stale',
      'The source has changed in every partition that the chart reads. The rollup answers again once it is refreshed.',
    );
  }
  const plan: ReadPlan = {
    rollup,
    cover,
    view,
    vouching,
    excluded: excluded.map(({ id }) => id),
    stale: stale.map(({ id }) => id),
    rowsToRead:
      holding.freshRows + sumBy(tolerated, ({ heldRows }) => heldRows) + sumBy(stale, ({ rowsNow }) => rowsNow ?? 0),
    stalenessSeconds: Math.ceil(tolerated.reduce((oldest, partition) => Math.max(oldest, ageOf(partition)), 0)),
    reasons: [
      ...hybridReasons(query, cover, stale.length - expired.length, vouching.partitions.length),
      ...retentionReasons(expired.length, view),
    ],
  };
  return { readable: true, plan };
}

function overAge(ageSeconds: number, allowedSeconds: number): string {
  if (allowedSeconds === 0 || ageSeconds === Infinity) return '';
  return `. It was built ${inWords(Math.ceil(ageSeconds))} ago, and the dataset allows ${inWords(allowedSeconds)}.`;
}

/** False only for a partition that surely has no row among the whole buckets of the query's range. */
function rangeTest(
  { time, model }: ResolvedQuery,
  cover: Cover,
  table: PartitionedTable | null,
  timeColumn: string | null,
): (id: string) => boolean {
  const expression = time?.dimension.expression;
  const [alias, ...column] = expression?.kind === 'identifier' ? expression.parts : [];
  if (!time || !table || alias !== model.relation.source.alias || column.join('.') !== timeColumn) return () => true;
  const { from, to }: Range = cover.split?.inner ?? time.range;
  return (id) => {
    const { minTime = null, maxTime = null } = table.partitions.get(id) ?? {};
    return minTime === null || maxTime === null || (maxTime >= (from ?? -Infinity) && minTime < (to ?? Infinity));
  };
}

function hybridReasons({ time }: ResolvedQuery, { split }: Cover, stale: number, partitions: number): Reason[] {
  const reasons: Reason[] = [];
  if (stale > 0) {
    const message = `The source answered for ${stale} of ${partitions} partitions, where the rollup is not up to date.`;
    reasons.push({ code: 'stale', field: null, message });
  }
  if (time && split && split.edges.length > 0) {
    const message = "The source answered for the ends of the time range that cut through one of the rollup's buckets.";
    reasons.push({ code: 'ragged-range', field: time.dimension.field.name, message });
  }
  return reasons;
}

function retentionReasons(expired: number, { retentionDays }: ManagedView): Reason[] {
  const message = `The source answered for the partitions older than the ${retentionDays} days that the rollup keeps.`;
  return expired === 0 ? [] : [{ code: 'beyond-retention', field: null, message }];
}

/** The highest priority first, then the fewest rows to read. */
export function byRank(a: ReadPlan, b: ReadPlan): number {
  return b.rollup.definition.priority - a.rollup.definition.priority || a.rowsToRead - b.rowsToRead;
}
