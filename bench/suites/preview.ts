import { formatNumber } from '@/lib/core/figures';
import type { Preview, RollupInput } from '@/lib/rollups/schema';
import type { Bench, Suite } from '../harness/bench';
import { FLIGHTS_DATASET } from '../harness/flights';
import { JOINED_ROLLUPS, startWithDatasets, type JoinedRollup } from '../harness/joined-rollups';
import type { Viewkeeper } from '../harness/viewkeeper';

const TOLERANCE = 0.05;
const BUCKETS = { hour: 'toStartOfHour', day: 'toDate', week: 'toMonday', month: 'toStartOfMonth' };

interface Grouping {
  grain?: keyof typeof BUCKETS;
  dimensions: (keyof typeof FLIGHTS_DATASET.dimensions)[];
}

const TYPICAL: readonly Grouping[] = [
  { grain: 'day', dimensions: ['origin'] },
  { grain: 'day', dimensions: ['state'] },
  { grain: 'day', dimensions: ['origin', 'destination'] },
  { grain: 'month', dimensions: ['state', 'destination'] },
  { grain: 'week', dimensions: ['city', 'band'] },
  { grain: 'hour', dimensions: ['state'] },
  { grain: 'hour', dimensions: ['origin', 'destination'] },
  { dimensions: ['destination', 'band'] },
];

const preview = (viewkeeper: Viewkeeper, rollup: RollupInput): Promise<Preview> =>
  viewkeeper.call('POST', '/rollups/preview', rollup);

async function compareSpeed(bench: Bench, viewkeeper: Viewkeeper, joined: JoinedRollup): Promise<void> {
  const { data, rollup, select } = joined;
  const clickhouse = await bench.clickhouse();
  await bench.compare({
    work: 'Row-count preview',
    data,
    against: 'the exact count',
    target: data === 'events' ? { faster: 10 } : undefined,
    runs: 9,
    baselineRuns: 3,
    ours: () => preview(viewkeeper, rollup),
    baseline: () => clickhouse.number(`SELECT count() FROM (${select})`),
    check: ({ rows }, exact) => {
      if (Math.abs(rows / exact - 1) > TOLERANCE) throw new Error(`The preview has ${rows} rows, and not ${exact}`);
    },
  });
}

async function compareRows(bench: Bench, viewkeeper: Viewkeeper, { grain, dimensions }: Grouping): Promise<void> {
  const time = grain && { field: 'departed', grain };
  const { rows, basis } = await preview(viewkeeper, { dataset: 'flights', dimensions, time, measures: ['flights'] });
  // A rollup keeps the rows of each source partition apart.
  const keys = [
    'toDate(f.date)',
    ...(grain ? [`${BUCKETS[grain]}(f.date)`] : []),
    ...dimensions.map((name) => FLIGHTS_DATASET.dimensions[name].sql),
  ];
  const clickhouse = await bench.clickhouse();
  const exact = await clickhouse.number(`SELECT count() FROM (
    SELECT 1 FROM air.flights AS f LEFT JOIN air.airports AS o ON f.origin = o.iata GROUP BY ${keys.join(', ')})`);
  const error = rows / exact - 1;
  bench.record({
    work: `Previewed rows by ${[grain ?? [], dimensions].flat().join(', ')}`,
    data: 'flights',
    ours: formatNumber(rows),
    against: 'the exact count',
    baseline: formatNumber(exact),
    ratio: `${error > 0 ? '+' : ''}${(error * 100).toFixed(1)}%`,
    target: { text: `within ${TOLERANCE * 100}%`, isMet: Math.abs(error) <= TOLERANCE },
    details: { rows, exact, basis },
  });
}

export const suite: Suite = {
  run: async (bench) => {
    const viewkeeper = await startWithDatasets(bench);
    for (const joined of JOINED_ROLLUPS) await compareSpeed(bench, viewkeeper, joined);
    for (const grouping of TYPICAL) await compareRows(bench, viewkeeper, grouping);
  },
};
