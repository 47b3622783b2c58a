import type { ViewDetail } from '@/lib/api/contract/views';

/** The name of an inner table tells nobody anything. */
export function describeTarget({ database, target }: ViewDetail): string | null {
  return target?.startsWith(`${database}..inner`) ? 'Its own inner table' : target;
}
