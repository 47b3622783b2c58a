import { beforeAll, expect, test } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { readServer } from './definitions';
import { readPartLog } from './logs/part-log';
import { readExactStarts } from './view-queries';

const clickhouse = useClickHouse();
const view = { database: 'd', name: 'v' };
const secondOf = (time: number) => Math.floor(time / 1000) * 1000;

async function logged(column: string, from: string) {
  const [{ at }] = await clickhouse.rows<{ at: number }>(
    `SELECT toUnixTimestamp64Micro(${column}) / 1e3 AS at FROM ${from}`,
  );
  return at;
}

beforeAll(() =>
  clickhouse.run(
    'CREATE DATABASE d',
    'CREATE TABLE d.t (k UInt8) ENGINE = MergeTree ORDER BY k',
    'INSERT INTO d.t VALUES (1)',
    'CREATE MATERIALIZED VIEW d.v REFRESH AFTER 1 DAY ENGINE = Memory AS SELECT k FROM d.t',
    'SYSTEM WAIT VIEW d.v',
    'SYSTEM FLUSH LOGS',
  ),
);

test.each([
  ['began at once', 0, 50],
  ['waited 10 seconds for a thread', 10_000, 50],
  ['took 20 seconds to drop the old table', 0, 20_000],
  ['ran for an hour', 3_600_000, 3_600_000],
])('the query of a refresh that %s is found', async (_, earlier, durationMs) => {
  const began = await logged(
    'query_start_time_microseconds',
    "system.query_log WHERE log_comment = 'refresh of d.v' AND type = 'QueryFinish' AND query_kind = 'Insert'",
  );
  const at = secondOf(began) - earlier;
  const starts = await readExactStarts(clickhouse.warehouse(), [
    { view, of: 'refresh', at, notBefore: at, durationMs },
  ]);
  expect(starts).toEqual(new Map([['d.v', began]]));
});

test('part_log is read from the start of the second in which a refresh began', async () => {
  const inserted = await logged('event_time_microseconds', "system.part_log WHERE database = 'd' AND table = 't'");
  const [{ uuid }] = await clickhouse.rows<{ uuid: string }>(
    "SELECT uuid FROM system.tables WHERE database = 'd' AND name = 't'",
  );
  const warehouse = clickhouse.warehouse();
  const tables = [{ table: { database: 'd', name: 't' }, uuid, from: secondOf(inserted) + 999.999 }];
  const log = await readPartLog(warehouse, await readServer(warehouse), { tables, until: Date.now(), cuts: [] });
  expect(log.ok && log.value.events.get('d.t')).toMatchObject([{ kind: 'insert', lastAt: inserted }]);
});
