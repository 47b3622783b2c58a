import type { Bench, Suite } from '../harness/bench';
import { JOINED_ROLLUPS, startWithDatasets, type JoinedRollup } from '../harness/joined-rollups';
import type { Target } from '../harness/results';
import type { Viewkeeper } from '../harness/viewkeeper';
import { asking, buildRollup } from './charts/ask';
import { compareWithProjections } from './charts/projections';

/** A sum by a joined dimension and an exact distinct count, each beside its SQL on the source. */
const CHARTS = {
  events: {
    dimension: 'category',
    measure: 'revenue',
    select: `SELECT i.category AS category, sum(e.amount) AS revenue
      FROM shop.events AS e LEFT JOIN shop.items AS i ON e.item_id = i.id GROUP BY category ORDER BY category`,
    sources: "database = 'shop' AND table IN ('events', 'items')",
    distinct: 'users',
    selectDistinct: 'SELECT uniqExact(user_id) AS users FROM shop.events',
  },
  flights: {
    dimension: 'state',
    measure: 'miles',
    select: `SELECT o.state AS state, sum(f.distance) AS miles
      FROM air.flights AS f LEFT JOIN air.airports AS o ON f.origin = o.iata GROUP BY state ORDER BY state`,
    sources: "database = 'air' AND table IN ('flights', 'airports')",
    distinct: 'destinations',
    selectDistinct: 'SELECT uniqExact(destination) AS destinations FROM air.flights',
  },
};

/** Node compiles a path only once it has run some hundred times, as it has on any server in use. */
const WARM_UPS = 500;

async function compareJoined(bench: Bench, viewkeeper: Viewkeeper, joined: JoinedRollup): Promise<void> {
  const { data, rollup, change } = joined;
  const { dimension, measure, select, sources } = CHARTS[data];
  const clickhouse = await bench.clickhouse();
  const name = `${data}_daily`;
  const aim = (target: Target): Target | undefined => (data === 'events' ? target : undefined);
  const chart = { dataset: data, dimensions: [dimension], measures: [measure] };
  const onSource = { data, against: 'the source', baselineRuns: 3, baseline: () => clickhouse.rows(select) };
  await buildRollup(viewkeeper, name, rollup);

  await bench.compare({
    work: 'A joined chart, routed',
    ...onSource,
    target: aim({ faster: 100 }),
    runs: 101,
    warmUps: data === 'events' ? WARM_UPS : 10,
    ...asking(viewkeeper, chart),
  });
  await bench.compare({
    work: 'A joined chart, routed',
    data,
    against: 'hand-written SQL on the rollup, and one `system.parts` query',
    target: aim({ within: 1.5 }),
    runs: 201,
    ...asking(viewkeeper, chart),
    baseline: async () => {
      await clickhouse.rows(`SELECT table, partition_id, sum(rows), max(max_block_number), max(data_version)
        FROM system.parts WHERE active AND ${sources} GROUP BY table, partition_id`);
      return clickhouse.rows(`SELECT by_${dimension} AS ${dimension}, sum(sum_${measure}) AS ${measure}
        FROM viewkeeper.${name} GROUP BY ${dimension} ORDER BY ${dimension}`);
    },
  });
  await bench.compare({
    work: 'A joined chart with one partition stale',
    ...onSource,
    target: aim({ faster: 30 }),
    runs: 21,
    warmUps: 2,
    // Written to before every chart, as the newest partition is, so that no earlier read of fingerprints holds.
    prepare: () => change(clickhouse),
    ...asking(viewkeeper, chart, 'hybrid'),
  });
}

async function compareDistinct(bench: Bench, viewkeeper: Viewkeeper, { data, rollup }: JoinedRollup): Promise<void> {
  const { distinct, selectDistinct } = CHARTS[data];
  const clickhouse = await bench.clickhouse();
  await buildRollup(viewkeeper, `${data}_${distinct}`, { dataset: data, time: rollup.time, measures: [distinct] });
  await bench.compare({
    work: 'An exact distinct count, routed',
    data,
    against: '`uniqExact` on the source',
    target: data === 'events' ? { faster: 15 } : undefined,
    runs: 21,
    baselineRuns: 3,
    warmUps: 3,
    ...asking(viewkeeper, { dataset: data, measures: [distinct] }),
    baseline: () => clickhouse.rows(selectDistinct),
  });
}

export const suite: Suite = {
  run: async (bench) => {
    const viewkeeper = await startWithDatasets(bench);
    for (const joined of JOINED_ROLLUPS) {
      await compareJoined(bench, viewkeeper, joined);
      await compareDistinct(bench, viewkeeper, joined);
    }
    await compareWithProjections(bench, viewkeeper);
  },
};
