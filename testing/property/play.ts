import pLimit from 'p-limit';
import { querySchema } from '@/lib/datasets/query-schema';
import { observeDataset } from '@/lib/rollups/observe';
import { apiAs } from '../api';
import type { testClickHouse } from '../clickhouse-server';
import { firstDifference } from './compare';
import { definitionOf } from './datasets';
import { expectedSql } from './expected-sql';
import { simplerThan } from './queries';
import type { Case } from './tally';
import type { Dataset, Query, Rollup } from './vocabulary';
import type { Step, World } from './world';

type ClickHouse = ReturnType<typeof testClickHouse>;

export const CONNECTION = 'main';

const AS_TEXT = {
  default_format: 'JSONCompact',
  output_format_json_quote_64bit_integers: '1',
  output_format_json_quote_decimals: '1',
};

/** The one failure that is meant: a rollup's hour that a half-hour change of clocks has put across two buckets. */
const STRADDLING = 'lies across two';

const api = apiAs();

/** Asks both sides. A routed query that failed is a fault too, though the source then answers rightly. */
async function judge(clickhouse: ClickHouse, name: string, dataset: Dataset, query: Query) {
  const sql = expectedSql(dataset, query);
  const [expected, answer] = await Promise.all([
    clickhouse.rows<unknown[]>(sql, AS_TEXT),
    api.charts.query({ dataset: name, ...query }).catch((error: Error) => error),
  ]);
  const asked = `Query: ${JSON.stringify(query)}\nExpected SQL:\n${sql}`;
  if (answer instanceof Error) return { fault: `The query was refused: ${answer.message}\n${asked}` };
  const { sql: answeredSql, ...route } = answer.route;
  const failure = route.candidates
    .flatMap(({ reasons }) => reasons)
    .find(({ code, message }) => code === 'rollup-failed' && !message.includes(STRADDLING));
  const fault = failure?.message ?? firstDifference(dataset, query, answer.rows, expected);
  if (fault) return { fault: `${fault}\n${asked}\nRoute: ${JSON.stringify(route)}\nAnswered by:\n${answeredSql}` };
  return { route, expected };
}

/** The fault of the simplest form of the query that still has one. */
async function shrink(query: Query, fault: string, faultOf: (query: Query) => Promise<string | undefined>) {
  for (const simpler of simplerThan(query)) {
    const found = await faultOf(simpler);
    if (found) return shrink(simpler, found, faultOf);
  }
  return fault;
}

function describe(step: Step): string[] {
  switch (step.do) {
    case 'sql':
      return step.statements.map((statement) => `${statement.replace(/\n\s*/g, ' ')};`);
    case 'save dataset':
      return [`-- save dataset ${JSON.stringify(definitionOf(step.dataset))}`];
    case 'save rollup':
      return [`-- save rollup ${JSON.stringify(step.rollup)}`];
    case 'refresh':
      return [`-- refresh ${step.name}`];
    case 'ask':
      return [`-- ${step.queries.length} queries`, ...step.refreshing.map((name) => `--   while refreshing ${name}`)];
  }
}

/** Runs a world's history through the API, and throws at the first answer that is not the expected one. */
export async function play(clickhouse: ClickHouse, { name, steps }: World): Promise<Case[]> {
  const cases: Case[] = [];
  const earlier = new Map<Query, string>();
  const saved = new Map<string, Rollup>();
  const built = new Map<string | null, Rollup | undefined>();

  async function ask({ dataset, queries, after, refreshing }: Extract<Step, { do: 'ask' }>) {
    const judged = (query: Query) => judge(clickhouse, name, dataset, query);
    // During a refresh they go one at a time, to fall in different phases of it.
    const limit = pLimit(refreshing.length > 0 ? 1 : queries.length);
    const [verdicts] = await Promise.all([
      Promise.all(queries.map((query) => limit(judged, query))),
      ...refreshing.map((rollup) => take({ do: 'refresh', name: rollup })),
    ]);
    for (const [i, { fault, route, expected }] of verdicts.entries()) {
      const query = queries[i]!;
      if (fault !== undefined) throw new Error(await shrink(query, fault, async (form) => (await judged(form)).fault));
      const text = JSON.stringify(expected);
      const outdated = (earlier.get(query) ?? text) !== text;
      earlier.set(query, text);
      const { kind, rollup, cached } = route;
      cases.push({
        dataset,
        query,
        after,
        route: kind,
        rollup: built.get(rollup),
        cached,
        rows: expected.length,
        outdated,
      });
    }
    // The tables settle, so the next change has to show in their outline, and to undo a read that began early.
    const anyQuery = querySchema.parse({ dataset: name, measures: [] });
    await observeDataset(anyQuery).then(() => observeDataset(anyQuery));
  }

  function take(step: Step): Promise<unknown> {
    switch (step.do) {
      case 'sql':
        return clickhouse.run(...step.statements);
      case 'save dataset':
        return api.datasets.save({ name, connection: CONNECTION, ...definitionOf(step.dataset) });
      case 'save rollup':
        saved.set(step.rollup.name, step.rollup);
        return api.rollups.save({ ...step.rollup, dataset: name, refresh: { mode: 'manual' } });
      case 'refresh':
        built.set(step.name, saved.get(step.name));
        return api.rollups.refresh({ name: step.name, wait: true });
      case 'ask':
        return ask(step);
    }
  }

  try {
    for (const [i, step] of steps.entries()) {
      await take(step).catch((error: Error) => {
        throw new Error([error.message, 'History:', ...steps.slice(0, i + 1).flatMap(describe)].join('\n'));
      });
    }
  } finally {
    // Thousands of parts left behind would slow every later world.
    const { rollups } = await api.rollups.list({ dataset: name });
    for (const rollup of rollups) await api.rollups.remove({ name: rollup.name });
    await clickhouse.run(`DROP DATABASE IF EXISTS ${name} SYNC`);
  }
  return cases;
}
