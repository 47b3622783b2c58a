import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { createClient } from '@libsql/client';
import { expect, test } from '@playwright/test';
import { storeFileIn } from '@/lib/store/files';
import { testClickHouse } from '@/testing/clickhouse-server';
import { BIN, cleanEnv, startViewkeeper, TOKEN, type Viewkeeper } from './viewkeeper';

/** A request that the server has accepted, and whose body is still to come. */
async function begin({ url }: Viewkeeper, route: string) {
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', expect: '100-continue' };
  const pending = request(`${url}/api/v1${route}`, { method: 'POST', headers }).on('error', () => undefined);
  await once(pending, 'continue');
  return pending;
}

async function stored({ dataDir }: Viewkeeper, sql: string) {
  const database = createClient({ url: `file:${storeFileIn(dataDir)}`, timeout: 30_000 });
  return (await database.execute(sql).finally(() => database.close())).rows.map((row) => row[0]);
}

test('a signal lets requests finish, keeps what was buffered and hands over; a second one does not wait', async () => {
  const clickhouse = testClickHouse({ logs: [] });
  await clickhouse.start();
  const start = (drainSeconds: number, dataDir?: string) =>
    startViewkeeper({
      dataDir,
      flags: [`--clickhouse=${clickhouse.address()}`, `--drain-seconds=${drainSeconds}`],
    });
  let server = await start(600);
  try {
    await clickhouse.run('CREATE TABLE sales ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(7)');
    const dataset = { connection: 'default', source: { table: 'default.sales' }, measures: { sold: { agg: 'count' } } };
    await server.api('PUT', '/datasets/sales', dataset);

    await test.step('a chart that is under way is answered and logged', async () => {
      const chart = await begin(server, '/query');
      const status = server.stop();
      await expect.poll(server.output).toContain('Stopping');
      await expect(fetch(`${server.url}/api/health`)).rejects.toThrow();
      const [answer] = await once(chart.end(JSON.stringify({ dataset: 'sales', measures: ['sold'] })), 'response');
      expect(await json(answer)).toMatchObject({ rows: [{ sold: 7 }] });
      expect(answer.headers.connection).toBe('close');
      expect(await status).toBe(0);
      // The file is whole without its log.
      rmSync(`${storeFileIn(server.dataDir)}-wal`, { force: true });
      expect(await stored(server, 'SELECT status FROM LoggedQuery')).toEqual(['answered']);
    });

    await test.step('a scan that hangs is cut off, and its lease given back', async () => {
      server = await start(0, server.dataDir);
      await server.api('POST', '/connections/default/scan');
      const leases = () => stored(server, "SELECT name FROM Lease WHERE name = 'scan:default'");
      clickhouse.signal('SIGSTOP');
      (await begin(server, '/connections/default/scan')).end('{}');
      await expect.poll(leases).not.toEqual([]);
      expect(await server.stop()).toBe(0);
      expect(server.output()).toContain('Cut off 1 request');
      expect(await leases()).toEqual([]);
    });

    await test.step('a second signal', async () => {
      clickhouse.signal('SIGCONT');
      server = await start(600, server.dataDir);
      await begin(server, '/query');
      // Those that follow the first at once count as its echo.
      const again = setInterval(() => void server.stop('SIGINT'), 300);
      expect(await server.stop('SIGINT').finally(() => clearInterval(again))).toBe(130);
    });

    await test.step('a signal during start-up', async () => {
      const flags = ['serve', '--port=0', `--data-dir=${server.dataDir}/demo-start`];
      const starting = spawn(process.execPath, [BIN, ...flags], { env: cleanEnv() });
      let output = '';
      starting.stdout.on('data', (text) => (output += text)).once('data', () => starting.kill('SIGTERM'));
      expect(await once(starting, 'close')).toEqual([0, null]);
      expect(output).toContain('Demo: starting ClickHouse');
      expect(output).not.toContain('is running');
    });
  } finally {
    await server.stop('SIGKILL');
    await server.dispose();
    await clickhouse.dispose();
  }
});
