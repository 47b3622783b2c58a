import { groupBy, sumBy } from '@/lib/core/collections';
import { DAY } from '@/lib/core/time';
import type { Fingerprint, LivePartition } from '../../fingerprint';
import { PART_FIGURES, type PartsRow } from './statement';

export type TableFacts = Pick<Fingerprint, 'tableUuid' | 'definition' | 'policies' | 'serverStart' | 'mutating'>;

type Figure = keyof typeof PART_FIGURES;
type Figures = Record<Figure, number>;

interface PartGroup {
  partitionId: string;
  isPatch: boolean;
  value: string;
  hash: string;
  figures: Figures;
}

const FIGURES = Object.keys(PART_FIGURES) as Figure[];
/** A lightweight update writes its parts to the partition `patch-<32 hex digits>-<the one it patches>`. */
const PATCH_PREFIX = /^patch-[0-9a-f]{32}-/;

/** The partitions of one table that hold rows. */
export function livePartitions(rows: readonly PartsRow[], facts: TableFacts): LivePartition[] {
  const byPartition = groupBy(rows.map(toGroup), ({ partitionId }) => partitionId);
  return [...byPartition.values()].flatMap((groups) => livePartition(groups, facts) ?? []);
}

function toGroup({ texts: [id, value, hash, json] }: PartsRow): PartGroup {
  // Servers differ on whether they quote 64-bit integers.
  const numbers = JSON.parse(json) as (number | string)[];
  const figures = {} as Figures;
  FIGURES.forEach((name, i) => (figures[name] = Number(numbers[i])));
  const partitionId = id.replace(PATCH_PREFIX, '');
  return { partitionId, isPatch: partitionId !== id, value, hash, figures };
}

function livePartition(groups: readonly PartGroup[], facts: TableFacts): LivePartition | null {
  const filled = groups.filter(({ figures }) => figures.rows > 0);
  const base = filled.find(({ isPatch }) => !isPatch);
  if (!base) return null;
  const data = base.figures;
  const patches = filled.filter(({ isPatch }) => isPatch).map(({ figures }) => figures);
  const withEmpty = groups.filter(({ isPatch }) => !isPatch).map(({ figures }) => figures);
  const patchParts = sumBy(patches, ({ parts }) => parts);
  const { minTime, maxTime } = timeRangeOf(data);
  return {
    id: base.partitionId,
    value: base.value,
    bytes: sumBy(groups, ({ figures }) => figures.bytes),
    modifiedAt: Math.max(...filled.map(({ figures }) => figures.modifiedAt)) * 1000,
    insertedAt: data.insertedAt === 0 ? null : data.insertedAt * 1000,
    minTime,
    maxTime,
    fingerprint: {
      // Spreading these would take most of the time that a read costs in Node.
      tableUuid: facts.tableUuid,
      definition: facts.definition,
      policies: facts.policies,
      serverStart: facts.serverStart,
      mutating: facts.mutating,
      halfMutated: data.minVersion < data.mutation,
      rows: data.rows,
      minBlock: data.minBlock,
      maxBlock: data.maxBlock,
      outerBlocks: [
        Math.min(...withEmpty.map(({ minBlock }) => minBlock)),
        Math.max(...withEmpty.map(({ maxBlock }) => maxBlock)),
      ],
      coveredBlocks: data.parts + data.blocksBeyondFirst,
      mutation: Math.max(data.mutation, ...patches.map(({ maxVersion }) => maxVersion)),
      hash: filled
        .map(({ hash }) => hash)
        .sort()
        .join(''),
      parts: data.parts + patchParts,
      patchParts,
      maskedParts: data.maskedParts,
      levels: data.levels + sumBy(patches, ({ levels }) => levels),
      smallestPartRows: data.smallestPartRows,
      expires: expiryOf(data),
    },
  };
}

function timeRangeOf({ minTime, maxTime, minDay, maxDay }: Figures): Pick<LivePartition, 'minTime' | 'maxTime'> {
  if (maxTime > 0) return { minTime: minTime * 1000, maxTime: maxTime * 1000 };
  return maxDay > 0 ? { minTime: minDay * DAY, maxTime: maxDay * DAY } : { minTime: null, maxTime: null };
}

/** Over the plain TTL and those with a WHERE. */
function expiryOf({ firstExpiry, lastExpiry, firstExpiryWhere, lastExpiryWhere }: Figures): Fingerprint['expires'] {
  const firsts = [...(lastExpiry > 0 ? [firstExpiry] : []), ...(lastExpiryWhere > 0 ? [firstExpiryWhere] : [])];
  return firsts.length === 0 ? null : [Math.min(...firsts), Math.max(lastExpiry, lastExpiryWhere)];
}
