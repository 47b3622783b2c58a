import { toast } from 'sonner';
import { client } from '@/components/api/client';
import { formatCount, formatNumber } from '@/components/format/numbers';
import type { Chart } from '@/lib/charts/schema';
import { toCsv } from '@/lib/datasets/csv';
import { MAX_LIMIT } from '@/lib/datasets/query-schema';
import type { Answer } from '@/lib/rollups/schema';
import { csvFileName } from './csv';

const DOWNLOAD_START_MS = 10_000;

export function downloadCsv(csv: string, fileName: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([csv], { type: 'text/csv;charset=utf-8' }));
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_START_MS);
}

/** Saves the answer on show. One that the default limit cut is asked for again, with the largest limit. */
export async function exportCsv({ title, query }: Chart, shown: Answer): Promise<void> {
  const answer = shown.truncated ? await client.charts.query({ ...query, limit: MAX_LIMIT }) : shown;
  const count = answer.rows.length;
  const beyond = { ...query, calculations: undefined, offset: (query.offset ?? 0) + count, limit: 1 };
  const isCut = shown.truncated && count === MAX_LIMIT && (await client.charts.query(beyond)).rows.length > 0;

  downloadCsv(toCsv(answer), csvFileName(title, isCut ? count : null));
  if (!isCut) toast.success(`Exported ${formatCount(count, 'row')}`);
  else {
    toast.warning(`The file was cut at ${formatNumber(count)} rows`, {
      description: 'Narrow the range or add a filter, or export the rest from Explore with an offset.',
      duration: Infinity,
      action: { label: 'Dismiss', onClick: () => undefined },
    });
  }
}
