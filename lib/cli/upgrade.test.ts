import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { saveConnection, storedEndpoint } from '@/lib/connections/connections';
import { storedChannel } from '@/lib/notifications/channels/channels';
import { unsealSecret } from '@/lib/notifications/channels/secret';
import { withDatabase } from '@/lib/store/backup-file';
import { storeFileIn } from '@/lib/store/files';
import { openStore } from '@/lib/store/open';
import { store } from '@/lib/store/store';
import manifest from '@/package.json';
import { NO_LOGS, useClickHouse } from '@/testing/clickhouse';
import { useFolder } from '@/testing/folder';
import { BASE_URL, callApi } from '@/testing/release/call-api';
import { ADA, countRows, SNAPSHOTS } from '@/testing/release/snapshots';
import { currentSurface, missingFrom } from '@/testing/release/surface';
import { endProcess } from '@/testing/restart';
import { inTerminal } from '@/testing/terminal';
import { runRestore } from './restore';

const newFolder = useFolder();
const C = '/connections/main';
const api = (line: string, body?: unknown) => callApi(line, { authorization: 'Bearer admin' }, body);

test('this version has a snapshot, which `npm run release:snapshot` writes', () => {
  expect(SNAPSHOTS.map(({ version }) => version)).toContain(manifest.version);
});

test('a route, field, value or flag that goes is noticed', async () => {
  const earlier = 'GET /gone\t\nGET /charts\tout.charts out.charts.gone\nviewkeeper serve\t--port --gone\n';
  expect(missingFrom(await currentSurface(), earlier)).toEqual([
    'GET /gone',
    'GET /charts: out.charts.gone',
    'viewkeeper serve: --gone',
  ]);
});

describe.each(SNAPSHOTS)('what $version released', (snapshot) => {
  const facts = JSON.parse(readFileSync(snapshot.facts, 'utf8'));
  const released = readFileSync(snapshot.surface, 'utf8');
  const clickhouse = useClickHouse({ ...NO_LOGS, archive: snapshot.warehouse });
  const dataDir = newFolder({});
  let rows: Record<string, number>;
  let password: string;

  beforeAll(async () => {
    vi.stubEnv('DATABASE_URL', '').stubEnv('VIEWKEEPER_SECRET', '');
    await inTerminal((io) => runRestore(snapshot.store, { dataDir, replace: false, withoutSecret: false }, io));
    await openStore(dataDir);
    configureAuth({ baseUrl: BASE_URL, adminToken: 'admin' });
    rows = await withDatabase(storeFileIn(dataDir), countRows);
    ({ password } = await storedEndpoint('main'));
    await saveConnection('main', { url: clickhouse.address(), allowWrites: true });
  });
  afterAll(endProcess);

  /** History is listed by its age. */
  function atTheTimeOfWriting() {
    vi.setSystemTime(facts.writtenAt);
    onTestFinished(() => void vi.useRealTimers());
  }

  test('is still offered: every route, field, flag and variable', async () => {
    expect(missingFrom(await currentSurface(), released)).toEqual([]);
  });

  test('keeps every row through the migrations, and its secrets open', async () => {
    expect(rows).toMatchObject({ ...facts.rows, Lease: 0 });
    expect(password).toBe('test-password');
    expect(unsealSecret(storedChannel(await store().channel.findFirstOrThrow()))).toBe(
      'the signing key of the webhook',
    );
    const { cookie } = await callApi('POST /api/auth/sign-in', {}, { email: ADA.email, password: ADA.password });
    expect(await callApi('GET /session', { cookie })).toMatchObject({ name: 'Ada', role: 'engineer' });
    expect(await callApi('GET /session', { authorization: `Bearer ${facts.token}` })).toMatchObject({ role: 'viewer' });
  });

  test('reads as it was entered', async () => {
    atTheTimeOfWriting();
    const view = (name: string) => `${C}/views/shop.${name}`;
    const expected = {
      '/members': { members: expect.arrayContaining([expect.objectContaining({ email: ADA.email })]) },
      '/invitations': { invitations: [{ email: 'bo@example.com', role: 'viewer' }] },
      '/audit/settings': { retentionDays: 400 },
      '/channels': { channels: [{ name: 'On call', topics: ['alerts', 'requests'] }] },
      '/datasets/orders': { joins: [{ table: 'shop.users' }], measures: { revenue: { agg: 'sum', sql: 'o.total' } } },
      '/charts/by-city': { title: 'Orders by city', type: 'bar', heat: { queries: 2, hitRate: 0.5 } },
      '/dashboards/sales': { title: 'Sales', charts: [{ chart: 'by-city' }, { chart: 'by-user' }] },
      '/rollups/daily': { dimensions: ['city'], time: { field: 'at', grain: 'day' }, targetLagSeconds: 600 },
      '/requests': { requests: [{ title: 'Revenue by user', status: 'open' }] },
      [`${C}/blocks`]: { blocks: [{ table: 'shop.users', column: 'phone', reason: 'Personal' }] },
      [`${C}/views/viewkeeper.monthly/definition`]: { partitionBy: 'month', alignedSource: 'shop.orders' },
      [`${C}/backfills`]: { backfills: [{ status: 'succeeded' }] },
      [`${C}/findings?dismissed=true`]: { findings: [{ dismissal: { reason: 'An estimate will do' } }] },
      [`${C}/silences`]: { silences: [{ view: 'shop.top', reason: 'Maintenance' }] },
      [`${C}/alerts/settings`]: { kindsOff: ['slow'] },
      [`${C}/verify-schedule`]: { enabled: false, everyHours: 12, exempt: ['shop.top'] },
      [view('top')]: { kind: 'refreshable', targetLagSeconds: 4321 },
      [view('daily_mv')]: { kind: 'incremental', owner: { name: 'Ada' } },
      [`${view('daily_mv')}/repairs`]: { repairs: [{ status: 'succeeded' }] },
    };
    for (const [route, answer] of Object.entries(expected))
      expect.soft(await api(`GET ${route}`), route).toMatchObject(answer);
  });

  test('gives every page an answer that fits the contract', async () => {
    atTheTimeOfWriting();
    const { cookie } = await callApi('POST /api/auth/sign-in', {}, { email: ADA.email, password: ADA.password });
    const values: [string, string[]][] = [
      ['{connection}', ['main']],
      ['views/{id}/definition', ['views/viewkeeper.monthly/definition']],
      ['views/{id}/draft', ['views/shop.top/draft']],
      ['views/{id}/prefilter', ['views/shop.cities_mv/prefilter']],
      ['views/{id}/schedule', ['views/viewkeeper.daily/schedule']],
      ['views/{id}', ['views/shop.daily_mv', 'views/shop.top', 'views/viewkeeper.daily']],
      ['datasets/{name}', ['datasets/orders']],
      ['charts/{name}', ['charts/by-city']],
      ['dashboards/{name}', ['dashboards/sales']],
      ['rollups/{name}', ['rollups/daily']],
      ['requests/{id}', ['requests/1']],
      ['channels/{id}', [`channels/${(await store().channel.findFirstOrThrow()).id}`]],
      ['{runId}', (await store().run.findMany({ distinct: 'trigger' })).map(({ id }) => id)],
    ];
    const lines = values
      .reduce<string[]>(
        (all, [mark, each]) =>
          all.flatMap((line) => (line.includes(mark) ? each.map((it) => line.replace(mark, it)) : line)),
        released.match(/^GET [^\t]+/gm) ?? [],
      )
      // These read only the warehouse, whose logs are off here.
      .filter((line) => !/\{|capabilities|costly-queries|\/cost$|candidates/.test(line));
    expect(lines.length).toBeGreaterThan(60);
    const failures: string[] = [];
    for (const line of lines) {
      const answer = /\/(account|tokens|notifications|digest)$/.test(line) ? callApi(line, { cookie }) : api(line);
      await answer.catch(({ message }) => failures.push(message));
    }
    expect(failures).toEqual([]);
  });

  test('takes its own export for unchanged', async () => {
    const { changes } = await api('POST /manifest/apply', { documents: facts.documents });
    expect(changes.map(({ action }: { action: string }) => action)).toEqual(Array(6).fill('unchanged'));
  });

  test('answers from the stored rollup without a rebuild, and carries on from its ledger', async () => {
    const query = { dataset: 'orders', dimensions: ['city'], measures: ['orders', 'revenue', 'coupons'] };
    const ask = () => api('POST /query', { ...query, orderBy: [{ field: 'city' }] });
    // Lima has the orders 0, 4 ... 56, and Oslo the rest of 0 to 59.
    const oslo = { city: 'Oslo', orders: 45, revenue: 1350, coupons: 7 };
    const before = [{ city: 'Lima', orders: 15, revenue: 420, coupons: 7 }, oslo];
    expect(await ask()).toMatchObject({ route: { kind: 'rollup' }, rows: before });

    await clickhouse.run(`INSERT INTO shop.orders VALUES ('2024-01-02 12:00:00', 0, 'new', 1000)`);
    const after = [{ city: 'Lima', orders: 16, revenue: 1420, coupons: 8 }, oslo];
    expect(await ask()).toMatchObject({ route: { kind: 'hybrid' }, rows: after });
    expect(await api('POST /rollups/daily/refresh', { wait: true })).toMatchObject({
      refreshedPartitions: ['20240102'],
    });
    expect(await ask()).toMatchObject({ route: { kind: 'rollup' }, rows: after });
    await api(`POST ${C}/views/viewkeeper.monthly/refresh`, { confirm: true, wait: true });
    expect(await clickhouse.rows('SELECT toUInt32(revenue) AS sum FROM viewkeeper.monthly')).toEqual([{ sum: 2770 }]);
  });
});
