import { expect } from '@playwright/test';
import { test } from './own-clickhouse';
import { cellsOf } from './pages';

test('a slow chart goes through the preview to a hit with identical numbers', async ({
  page,
  clickhouse,
  viewkeeper,
}) => {
  // 40 days and 3 shelves, with every pair of them present: a daily rollup has 120 rows.
  await clickhouse.run(
    'CREATE DATABASE shop',
    'CREATE TABLE shop.items (id UInt32, shelf String) ENGINE = MergeTree ORDER BY id',
    `INSERT INTO shop.items VALUES (0, 'books'), (1, 'games'), (2, 'tools')`,
    'CREATE TABLE shop.sales (at DateTime, item UInt32, cents UInt32) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at',
    `INSERT INTO shop.sales SELECT toDateTime('2024-01-01') + number * 4, number % 3, number % 1000 FROM numbers(864000)`,
  );
  await viewkeeper.api('PUT', '/datasets/sales', {
    connection: 'default',
    source: { alias: 's', table: 'shop.sales' },
    joins: [{ alias: 'i', table: 'shop.items', on: [['s.item', 'i.id']] }],
    dimensions: { at: { sql: 's.at' }, shelf: { sql: 'i.shelf' } },
    measures: { sold: { agg: 'count' }, cents: { agg: 'sum', sql: 's.cents' } },
  });
  await viewkeeper.api('PUT', '/charts/shelves', {
    title: 'Sales by shelf',
    type: 'bar',
    query: { dataset: 'sales', dimensions: ['shelf'], measures: ['sold', 'cents'], time: { field: 'at' } },
  });

  async function expectTheSourcesNumbers() {
    const expected = await clickhouse.rows<{ shelf: string; sold: number; cents: number }>(
      `SELECT shelf, toFloat64(count()) AS sold, toFloat64(sum(s.cents)) AS cents
       FROM shop.sales s JOIN shop.items ON item = id GROUP BY shelf ORDER BY shelf`,
    );
    await expect
      .poll(() => cellsOf(page, 'Exact numbers'))
      .toEqual(
        expected.map(({ shelf, sold, cents }) => [shelf, sold.toLocaleString('en'), cents.toLocaleString('en')]),
      );
  }

  await page.goto('/charts/shelves');
  await expect(page.getByText('Answered from the source')).toBeVisible();
  await expectTheSourcesNumbers();

  await page.getByRole('link', { name: 'Materialize' }).click();
  const rowCount = page.getByRole('group', { name: 'Row count' });
  await expect(rowCount).toContainText('Estimate≈ 120');
  await expect(page.getByRole('table', { name: 'Sample rows' })).toContainText('books');
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('GROUP BY');
  await page.getByRole('button', { name: 'Count exactly' }).click();
  await expect(rowCount).toContainText('Exact120');
  expect(await clickhouse.send('EXISTS DATABASE viewkeeper')).toBe('0\n');

  await page.getByRole('textbox', { name: 'Name' }).fill('by_shelf');
  await page.getByRole('button', { name: 'Save and build' }).click();
  await page.getByRole('link', { name: 'Open the chart' }).click();
  await expect(page.getByText('Answered from the rollup by_shelf', { exact: true })).toBeVisible();
  await expectTheSourcesNumbers();
  expect(await clickhouse.send('SELECT count() FROM viewkeeper.by_shelf')).toBe('120\n');

  await test.step('it follows a change of its source, and is refreshed unasked', async () => {
    await clickhouse.run(`INSERT INTO shop.sales VALUES ('2024-02-10 12:00:00', 1, 123456)`);
    await page.reload();
    await expectTheSourcesNumbers();
    await expect.poll(() => clickhouse.send('SELECT count() FROM viewkeeper.by_shelf')).toBe('121\n');
  });

  await page.getByRole('link', { name: 'Views', exact: true }).click();
  await expect(page.getByRole('row', { name: 'viewkeeper.by_shelf' })).toContainText('Managed');
});
