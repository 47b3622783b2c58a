import { expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { catalogOf, query } from '@/testing/sql-corpus';
import { recentWindows } from './recent-window';

const clickhouse = useClickHouse();
const catalog = catalogOf({ events: ['ts', 'k'], users: ['joined', 'k'] });
const HOUR = 3600;

const hoursOf = (text: string) =>
  recentWindows(query(text), catalog).map((w) => [
    `${w.table.name}.${w.column}`,
    w.seconds / HOUR,
    w.maxSeconds / HOUR,
  ]);

it.each([
  ['ts >= now() - INTERVAL 3 DAY', 72, 72],
  ["k = 1 AND (now() - INTERVAL '2' HOUR) < ts", 2, 2],
  ['ts > now() - 2 * 3600', 2, 2],
  ['ts >= today() - 7', 168, 192],
  ['ts >= CURRENT_DATE', 0, 24],
  ['toDate(ts) >= yesterday()', 24, 48],
  ['toDate(ts) > today() - 7', 144, 192],
  ['toDate(ts) = today()', 0, 24],
  ['ts >= toStartOfDay(now() - toIntervalDay(2))', 48, 72],
  ['ts >= toStartOfDay(now()) - 3600', 1, 25],
  ['toStartOfHour(ts) >= subtractHours(now(), 6)', 5, 6],
  ["ts >= date_trunc('hour', now()) + INTERVAL -1 DAY", 24, 25],
  ['ts >= toStartOfInterval(now(), INTERVAL 6 HOUR)', 0, 6],
  ['ts BETWEEN now() - INTERVAL 1 MONTH AND now()', 672, 744],
  ['ts >= toStartOfMonth(today()) - 1', 24, 792],
  ['ts >= now() - INTERVAL 9 DAY AND ts >= now() - INTERVAL 1 DAY', 24, 24],
])('measures the window of %s', async (condition, least, most) => {
  expect(hoursOf(`SELECT k FROM events WHERE ${condition}`)).toEqual([['events.ts', least, most]]);
  const [row] = await clickhouse.rows<{ hours: number }>(
    `SELECT max(number) / 60 AS hours FROM (SELECT number, now() - number * 60 AS ts, 1 AS k FROM numbers(60000)) WHERE ${condition}`,
    { session_timezone: 'UTC' },
  );
  expect(row!.hours).toBeGreaterThanOrEqual(least - 0.05);
  expect(row!.hours).toBeLessThanOrEqual(most + 0.05);
});

it.each([
  'WITH now() - 3600 AS since SELECT ts AS t FROM events PREWHERE t >= since',
  'SELECT 1 FROM users JOIN events AS e USING k WHERE e.ts >= now() - 3600',
  'SELECT 1 FROM users JOIN events USING k WHERE ts >= now() - 3600',
  'WITH c AS (SELECT * FROM events WHERE ts >= now() - 3600) SELECT 1 FROM c, c AS d',
])('finds the window in %s', (text) => {
  expect(hoursOf(text)).toEqual([['events.ts', 1, 1]]);
});

it.each([
  'SELECT 1 FROM events',
  "SELECT 1 FROM events WHERE ts >= '2024-01-01'",
  'SELECT 1 FROM events WHERE ts <= now() - 3600',
  'SELECT 1 FROM events WHERE ts >= now() - 3600 OR k = 1',
  'SELECT 1 FROM events WHERE NOT ts >= now() - 3600',
  'SELECT 1 FROM events WHERE ts >= now() - k',
  'SELECT 1 FROM events WHERE toHour(ts) >= toHour(now())',
  'SELECT ts + 86400 AS ts FROM events WHERE ts >= now() - 3600',
  'SELECT 1 FROM events WHERE ts >= now() - 3600 AND k IN (SELECT k FROM events)',
])('finds no window in %s', (text) => {
  expect(hoursOf(text)).toEqual([]);
});
