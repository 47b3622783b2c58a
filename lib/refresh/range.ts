import type { VouchedPartition } from '@/lib/catalog/vouch';
import { groupBy } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import { tableId } from '@/lib/sql/table-ref';
import type { ManagedView } from './managed-views';
import type { Sighting } from './run-scope';

const PARTITIONS_PER_STEP = 32;
const ROWS_PER_STEP = 50_000_000;

interface Range {
  from?: string;
  to?: string;
  partitions?: readonly string[];
}

const refuse = (message: string): CodedError => new CodedError('BAD_REQUEST', message);

/** The source partitions that are named, or that have rows between two days. Never none. */
export function choosePartitions(view: ManagedView, { live, vouching }: Sighting, range: Range): VouchedPartition[] {
  const { from, to, partitions } = range;
  const kept = vouching.partitions.filter(({ state }) => state !== 'expired');
  if ((partitions === undefined) === (from === undefined && to === undefined)) {
    throw refuse('Give either days, in "from" and "to", or source partition ids in "partitions".');
  }
  if (vouching.unreadable !== null) throw new CodedError('CONFLICT', `${vouching.unreadable}.`);
  if (partitions) {
    const [wanted, known] = [new Set(partitions), new Set(kept.map(({ id }) => id))];
    const unknown = partitions.find((id) => !known.has(id));
    if (unknown === undefined && wanted.size > 0) return kept.filter(({ id }) => wanted.has(id));
    throw refuse(`${view.id} keeps no source partition "${unknown ?? ''}". Its Partitions tab lists their ids.`);
  }

  if (from !== undefined && to !== undefined && from > to) throw refuse(`"from" (${from}) is after "to" (${to}).`);
  const { alignedSource } = view.spec;
  const source = alignedSource && live.tables.get(tableId(alignedSource));
  if (source?.kind !== 'partitioned') {
    throw refuse(`${view.id} is not aligned with a source, so it can only be rebuilt whole. Force a refresh instead.`);
  }
  const dated = [...source.partitions.values()].filter(({ minTime }) => minTime !== null);
  if (dated.length === 0 && source.partitions.size > 0) {
    throw refuse(`The partitions of ${tableId(source.table)} have no dates. Give their ids in "partitions" instead.`);
  }
  const [start, end] = [from ? Date.parse(from) : -Infinity, to ? Date.parse(to) + DAY : Infinity];
  const within = dated.filter(({ minTime, maxTime }) => (maxTime ?? 0) >= start && (minTime ?? 0) < end);
  const ids = new Set(within.map(({ id }) => id));
  const chosen = kept.filter(({ id }) => ids.has(id));
  if (chosen.length > 0) return chosen;
  throw refuse(`No partition of ${tableId(source.table)} that ${view.id} keeps has rows on those days. Choose others.`);
}

/**
 * Cuts a backfill into runs. Source partitions that feed the same partitions of the view stay together where they
 * can, since each run that touches one of those rebuilds it.
 */
export function stepsOf(
  partitions: readonly Pick<VouchedPartition, 'id' | 'rowsNow'>[],
  targetOf: (id: string) => string,
  perRun?: number,
): string[][] {
  const byTarget = [...groupBy(partitions, ({ id }) => targetOf(id)).values()];
  const units = perRun === undefined ? byTarget : byTarget.flat().map((partition) => [partition]);
  const steps: string[][] = [];
  let rows = 0;
  for (const unit of units) {
    const [step, ids] = [steps.at(-1), unit.map(({ id }) => id)];
    const unitRows = unit.reduce((sum, { rowsNow }) => sum + (rowsNow ?? 0), 0);
    const fits =
      step && step.length + ids.length <= (perRun ?? PARTITIONS_PER_STEP) && rows + unitRows <= ROWS_PER_STEP;
    if (fits) step.push(...ids);
    else steps.push(ids);
    rows = (fits ? rows : 0) + unitRows;
  }
  return steps;
}
