import { CodedError } from '@/lib/core/errors';
import { sql } from '@/lib/sql/template';
import type { QueryResult, Settings } from '../warehouse';
import type { Profile } from './profile';

/** system.settings shows a profile's `limit` as 0, but this gives as many rows. A higher limit is taken for 100,000. */
export const LIMIT_PROBE = sql`SELECT 1 FROM numbers(100000)`;

type Used = Pick<QueryResult<unknown>, 'rows' | 'readRows' | 'readBytes' | 'elapsedMs'>;

/**
 * Limits at which a query stops without a word if their mode says so, each with the most that a query can have counted
 * against it. The server does not tell how many groups or keys it held, so the rows that it read stand for those.
 */
const SILENT_LIMITS: { mode: string; limit: string; used: (answer: Used) => number }[] = [
  { mode: 'result_overflow_mode', limit: 'max_result_rows', used: ({ rows }) => rows.length },
  { mode: 'result_overflow_mode', limit: 'max_result_bytes', used: ({ rows }) => JSON.stringify(rows).length },
  { mode: 'timeout_overflow_mode', limit: 'max_execution_time', used: ({ elapsedMs }) => elapsedMs / 1000 },
  ...Object.entries({
    read: 'to_read',
    sort: 'to_sort',
    group_by: 'to_group_by',
    distinct: 'in_distinct',
    join: 'in_join',
    set: 'in_set',
  }).flatMap(([step, suffix]) => [
    { mode: `${step}_overflow_mode`, limit: `max_rows_${suffix}`, used: ({ readRows }: Used) => readRows },
    { mode: `${step}_overflow_mode`, limit: `max_bytes_${suffix}`, used: ({ readBytes }: Used) => readBytes },
  ]),
];

/** For a user who may not undo such a mode: part of system.tables would pass for views that were dropped. */
export function assertWhole(answer: Used, profile: Profile, sent: Settings, username: string): void {
  const inForce = (name: string): string | number | undefined => sent[name] ?? profile.settings.get(name)?.value;
  const isReached = (limit: string, used: () => number): boolean =>
    Number(inForce(limit)) > 0 && used() >= Number(inForce(limit));
  const refuse = (limit: string, remedy: string): never => {
    const message = `The answer may be incomplete, so it was not used: the profile of user "${username}" cuts a query short at ${limit} = ${inForce(limit)}. ${remedy}, or give the user readonly = 2.`;
    throw new CodedError('WAREHOUSE_READONLY', message);
  };
  if (isReached('limit', () => answer.rows.length)) refuse('limit', 'Take that setting out');
  for (const { mode, limit, used } of SILENT_LIMITS) {
    if ((inForce(mode) ?? 'throw') === 'throw') continue;
    if (isReached(limit, () => used(answer))) refuse(limit, `Set ${mode} = 'throw' there`);
  }
}
