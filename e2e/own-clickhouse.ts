import { test as base } from '@playwright/test';
import { testClickHouse } from '@/testing/clickhouse-server';
import { startViewkeeper, type Viewkeeper } from './viewkeeper';

interface Servers {
  clickhouse: ReturnType<typeof testClickHouse>;
  viewkeeper: Viewkeeper;
}

/** An empty ClickHouse, Viewkeeper watching it with writes allowed, and a page signed in by the printed link. */
export const test = base.extend<Servers>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  clickhouse: async ({}, provide) => {
    const clickhouse = testClickHouse();
    await clickhouse.start();
    await provide(clickhouse);
    await clickhouse.dispose();
  },
  viewkeeper: async ({ clickhouse }, provide) => {
    const viewkeeper = await startViewkeeper({ flags: [`--clickhouse=${clickhouse.address()}`, '--allow-writes'] });
    await provide(viewkeeper);
    await viewkeeper.dispose();
  },
  baseURL: ({ viewkeeper }, provide) => provide(viewkeeper.url),
  page: async ({ page, viewkeeper }, provide) => {
    await page.goto(viewkeeper.signInLink);
    await provide(page);
  },
});
