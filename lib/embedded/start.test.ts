import { expect, test } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';

const clickhouse = useClickHouse({ timezone: 'Asia/Kolkata' });

test("runs in the zone that it is given, not the machine's", async () => {
  expect(await clickhouse.send('SELECT toDateTime(0)')).toBe('1970-01-01 05:30:00\n');
});

test('the user without a password can read no file', async () => {
  const query = new URLSearchParams({ query: `SELECT * FROM file('users.xml', RawBLOB)` });
  const response = await fetch(`${new URL(clickhouse.address()).origin}/?${query}`);

  expect(await response.text()).toContain('ACCESS_DENIED');
});
