import { badRequest } from '@/lib/datasets/problems';
import type { Rollup } from './schema';
import type { Sources } from './sources';

/** Retention drops whole source partitions, by the times that ClickHouse reports for them. */
export function assertRetainable({ retentionDays }: Rollup, { aligned, alignment, unaligned }: Sources): void {
  if (retentionDays === undefined) return;
  const reportsTimes = [...(aligned?.partitions.values() ?? [])].some(({ maxTime }) => maxTime !== null);
  if (reportsTimes || alignment?.timeColumn) return;
  throw badRequest(
    `"retentionDays" goes by the dates of the source's partitions, and the source ${unaligned ?? 'is not partitioned by one Date or DateTime column'}. Leave it out, or give the rollup a filter on its time field.`,
  );
}
