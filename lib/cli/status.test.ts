import { afterEach, expect, test, vi } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { runStatus } from './status';

const clickhouse = useClickHouse({ users: { limited: { grants: ['GRANT SHOW TABLES ON *.*'] } } });
afterEach(() => void vi.restoreAllMocks());

async function status({ user = 'app', json = false } = {}) {
  let output = '';
  const errors = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  vi.spyOn(process.stdout, 'write').mockImplementation((text, done) => {
    output += text;
    (done as unknown as () => void)();
    return true;
  });
  const code = await runStatus({ clickhouse: clickhouse.address(user), json });
  return { code, output, errors: errors.mock.calls.join('\n') };
}

test('reports each view without a store, and exits with 1 once one is stale', async () => {
  expect(await status()).toMatchObject({ code: 0, output: 'No materialized views were found.\n' });
  await clickhouse.run(
    'CREATE DATABASE d',
    'CREATE TABLE d.t (k UInt8) ENGINE = MergeTree ORDER BY k',
    'CREATE TABLE d.copy AS d.t',
    'CREATE MATERIALIZED VIEW d.v TO d.copy AS SELECT k FROM d.t',
    'CREATE MATERIALIZED VIEW d.`r\\x1b[2J` REFRESH AFTER 1 DAY ENGINE = Memory AS SELECT 1 AS one',
    'SYSTEM WAIT VIEW d.`r\\x1b[2J`',
    'SYSTEM STOP VIEW d.`r\\x1b[2J`',
    'INSERT INTO d.t VALUES (1), (2)',
    'SYSTEM FLUSH LOGS',
  );
  const well = await status({ json: true });
  expect([well.code, well.errors]).toEqual([0, '']);
  expect(JSON.parse(well.output).views).toMatchObject([
    { health: 'paused' },
    {
      id: 'd.v',
      kind: 'incremental',
      health: 'fresh',
      reason: expect.any(String),
      lagSeconds: 0,
      sources: ['d.t'],
      target: 'd.copy',
    },
  ]);

  // The logs are not flushed, so it has to wait for them.
  await clickhouse.run('DELETE FROM d.t WHERE k = 1');
  const { code, output } = await status();
  expect(code).toBe(1);
  expect(output.split('\n')).toEqual([
    expect.stringMatching(/^VIEW +KIND +HEALTH +LAG +REASON$/),
    expect.stringMatching(/^d\.r +refreshable +paused +- +Its refreshes have been stopped\.$/),
    expect.stringMatching(
      /^d\.v +incremental +stale +\d+ seconds? +1 partition is suspect: in d\.t, a mutation ran\.$/,
    ),
    '',
    '2 views: 1 paused, 1 stale',
    '',
  ]);

  const limited = await status({ user: 'limited', json: true });
  expect(limited.errors).toContain('GRANT SELECT ON system.parts TO limited');
  expect(JSON.parse(limited.output).views).toMatchObject([{ health: 'unknown' }, { health: 'unknown' }]);
});
