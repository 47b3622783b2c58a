import { setTimeout as sleep } from 'node:timers/promises';
import { formatNumber } from '@/lib/core/figures';
import { buildEstate, PARTITIONS_PER_TEAM, type Estate } from '../../estate';
import type { Bench } from '../../harness/bench';
import type { ClickHouse } from '../../harness/clickhouse';
import type { Viewkeeper } from '../../harness/viewkeeper';

export const connection = 'default';
const BUILD_LIMIT_MS = 600_000;

/** An estate on a server of its own, and the Viewkeeper that watches it. */
export interface Site extends Estate {
  views: number;
  label: string;
  clickhouse: ClickHouse;
  viewkeeper: Viewkeeper;
}

/** Every view has been built, read and scanned. The connection is paused, so that only what is timed reaches the server. */
export async function openSite(bench: Bench, views: number): Promise<Site> {
  bench.log(`Creating ${formatNumber(views)} views`);
  const clickhouse = await bench.emptyClickHouse();
  const estate = await buildEstate(clickhouse.run, views);
  for (const team of estate.teams) {
    await clickhouse.run(`SELECT * FROM ${team}.daily_mv, ${team}.by_shop, ${team}.top_users LIMIT 1`);
  }
  const viewkeeper = await bench.viewkeeper({ clickhouse });
  const label = `${formatNumber(views)} views, ${formatNumber(estate.teams.length * PARTITIONS_PER_TEAM)} partitions`;
  const site = { views, label, clickhouse, viewkeeper, ...estate };
  for (const { id, sql } of estate.managed) await viewkeeper.api.sqlViews.save({ connection, id, sql });
  for (const { id } of estate.managed) await awaitBuild(viewkeeper, id);
  await setPaused(site, true);
  await viewkeeper.api.views.scan({ connection });
  return site;
}

/** Lets the worker run, and waits until it has refreshed the managed views that fell behind meanwhile. */
export async function resume(site: Site): Promise<void> {
  const { api } = site.viewkeeper;
  await setPaused(site, false);
  const deadline = Date.now() + BUILD_LIMIT_MS;
  for (;;) {
    await api.views.scan({ connection });
    const { views } = await api.views.list({ connection });
    const behind = views.find(({ kind, health }) => kind === 'managed' && health !== 'fresh');
    if (!behind) return;
    if (Date.now() > deadline) throw new Error(`${behind.id} did not catch up: ${behind.reason}`);
    await sleep(3000);
  }
}

async function setPaused({ viewkeeper, clickhouse }: Site, paused: boolean): Promise<void> {
  await viewkeeper.api.connections.save({ connection, url: clickhouse.url, paused });
}

async function awaitBuild(viewkeeper: Viewkeeper, id: string): Promise<void> {
  const deadline = Date.now() + BUILD_LIMIT_MS;
  for (;;) {
    const { build } = await viewkeeper.api.sqlViews.get({ connection, id });
    if (build.state === 'ready') return;
    if (build.state === 'failed' || Date.now() > deadline) throw new Error(`${id} was not built: ${build.error}`);
    await sleep(250);
  }
}
