import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test as base } from '@playwright/test';
import { PASSWORD, testClickHouse } from '@/testing/clickhouse-server';
import { expectAccessible, tablesTooWide } from './pages';
import { startViewkeeper, type Viewkeeper } from './viewkeeper';

const test = base.extend<object, { viewkeeper: Viewkeeper }>({
  viewkeeper: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      const viewkeeper = await startViewkeeper({});
      await provide(viewkeeper);
      await viewkeeper.dispose();
    },
    { scope: 'worker' },
  ],
  baseURL: ({ viewkeeper }, provide) => provide(viewkeeper.url),
});

// They share one demo, which the last of them removes.
test.describe.configure({ mode: 'serial' });

test('the demo shows a guest its troubled views and its real flights', async ({ page, viewkeeper }) => {
  await page.goto('/');
  const attention = page.getByRole('region', { name: 'Needs attention' }).getByRole('listitem');
  await expect(attention.filter({ hasText: 'shop.discounts_daily' })).toContainText('Failing');
  await expect(attention.filter({ hasText: 'shop.refunds_daily' })).toContainText('Paused');
  await expect(attention.filter({ hasText: 'shop.revenue_daily_mv' })).toContainText('suspect');
  await expect(page.getByRole('region', { name: 'Unused views' })).toContainText('air.distance_bands');

  const { rows } = await viewkeeper.api('POST', '/query', { dataset: 'demo-flights', measures: ['flights'] });
  expect(rows).toEqual([{ flights: 3_000_000 }]);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test("the chosen tab and a row's buttons are in sight, and a tap says why one is disabled", async ({ page }) => {
    await page.goto('/views/demo/shop.revenue_daily_mv?tab=definition');
    await expect(page.getByRole('tab', { name: /Findings.*\d/ })).toBeVisible();
    const tab = page.getByRole('tab', { name: 'Definition' });
    await expect.poll(() => tab.evaluate((element) => element.getBoundingClientRect().right)).toBeLessThan(390);
    await expect(page.getByRole('button', { name: 'Refresh now' })).toBeHidden();

    await page.goto('/settings');
    await page.getByRole('button', { name: 'Add a connection' }).tap({ force: true });
    await expect(page.getByRole('tooltip')).toHaveText('A guest can use only the demo. Sign in first.');
    expect(await tablesTooWide(page)).not.toContain('Connections');
  });
});

const VIEW_TABS = ['freshness', 'partitions', 'verification', 'runs', 'usage', 'lineage', 'findings', 'definition'];
/** The editors, Explore, requests and reports are checked by their own tests. */
const PAGES = [
  '/',
  '/views',
  ...VIEW_TABS.map((tab) => `/views/demo/shop.revenue_daily_mv?tab=${tab}`),
  '/lineage',
  '/findings',
  '/runs',
  '/dashboards',
  '/dashboards/demo-flights',
  '/dashboards/demo-shop',
  '/charts/demo-late-by-day',
  '/dashboards/demo-shop/edit',
  '/import',
  '/import?tab=log',
  '/datasets',
  '/configurator?charts=demo-flights-by-state',
  '/settings',
  '/settings/access',
];

test(
  'every page loads without an error, an axe violation or a table too wide, in both themes',
  { tag: '@extended' },
  async ({ page }) => {
    test.slow();
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('response', (response) => response.status() >= 400 && errors.push(response.url()));
    for (const address of PAGES) {
      await test.step(address, async () => {
        await page.goto(address);
        await expectAccessible(page);
        expect(await tablesTooWide(page)).toEqual([]);
      });
    }
    expect(errors).toEqual([]);
  },
);

test('an admin connects their own ClickHouse beside the demo, then removes the demo', async ({ page, viewkeeper }) => {
  const clickhouse = testClickHouse();
  await clickhouse.start();
  try {
    await page.goto(viewkeeper.signInLink);
    await page.getByRole('link', { name: 'Connect your own ClickHouse' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('textbox', { name: 'Name' }).fill('production');
    await dialog.getByRole('textbox', { name: 'Address' }).fill(new URL(clickhouse.address()).origin);
    await dialog.getByRole('textbox', { name: 'User' }).fill('app');
    await dialog.getByLabel('Password').fill('a wrong one');
    await dialog.getByRole('button', { name: 'Test connection' }).click();
    await expect(dialog).toContainText('refused the login of user "app"');
    await dialog.getByLabel('Password').fill(PASSWORD);
    await dialog.getByRole('button', { name: 'Save' }).click();
    await expect(page.getByRole('row', { name: 'production' })).toContainText('Connected');

    const asGuest = await fetch(`${viewkeeper.url}/api/v1/connections/production/views`);
    expect(asGuest.status).toBe(401);

    await page.getByRole('button', { name: 'Remove the demo' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
    await expect(page.getByRole('row', { name: 'The embedded ClickHouse' })).toBeHidden();
    await expect.poll(() => existsSync(path.join(viewkeeper.dataDir, 'demo'))).toBe(false);
  } finally {
    await clickhouse.dispose();
  }
});
