import { closeWarehouses } from '@/lib/connections/pool';
import { querySchema, type QueryInput } from '@/lib/datasets/query-schema';
import { resolveQuery } from '@/lib/datasets/resolve-query';
import { observeDataset, type Observed } from '@/lib/rollups/observe';
import { routedSql } from '@/lib/rollups/routed-sql';
import type { RollupInput } from '@/lib/rollups/schema';
import { survey } from '@/lib/rollups/survey';
import { display } from '@/lib/sql/template';
import { closeStore, openStore } from '@/lib/store/open';
import { assertSameRows } from '../harness/agree';
import type { Bench, Suite } from '../harness/bench';
import { changeEvents, EVENTS_DATASET, loadEvents } from '../harness/events';
import { formatTime } from '../harness/results';
import { median, timed } from '../harness/timing';
import { asking, buildRollup } from './charts/ask';

const ROLLUPS = 100;
/** Choosing reads no rows. It depends on the partitions, of which this has as many as the full size. */
const ROWS = 20_000;
const RUNS = 1001;
const TARGET_MS = 1;

const CHART = {
  dataset: 'events',
  dimensions: ['country'],
  time: { field: 'at', grain: 'month', from: '2025-02-01', to: '2025-04-01' },
  measures: ['revenue'],
  filters: [{ field: 'device', op: 'in', values: ['phone', 'tablet'] }],
} satisfies QueryInput;
const SELECT = `SELECT toString(toStartOfMonth(e.at)) AS at, country, sum(amount) AS revenue FROM shop.events AS e
  WHERE e.at >= '2025-02-01' AND e.at < '2025-04-01' AND device IN ('phone', 'tablet') GROUP BY 1, 2`;

/** Each set of the four dimensions, with several grains and measures. No two are alike. */
function rollupAt(index: number): RollupInput {
  const kind = Math.floor(index / 16);
  return {
    dataset: 'events',
    dimensions: ['country', 'device', 'category', 'brand'].filter((_, bit) => (index >> bit) & 1),
    time: { field: 'at', grain: (['day', 'month', 'hour', 'week'] as const)[kind % 4] ?? 'day' },
    measures: kind < 4 ? ['revenue', 'events'] : ['revenue'],
  };
}

/** All that lies between the fingerprints and the statement. */
async function choose(observed: Observed): Promise<{ sql: string; matching: number }> {
  const now = Date.now();
  const query = resolveQuery(observed.model, querySchema.parse(CHART), now);
  const { plans, rejected } = await survey(observed, query, now);
  const [best] = plans;
  if (!best || plans.length + rejected.length !== ROLLUPS) throw new Error(`No choice: ${JSON.stringify(rejected)}`);
  return { sql: display(routedSql(query, best)), matching: plans.length };
}

async function timeChoosing(bench: Bench, work: string, runs: number, prepare: () => Promise<Observed>): Promise<void> {
  const clickhouse = await bench.clickhouse();
  const times: number[] = [];
  for (let run = 1; run <= runs; run++) {
    const observed = await prepare();
    const { value, ms } = await timed(() => choose(observed));
    times.push(ms);
    if (run < runs) continue;
    assertSameRows(await clickhouse.rows(value.sql), await clickhouse.rows(SELECT));
    bench.record({
      work,
      data: `${value.matching} of them match`,
      ours: formatTime(median(times)),
      target: runs === RUNS ? { text: `under ${TARGET_MS} ms`, isMet: median(times) < TARGET_MS } : undefined,
      details: { times },
    });
  }
}

export const suite: Suite = {
  run: async (bench) => {
    const clickhouse = await bench.clickhouse();
    await bench.data('shop', `events_${ROWS}`, (into) => loadEvents(clickhouse, into, ROWS));
    const viewkeeper = await bench.viewkeeper();
    await viewkeeper.api.datasets.save({ name: 'events', ...EVENTS_DATASET });
    for (let index = 0; index < ROLLUPS; index++) await buildRollup(viewkeeper, `r${index}`, rollupAt(index));

    const { ours, check } = asking(viewkeeper, CHART);
    const times: number[] = [];
    for (let run = 0; run < 101; run++) times.push((await timed(ours)).ms);
    check(await ours(), await clickhouse.rows(SELECT));
    const work = `A whole chart of a dataset with ${ROLLUPS} rollups`;
    bench.record({ work, data: 'small events', ours: formatTime(median(times)), details: { times } });

    // No route of the API does only the choosing, so this process takes over the store.
    await viewkeeper.stop();
    await openStore(viewkeeper.dataDir);
    bench.defer(() => closeWarehouses().then(closeStore));
    const observe = (): Promise<Observed> => observeDataset(querySchema.parse(CHART));
    const observed = await observe();
    const choosing = `Choosing among ${ROLLUPS} rollups and writing the SQL`;
    await timeChoosing(bench, choosing, RUNS, () => Promise.resolve(observed));
    await timeChoosing(bench, `${choosing}, first after a write`, 21, () => changeEvents(clickhouse, 40).then(observe));
  },
};
