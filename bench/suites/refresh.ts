import type { Bench, Suite } from '../harness/bench';
import type { ClickHouse } from '../harness/clickhouse';
import { assertRollupHolds, JOINED_ROLLUPS, startWithDatasets, type JoinedRollup } from '../harness/joined-rollups';
import type { Viewkeeper } from '../harness/viewkeeper';

async function refreshNative(clickhouse: ClickHouse, view: string): Promise<void> {
  await clickhouse.run(`SYSTEM REFRESH VIEW ${view}`);
  await clickhouse.run(`SYSTEM WAIT VIEW ${view}`);
}

async function compare(bench: Bench, viewkeeper: Viewkeeper, joined: JoinedRollup): Promise<void> {
  const { data, rollup, select, engine, change } = joined;
  const clickhouse = await bench.clickhouse();
  const [name, view] = [`${data}_daily`, `native.${data}`];
  const refresh = (): Promise<{ refreshedPartitions: string[] }> =>
    viewkeeper.call('POST', `/rollups/${name}/refresh`, { wait: true });
  await viewkeeper.api.rollups.save({ name, ...rollup });
  await refresh();
  await clickhouse.run(`CREATE MATERIALIZED VIEW ${view} REFRESH EVERY 10 YEAR
    ENGINE = ${engine} EMPTY AS ${select}`);
  await bench.compare({
    work: 'Refresh after one partition changed',
    data,
    against: 'a native refreshable view',
    target: data === 'events' ? { faster: 35 } : undefined,
    runs: 15,
    baselineRuns: 3,
    warmUps: 5,
    prepare: () => change(clickhouse),
    ours: refresh,
    baseline: () => refreshNative(clickhouse, view),
    check: async ({ refreshedPartitions }) => {
      if (refreshedPartitions.length !== 1) throw new Error(`It refreshed ${refreshedPartitions.length} partitions`);
      await assertRollupHolds(viewkeeper, clickhouse, joined, view);
    },
  });
}

export const suite: Suite = {
  run: async (bench) => {
    const viewkeeper = await startWithDatasets(bench);
    await (await bench.clickhouse()).run('CREATE DATABASE native');
    for (const joined of JOINED_ROLLUPS) await compare(bench, viewkeeper, joined);
  },
};
