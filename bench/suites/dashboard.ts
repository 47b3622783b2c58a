import { messageOf } from '@/lib/core/errors';
import type { QueryInput } from '@/lib/datasets/query-schema';
import type { Answer } from '@/lib/rollups/schema';
import { assertSameRows } from '../harness/agree';
import type { Bench, Suite } from '../harness/bench';
import { JOINED_ROLLUPS, startWithDatasets, type JoinedRollup } from '../harness/joined-rollups';
import { formatTime } from '../harness/results';
import { percentile, timed } from '../harness/timing';
import type { Viewkeeper } from '../harness/viewkeeper';
import { assertRoute, buildRollup } from './charts/ask';
import { signInViewer, type Viewer } from './charts/viewers';

const USERS = 20;
const CHARTS = 30;
const ROUNDS = 2;
const MONTHS = { events: ['2025-01', '2025-02', '2025-03'], flights: ['2001-01', '2001-02', '2001-03'] };

interface Tile {
  chart: string;
  query: QueryInput;
  expected: Record<string, unknown>[];
}

/** Totals, series and breakdowns of each measure, from three starting dates. No two are alike. */
async function tilesOf(bench: Bench, { data, rollup, select }: JoinedRollup): Promise<Tile[]> {
  const clickhouse = await bench.clickhouse();
  const { field } = rollup.time;
  await clickhouse.run(`CREATE TABLE default.${data} ENGINE = Memory AS ${select}`);
  const [first, last] = [rollup.dimensions.slice(0, 1), rollup.dimensions.slice(-1)];
  const shapes = [
    { dimensions: [] },
    { dimensions: first },
    { dimensions: [], grain: 'day' as const, bucket: 'day' },
    { dimensions: [], grain: 'week' as const, bucket: 'toMonday(day)' },
    { dimensions: last, grain: 'month' as const, bucket: 'toStartOfMonth(day)' },
  ];
  const tiles: Tile[] = [];
  for (const from of MONTHS[data].map((month) => `${month}-01`)) {
    for (const measure of rollup.measures) {
      for (const { dimensions, grain, bucket } of shapes) {
        const columns = [...(bucket ? [`${bucket} AS ${field}`] : []), ...dimensions, `sum(${measure}) AS ${measure}`];
        tiles.push({
          chart: `${data}-${tiles.length}`,
          query: { dataset: data, dimensions, measures: [measure], time: { field, grain, from } },
          expected: await clickhouse.rows(
            `SELECT ${columns.join(', ')} FROM default.${data} WHERE day >= '${from}' GROUP BY ALL`,
          ),
        });
      }
    }
  }
  if (tiles.length !== CHARTS) throw new Error(`There are ${tiles.length} charts`);
  return tiles;
}

interface Visit {
  /** From the opening of the dashboard. */
  answers: { tile: Tile; answer: Answer; ms: number }[];
  errors: string[];
  ms: number;
}

async function open(viewer: Viewer, dashboard: string, tiles: readonly Tile[], cache: boolean): Promise<Visit> {
  const openedAt = performance.now();
  const answers: Visit['answers'] = [];
  const errors: string[] = [];
  const note = (error: unknown): number => errors.push(messageOf(error));
  const ask = async (tile: Tile): Promise<void> => {
    const answer = await viewer<Answer>('POST', '/query', { ...tile.query, chart: tile.chart, dashboard, cache });
    answers.push({ tile, answer, ms: performance.now() - openedAt });
  };
  const { ms } = await timed(async () => {
    await viewer('GET', `/dashboards/${dashboard}`).catch(note);
    await Promise.all(tiles.map((tile) => ask(tile).catch(note)));
  });
  return { answers, errors, ms };
}

async function measure(bench: Bench, viewkeeper: Viewkeeper, viewers: Viewer[], joined: JoinedRollup): Promise<void> {
  const { data, rollup } = joined;
  await buildRollup(viewkeeper, `${data}_daily`, rollup);
  const tiles = await tilesOf(bench, joined);
  for (const { chart, query } of tiles)
    await viewkeeper.api.charts.save({ name: chart, title: chart, type: 'table', query });
  await viewkeeper.api.dashboards.save({ name: data, title: data, charts: tiles.map(({ chart }) => ({ chart })) });

  for (const cache of [false, true]) {
    const visits: Visit[] = [];
    // The cache starts empty, and a second round would only read it.
    for (let round = 0; round < (cache ? 1 : ROUNDS); round++) {
      visits.push(...(await Promise.all(viewers.map((viewer) => open(viewer, data, tiles, cache)))));
    }
    const answers = visits.flatMap((visit) => visit.answers);
    for (const { tile, answer } of answers) {
      assertRoute(answer, 'rollup');
      assertSameRows(answer.rows, tile.expected);
    }
    const errors = visits.flatMap((visit) => visit.errors);
    const [chartMs, dashboardMs] = [answers.map(({ ms }) => ms), visits.map(({ ms }) => ms)];
    const spread = (times: number[]): string =>
      `p50 ${formatTime(percentile(times, 0.5))}, p95 ${formatTime(percentile(times, 0.95))}`;
    bench.record({
      work: `${USERS} users opening a ${CHARTS}-chart dashboard at once, result cache ${cache ? 'on and empty' : 'off'}`,
      data,
      ours: `a chart: ${spread(chartMs)}; all ${CHARTS}: ${spread(dashboardMs)}; ${errors.length} errors`,
      target: { text: 'no errors', isMet: errors.length === 0 },
      details: { chartMs, dashboardMs, errors },
    });
  }
}

export const suite: Suite = {
  run: async (bench) => {
    const viewkeeper = await startWithDatasets(bench);
    const viewers: Viewer[] = [];
    while (viewers.length < USERS) viewers.push(await signInViewer(viewkeeper, `viewer${viewers.length}`));
    for (const joined of JOINED_ROLLUPS) await measure(bench, viewkeeper, viewers, joined);
  },
};
