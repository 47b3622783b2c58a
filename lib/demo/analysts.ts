import { createHash } from 'node:crypto';
import { listCharts } from '@/lib/charts/charts';
import { compareWithSource } from '@/lib/charts/compare';
import { runQuery } from '@/lib/charts/run-query';
import { DEMO_CONNECTION } from '@/lib/connections/schema';
import { sumBy } from '@/lib/core/collections';
import { DAY } from '@/lib/core/time';
import {
  querySchema,
  type Filter,
  type Grain,
  type Query,
  type QueryInput,
  type TimeRange,
} from '@/lib/datasets/query-schema';
import { shapeOf } from '@/lib/reports/shape';
import type { NamedQuery } from '@/lib/rollups/coverage';
import type { Answer } from '@/lib/rollups/schema';
import { store } from '@/lib/store/store';
import { FLIGHTS, SHOP } from './dashboards';

// What the demo's analysts ask. The advisor is measured on this mix, so it must not be adjusted to suit the advisor.

export const ANALYST_TURN_MS = 6000;
/** What they may read on average, which bounds the cost of an idle demo, and how much of it they may save up. */
export const ROWS_PER_TURN = 250_000;
const MAX_SAVED_ROWS = 24_000_000;

const EXPLORES = 0.1;
const CHANGES_RANGE = 0.35;
const FILTERS = 0.25;

/** What people use of a dataset, each list from the most popular down. */
interface Habits {
  dataset: string;
  time: string;
  dimensions: string[];
  measures: string[];
  filters: [field: string, values: string[]][];
}

const HABITS: Habits[] = [
  {
    dataset: FLIGHTS,
    time: 'departed',
    dimensions: ['state', 'origin', 'haul', 'destinationCity', 'hour', 'destination'],
    measures: ['flights', 'lateShare', 'averageDelay', 'miles', 'worstDelay', 'medianDelay', 'airportsServed'],
    filters: [
      ['state', ['CA', 'TX', 'FL', 'IL', 'NY', 'GA']],
      ['origin', ['ORD', 'DFW', 'ATL', 'LAX', 'PHX', 'DEN']],
      ['haul', ['Over 1,500 mi', 'Under 500 mi', '500 to 1,500 mi']],
    ],
  },
  {
    dataset: SHOP,
    time: 'time',
    dimensions: ['category', 'country', 'device', 'plan', 'type'],
    measures: ['sales', 'purchases', 'conversion', 'buyers', 'events', 'views'],
    filters: [
      ['country', ['US', 'DE', 'GB', 'FR', 'JP']],
      ['device', ['phone', 'desktop', 'tablet']],
      ['category', ['Kitchen', 'Outdoor', 'Audio', 'Books']],
      ['plan', ['business', 'plus', 'free']],
    ],
  },
];

const RANGES = ['7d', '30d', 'days', '90d', '24h'];
const GRAINS: (Grain | undefined)[] = [undefined, 'day', 'week', 'month'];

type Random = () => number;

function seeded(...labels: (string | number)[]): Random {
  let draws = 0;
  return () =>
    createHash('sha256')
      .update([...labels, draws++].join())
      .digest()
      .readUInt32BE() /
    2 ** 32;
}

/** By Zipf's law: the nth comes 1/n as often as the first. */
function popular<T>(items: readonly T[], random: Random): T {
  let left = random() * sumBy(items.keys(), (index) => 1 / (index + 1));
  const item = items.find((_, index) => (left -= 1 / (index + 1)) < 0);
  return item as T;
}

function rangeFor(random: Random, now: number): TimeRange {
  const last = popular(RANGES, random);
  if (last !== 'days') return { last };
  const day = (ago: number): string => new Date(now - ago * DAY).toISOString().slice(0, 10);
  const [end, length] = [Math.floor(random() * 14), 1 + Math.floor(random() * 14)];
  return { from: day(end + length), to: day(end) };
}

function filtersFor(habits: Habits | undefined, random: Random): Filter[] {
  if (!habits || random() >= FILTERS) return [];
  const [field, values] = popular(habits.filters, random);
  return [{ field, op: 'eq', values: [popular(values, random)] }];
}

function explore(habits: Habits, random: Random, now: number): QueryInput {
  const oneOrTwo = (fields: string[]): string[] => [
    ...new Set(Array.from({ length: random() < 0.3 ? 2 : 1 }, () => popular(fields, random))),
  ];
  return {
    dataset: habits.dataset,
    time: { field: habits.time, grain: popular(GRAINS, random), ...rangeFor(random, now) },
    dimensions: oneOrTwo(habits.dimensions),
    measures: oneOrTwo(habits.measures),
    filters: filtersFor(habits, random),
    limit: 100,
  };
}

function vary(query: Query, random: Random, now: number): Query {
  const habits = HABITS.find(({ dataset }) => dataset === query.dataset);
  const filters = [...query.filters, ...filtersFor(habits, random)];
  // A calculation can depend on the saved range.
  if (!query.time || query.calculations?.length || random() >= CHANGES_RANGE) return { ...query, filters };
  const { field, grain, timezone } = query.time;
  return { ...query, filters, time: { field, grain, timezone, ...rangeFor(random, now) } };
}

/** A chart's popularity follows from its name alone. */
function questionOf(charts: readonly NamedQuery[], random: Random, now: number): { query: QueryInput; chart?: string } {
  const habits = HABITS[Math.floor(random() * HABITS.length)];
  if (habits && (charts.length === 0 || random() < EXPLORES)) return { query: explore(habits, random, now) };
  const ranked = charts.toSorted((a, b) => seeded(a.name)() - seeded(b.name)());
  const { name, query } = popular(ranked, random);
  return { query: vary(query, random, now), chart: name };
}

/** Asks the question of one turn. The same seed and turn give the same question. */
export async function askAsAnalyst(seed: number, turn: number, signal?: AbortSignal): Promise<Answer> {
  return (await ask(seed, turn, signal)).answer;
}

async function ask(seed: number, turn: number, signal?: AbortSignal): Promise<{ query: Query; answer: Answer }> {
  const charts = (await listCharts()).filter(({ connection }) => connection === DEMO_CONNECTION);
  const { query, chart } = questionOf(charts, seeded(seed, turn), Date.now());
  const tile = chart === undefined ? null : await store().tile.findFirst({ where: { chartName: chart } });
  const answer = await runQuery(query, { chart, dashboard: tile?.dashboardName, signal });
  return { query: querySchema.parse(query), answer };
}

/**
 * To be called every `ANALYST_TURN_MS`. They sit out turns after reading more than their share. The first time that a
 * rollup answers a question they compare it with the source, which gives the reports its baseline.
 */
export function analystWorkload(signal: AbortSignal): () => Promise<void> {
  let allowance = MAX_SAVED_ROWS;
  const compared = new Set<string>();
  return async () => {
    allowance = Math.min(MAX_SAVED_ROWS, allowance + ROWS_PER_TURN);
    if (allowance <= 0) return;
    // By the clock, so that a restart does not repeat the first questions.
    const { query, answer } = await ask(1, Math.floor(Date.now() / ANALYST_TURN_MS), signal);
    allowance -= answer.readRows;
    const shape = shapeOf(query, Date.now());
    if (answer.route.rollup === null || compared.has(shape)) return;
    compared.add(shape);
    const { routed, source } = await compareWithSource(query, signal);
    allowance -= routed.readRows + source.readRows;
  };
}
