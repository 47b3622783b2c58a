import type { Period } from '@/lib/engines/logs';
import type { Notice } from '@/lib/engines/snapshot';
import { secondsIn } from '../logs/periods';
import { loadStream } from '../logs/stream';
import type { Coverage } from './schema';

/** How much of query_log has been counted. */
export interface Counted {
  periods: Period[];
  notice: Notice | null;
  /** The warehouse's clock may be ahead of this one. */
  now: number;
}

export async function loadCounted(connectionId: string): Promise<Counted> {
  const { cursor, notice } = await loadStream(connectionId, 'reads');
  return { periods: cursor?.periods ?? [], notice, now: Math.max(Date.now(), cursor?.until ?? 0) };
}

export function describeCoverage(periods: readonly Period[], notice: Notice | null): Coverage {
  return {
    periods: periods.map(({ from, to }) => ({ from: new Date(from).toISOString(), to: new Date(to).toISOString() })),
    seconds: secondsIn(periods),
    notice,
  };
}
