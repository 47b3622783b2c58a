import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@/lib/core/errors';
import { formatNumber } from '@/lib/core/figures';
import { HOUR, MINUTE, SECOND } from '@/lib/core/time';
import { buildEstate, insertOrders } from '../estate';
import type { Bench, Suite } from '../harness/bench';
import { megabytes, storeBytes } from '../harness/store-size';
import { median } from '../harness/timing';
import { DATASET, saveOrders } from './history/orders';

interface Sample {
  ms: number;
  rss: number;
  store: number;
}

const C = '/connections/default';
const PAGES = [`${C}/overview`, `${C}/views`, `${C}/runs`, `${C}/lineage`, `${C}/findings`, `${C}/report`, '/charts'];
const SAMPLES = 120;
const QUARTERS = [0, 1, 2, 3];
/** Of the second quarter's memory, as the first is spent warming up. */
const MEMORY_DRIFT = 1.15;
/** The write-ahead log is emptied about this often, so smaller differences say nothing. */
const STORE_NOISE_BYTES = 4e6;

export const suite: Suite = {
  isOptIn: true,
  async run(bench) {
    const { minutes, views } = bench.soak;
    const clickhouse = await bench.emptyClickHouse();
    bench.log(`Building ${views} views`);
    const { teams, managed } = await buildEstate(clickhouse.run, views);
    const [team = ''] = teams;
    const server = await bench.viewkeeper({ clickhouse });
    for (const { id, sql } of managed) await server.call('PUT', `${C}/views/${id}`, { sql });
    await saveOrders(server, team);

    const startedAt = performance.now();
    const elapsed = (): number => performance.now() - startedAt;
    const turns: Record<string, number> = {};
    const failures: string[] = [];
    async function keep(name: string, restMs: number, work: (turn: number) => unknown): Promise<void> {
      for (let turn = 0; elapsed() < minutes * MINUTE; turn++) {
        try {
          await work(turn);
          turns[name] = (turns[name] ?? 0) + 1;
        } catch (error) {
          failures.push(`${name}: ${messageOf(error)}`);
        }
        await sleep(restMs);
      }
    }

    const samples: Sample[] = [];
    await Promise.all([
      keep('inserts', SECOND / 2, (turn) =>
        clickhouse.run(insertOrders(turn % 10 === 0 ? team : (teams[turn % teams.length] ?? team))),
      ),
      keep('scans', 10 * SECOND, () => server.call('POST', `${C}/scan`)),
      keep('refreshes', 15 * SECOND, () => server.api.rollups.refresh({ name: DATASET, wait: true })),
      // No two are alike, so each adds to whatever is kept by query.
      keep('chart queries', SECOND / 10, (turn) =>
        server.api.charts.query({
          dataset: DATASET,
          dimensions: ['shop'],
          measures: [turn % 10 === 0 ? 'largest' : 'revenue', 'buyers'],
          limit: 100 + (turn % 90_000),
        }),
      ),
      keep('page loads', SECOND, async (turn) => {
        await server.call('GET', PAGES[turn % PAGES.length] ?? '');
        const page = await fetch(`${server.url}/sign-in`);
        await page.arrayBuffer();
        if (!page.ok) throw new Error(`The page answered ${page.status}`);
      }),
      keep('samples', (minutes * MINUTE) / SAMPLES, () =>
        samples.push({ ms: elapsed(), rss: server.memory().now, store: storeBytes(server.dataDir) }),
      ),
    ]);

    const data = `${formatNumber(views)} views, ${minutes} min`;
    const done = Object.entries(turns).filter(([name]) => name !== 'samples');
    bench.record({
      work: 'Work done',
      data,
      ours: [...done.map(([name, count]) => `${formatNumber(count)} ${name}`), `${failures.length} failed`].join(', '),
      target: { text: 'no errors', isMet: failures.length === 0 },
      details: { turns, failures: failures.slice(0, 20) },
    });
    if (failures[0] !== undefined) bench.log(`The first failure: ${failures[0]}`);
    recordTrends(bench, data, samples);
  },
};

function recordTrends(bench: Bench, data: string, samples: readonly Sample[]): void {
  const size = samples.length / QUARTERS.length;
  const byQuarter = (field: keyof Sample): number[] =>
    QUARTERS.map((i) => median(samples.slice(i * size, (i + 1) * size).map((sample) => sample[field])));
  const [rss, store, ms] = [byQuarter('rss'), byQuarter('store'), byQuarter('ms')];
  const rise = (values: number[], from: number, to: number): number => (values[to] ?? NaN) - (values[from] ?? NaN);
  const drift = (rss[3] ?? NaN) / (rss[1] ?? NaN);
  bench.record({
    work: 'Resident memory, by quarter of the run',
    data,
    ours: rss.map(megabytes).join(', '),
    ratio: `${drift.toFixed(2)}× the second`,
    target: { text: `last within ${MEMORY_DRIFT}× the second`, isMet: drift <= MEMORY_DRIFT },
    details: { samples },
  });
  // Nothing is old enough to be pruned, so it has to grow. The history suite shows where that ends.
  bench.record({
    work: 'Store, by quarter of the run',
    data,
    ours: store.map(megabytes).join(', '),
    ratio: `${megabytes((rise(store, 1, 3) / rise(ms, 1, 3)) * HOUR)} an hour`,
    target: { text: 'grows no faster at the end', isMet: rise(store, 2, 3) <= rise(store, 1, 2) + STORE_NOISE_BYTES },
  });
}
