import { expect } from '@playwright/test';
import { standIn } from '@/testing/bytehouse/stand-in';
import { test as base } from './own-clickhouse';
import { expectAccessible } from './pages';
import { startViewkeeper } from './viewkeeper';

const test = base.extend<{ bytehouse: ReturnType<typeof standIn> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  bytehouse: async ({}, provide) => {
    const bytehouse = standIn('bytehouse');
    await bytehouse.start();
    await provide(bytehouse);
    await bytehouse.dispose();
  },
  viewkeeper: async ({ bytehouse }, provide) => {
    const viewkeeper = await startViewkeeper({ flags: [`--clickhouse=${bytehouse.address()}`, '--allow-writes'] });
    await provide(viewkeeper);
    await viewkeeper.dispose();
  },
});

test(
  'on ByteHouse, an engineer sees what a view lacks, and creates one from a chart',
  { tag: '@extended' },
  async ({ page, bytehouse, viewkeeper }) => {
    const dayAgo = Math.floor(Date.now() / 1000) - 86_400;
    await bytehouse.run(
      'CREATE DATABASE shop',
      `CREATE TABLE shop.orders ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY at AS
     SELECT now() - number * 700 AS at, toInt32(number) AS cents FROM numbers(9000)`,
    );
    const previous = { 'shop.orders': { 202410: dayAgo } };
    await bytehouse.setViews([
      { id: 'shop.summary', previous, latest: { 'shop.orders': { 202410: dayAgo, 202411: dayAgo } } },
    ]);
    await viewkeeper.api('POST', '/connections/default/scan');

    await page.goto('/views/default/shop.summary');
    await expect(page.getByRole('region', { name: 'Health', exact: true }).getByRole('heading')).toHaveText('Stale');
    await expect(page.getByRole('main')).toContainText('not tested against a live server');
    await page.getByRole('tab', { name: 'Partitions' }).click();
    await expect(page.getByRole('row', { name: '202411' })).toContainText('Added');
    await expectAccessible(page);

    await viewkeeper.api('PUT', '/datasets/sales', {
      connection: 'default',
      source: { alias: 'o', table: 'shop.orders' },
      dimensions: { at: { sql: 'at' } },
      measures: { cents: { agg: 'sum', sql: 'cents' } },
    });
    const query = { dataset: 'sales', measures: ['cents'], time: { field: 'at', grain: 'day', last: '30d' } };
    await viewkeeper.api('PUT', '/charts/daily', { title: 'Daily sales', type: 'line', query });
    bytehouse.answer(/^EXPLAIN VALIDATE/, { rows: [{ valid_mv: 1, reason: '' }] });
    bytehouse.answer(/^CREATE MATERIALIZED VIEW/, async ({ text }) => {
      await bytehouse.setViews([{ id: 'viewkeeper.sales_by_day', definition: text }]);
      return {};
    });

    await page.goto('/configurator?charts=daily');
    await expect(page.getByText('Charts covered: 1 of 1')).toBeVisible();
    await page.getByRole('button', { name: 'Review and create' }).click();
    const dialog = page.getByRole('dialog');
    await expect(dialog).toContainText('ByteHouse accepts this SELECT');
    await expect(dialog).toContainText('REFRESH ASYNC');
    await dialog.getByRole('button', { name: 'Create view' }).click();
    await expect(page.getByRole('heading', { level: 1 })).toContainText('viewkeeper.sales_by_day');
  },
);
