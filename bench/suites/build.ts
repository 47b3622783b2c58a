import type { Bench, Suite } from '../harness/bench';
import { assertRollupHolds, JOINED_ROLLUPS, startWithDatasets, type JoinedRollup } from '../harness/joined-rollups';
import type { Viewkeeper } from '../harness/viewkeeper';

async function compare(bench: Bench, viewkeeper: Viewkeeper, joined: JoinedRollup): Promise<void> {
  const { data, rollup, select, engine } = joined;
  const clickhouse = await bench.clickhouse();
  const [name, table] = [`${data}_daily`, `by_hand.${data}`];
  await clickhouse.run(`CREATE TABLE ${table} ENGINE = ${engine} EMPTY AS ${select}`);
  await bench.compare({
    work: 'First build of a rollup',
    data,
    against: 'one `INSERT SELECT`',
    target: data === 'events' ? { within: 1.5 } : undefined,
    runs: 3,
    warmUps: 0,
    prepare: () => clickhouse.run(`TRUNCATE TABLE ${table}`),
    // From the save, so that its checks and the wait in the queue count.
    ours: async () => {
      await viewkeeper.call('PUT', `/rollups/${name}`, rollup);
      await viewkeeper.call('POST', `/rollups/${name}/refresh`, { wait: true });
    },
    baseline: () => clickhouse.run(`INSERT INTO ${table} ${select}`),
    check: async () => {
      await assertRollupHolds(viewkeeper, clickhouse, joined, table);
      await viewkeeper.api.rollups.remove({ name });
    },
  });
}

export const suite: Suite = {
  run: async (bench) => {
    const viewkeeper = await startWithDatasets(bench);
    await (await bench.clickhouse()).run('CREATE DATABASE by_hand');
    for (const joined of JOINED_ROLLUPS) await compare(bench, viewkeeper, joined);
  },
};
