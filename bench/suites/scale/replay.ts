import { QUERY_ID_PREFIX } from '@/lib/engines/warehouse';
import type { ClickHouse } from '../../harness/clickhouse';

/** As query_log has it, with its parameters filled in. Times are microseconds. */
export interface SentStatement {
  text: string;
  began: number;
  ended: number;
}

export function serverTime(clickhouse: ClickHouse): Promise<number> {
  return clickhouse.number('SELECT toUnixTimestamp64Micro(now64(6))');
}

/** What Viewkeeper has sent for scans since then, in order. */
export async function statementsSince(clickhouse: ClickHouse, since: number): Promise<SentStatement[]> {
  await clickhouse.run('SYSTEM FLUSH LOGS');
  return clickhouse.rows(`
    SELECT query AS text, toFloat64(toUnixTimestamp64Micro(query_start_time_microseconds)) AS began,
      toFloat64(toUnixTimestamp64Micro(event_time_microseconds)) AS ended
    FROM system.query_log
    WHERE type = 'QueryFinish' AND began >= ${since} AND match(query_id, '^${QUERY_ID_PREFIX}(scan|fingerprint)-')
    ORDER BY began`);
}

/** Each waits only for those that had ended when it was first sent. Answers are read to their end, and not parsed. */
export async function replay(clickhouse: ClickHouse, statements: readonly SentStatement[]): Promise<void> {
  const sent: { ended: number; answer: Promise<unknown> }[] = [];
  for (const { text, began, ended } of statements) {
    const earlier = sent.filter((other) => other.ended <= began).map(({ answer }) => answer);
    sent.push({ ended, answer: Promise.all(earlier).then(() => clickhouse.run(text, { default_format: 'JSON' })) });
  }
  await Promise.all(sent.map(({ answer }) => answer));
}
