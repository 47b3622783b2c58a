import { mock } from 'node:test';
import { closeWarehouses } from '@/lib/connections/pool';
import { DAY, DAY_SECONDS } from '@/lib/core/time';
import { scanAndLint } from '@/lib/doctor/lint/scan';
import { floorTo } from '@/lib/monitor/logs/buckets';
import { closeStore, openStore } from '@/lib/store/open';
import { store } from '@/lib/store/store';
import { pruneStore } from '@/lib/worker/prune';
import { buildEstate } from '../estate';
import type { Bench, Suite } from '../harness/bench';
import { formatTime } from '../harness/results';
import { megabytes } from '../harness/store-size';
import { median, timed } from '../harness/timing';
import type { Viewkeeper } from '../harness/viewkeeper';
import { DATASET, saveOrders } from './history/orders';
import { CHARTS, CONNECTION, simulator } from './history/simulate';

const VIEWS = 10;
/** A month past the last thinning, at 100 days. */
const DAYS = 130;
const MONTH = 30;
/** Of the growth in the first month. What is left is a row a day in the reports' totals. */
const LEVEL_SHARE = 0.1;
const QUICK_MS = 250;
const DATA = `${VIEWS} views, ${DAYS} days`;

export const suite: Suite = {
  async run(bench) {
    const clickhouse = await bench.emptyClickHouse();
    const [team = ''] = (await buildEstate(clickhouse.run, VIEWS)).teams;
    const dataDir = await bench.scratch();
    const first = await bench.viewkeeper({ clickhouse, dataDir });
    await saveOrders(first, team);
    for (const name of CHARTS) {
      const query = { dataset: DATASET, dimensions: ['shop'], measures: [name] };
      await first.api.charts.save({ name, title: name, type: 'bar', query });
    }
    await first.api.dashboards.save({ name: 'sales', title: 'Sales', charts: CHARTS.map((chart) => ({ chart })) });
    await clickhouse.run('SYSTEM FLUSH LOGS');
    await first.stop();

    recordSizes(bench, await writeHistory(dataDir));
    await timeRoutes(bench, await bench.viewkeeper({ clickhouse, dataDir }), `${team}.daily_mv`);
  },
};

/** Gives the store's size at the start and after each day. The last is yesterday. */
async function writeHistory(dataDir: string): Promise<number[]> {
  const firstDay = floorTo(Date.now(), DAY) - DAYS * DAY;
  await openStore(dataDir);
  try {
    await scanAndLint(CONNECTION);
    // What was seen today would stand in the way of a history that begins earlier.
    await store().healthSample.deleteMany();
    await store().scanSpan.deleteMany();
    await store().viewTally.deleteMany();
    const liveDay = await simulator(firstDay);
    mock.timers.enable({ apis: ['Date'], now: firstDay });
    const sizes = [await fileBytes()];
    for (let day = firstDay; sizes.length <= DAYS; day += DAY) {
      mock.timers.setTime(day + DAY);
      await liveDay(day);
      await pruneStore();
      sizes.push(await fileBytes());
    }
    return sizes;
  } finally {
    mock.timers.reset();
    await closeWarehouses();
    await closeStore();
  }
}

/** Free pages included, since the file never gives them back. */
async function fileBytes(): Promise<number> {
  const [{ bytes }] = await store().$queryRaw<
    [{ bytes: bigint }]
  >`SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size`;
  return Number(bytes);
}

function recordSizes(bench: Bench, sizes: readonly number[]): void {
  const after = (day: number): number => sizes[day] ?? NaN;
  const months = [MONTH, 2 * MONTH, 3 * MONTH, DAYS];
  bench.record({
    work: `Store after ${months.join(', ')} days`,
    data: DATA,
    ours: months.map((day) => megabytes(after(day))).join(', '),
    details: { sizes },
  });
  const [early, late] = [after(MONTH) - after(0), after(DAYS) - after(DAYS - MONTH)];
  bench.record({
    work: 'Growth of the store in the last month',
    data: DATA,
    ours: megabytes(late),
    against: 'the first month',
    baseline: megabytes(early),
    ratio: `${((100 * late) / early).toFixed(1)}%`,
    target: { text: `under ${100 * LEVEL_SHARE}%`, isMet: late < early * LEVEL_SHARE },
  });
}

async function timeRoutes(bench: Bench, { call }: Viewkeeper, view: string): Promise<void> {
  const C = `/connections/${CONNECTION}`;
  const range = `rangeSeconds=${90 * DAY_SECONDS}`;
  const date = (daysAgo: number): string => new Date(Date.now() - daysAgo * DAY).toISOString().slice(0, 10);
  const report = `${C}/report?from=${date(90)}&to=${date(1)}`;
  await call('POST', `${C}/scan`);
  // Routes would be quick, too, if the history were not there.
  const { routed } = await call<{ routed: { current: { queries: number } } }>('GET', report);
  const expected = 90 * 16 * CHARTS.length;
  if (routed.current.queries !== expected)
    throw new Error(`The report has ${routed.current.queries} of ${expected} queries`);

  const routes = {
    overview: `${C}/overview?${range}`,
    views: `${C}/views`,
    lag: `${C}/views/${view}/lag?${range}`,
    "a view's runs": `${C}/views/${view}/runs`,
    "a view's usage": `${C}/views/${view}/usage?${range}`,
    runs: `${C}/runs`,
    timeline: `${C}/runs/timeline?${range}`,
    usage: `${C}/usage?${range}`,
    report,
    charts: '/charts',
    audit: '/audit',
  };
  const medians: [string, number][] = [];
  for (const [name, route] of Object.entries(routes)) {
    const times: number[] = [];
    for (let run = 0; run < 5; run++) times.push((await timed(() => call('GET', route))).ms);
    medians.push([name, median(times)]);
  }
  const [name, ms] = medians.reduce((slowest, each) => (each[1] > slowest[1] ? each : slowest));
  bench.log(medians.map(([each, time]) => `${each} ${formatTime(time)}`).join(', '));
  bench.record({
    work: `The slowest of ${medians.length} routes of the pages, over 90 days`,
    data: DATA,
    ours: `${formatTime(ms)} (${name})`,
    target: { text: `under ${QUICK_MS} ms`, isMet: ms < QUICK_MS },
    details: Object.fromEntries(medians),
  });
}
