import { getAdvice } from '@/lib/advisor/advice';
import { startAdvising } from '@/lib/advisor/runs';
import { budgetSchema } from '@/lib/advisor/schema';
import { flushQueryLog } from '@/lib/charts/query-log';
import { closeWarehouses, warehouseOf } from '@/lib/connections/pool';
import { DEMO_CONNECTION } from '@/lib/connections/schema';
import { groupBy, sumBy } from '@/lib/core/collections';
import { ANALYST_TURN_MS, askAsAnalyst, ROWS_PER_TURN } from '@/lib/demo/analysts';
import { FLIGHTS, SHOP } from '@/lib/demo/dashboards';
import { startDemo } from '@/lib/demo/demo';
import { listRollups, refreshRollup, saveRollup } from '@/lib/rollups/rollups';
import type { Answer } from '@/lib/rollups/schema';
import type { TableRef } from '@/lib/sql/table-ref';
import { sql, tableName } from '@/lib/sql/template';
import { closeStore, openStore } from '@/lib/store/open';
import { store } from '@/lib/store/store';
import { runWorker } from '@/lib/worker/worker';
import type { Bench, Suite } from '../harness/bench';

// Starts a demo of its own, lets the advisor learn from one stretch of the workload, and measures on the next.

const SEED = Number(process.env.BENCH_SEED ?? 2);
const QUERIES = Number(process.env.BENCH_QUERIES ?? 400);
const AT_ONCE = 4;
const TARGET = { hitRate: 0.9, share: 0.05 };

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

async function ask(bench: Bench, label: string, firstTurn: number): Promise<number> {
  const answers: Answer[] = [];
  const turns = Array.from({ length: QUERIES }, (_, index) => firstTurn + index).values();
  const analyst = async (): Promise<void> => {
    for (const turn of turns) answers.push(await askAsAnalyst(SEED, turn));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, analyst));
  const routes = [...groupBy(answers, ({ route }) => route.kind)].map(([kind, some]) => `${some.length} ${kind}`);
  const hitRate = answers.filter(({ route }) => route.kind !== 'source').length / answers.length;
  const rows = Math.round(sumBy(answers, ({ readRows }) => readRows) / answers.length);
  bench.log(`${label}: hit rate ${percent(hitRate)} (${routes.sort().join(', ')}), ${rows} rows read a query`);
  return hitRate;
}

/** The queries were asked without a pause. At that rate every refresh would look cheap, so they get the demo's own. */
async function spreadAtDemoPace(): Promise<void> {
  await flushQueryLog();
  const logged = await store().loggedQuery.findMany({ select: { id: true, readRows: true }, orderBy: { id: 'desc' } });
  const turns = Math.max(1, sumBy(logged, ({ readRows }) => readRows) / logged.length / ROWS_PER_TURN);
  const now = Date.now();
  for (const [index, { id }] of logged.entries()) {
    await store().loggedQuery.update({ where: { id }, data: { at: new Date(now - index * turns * ANALYST_TURN_MS) } });
  }
}

async function acceptAdvice(bench: Bench): Promise<void> {
  await startAdvising(DEMO_CONNECTION, budgetSchema.parse({}), true);
  const { run, advice } = await getAdvice(DEMO_CONNECTION, new Set([FLIGHTS, SHOP]));
  if (!run || !advice) throw new Error(`The advisor failed: ${run?.error}`);
  const { totals, proposals, notes } = advice;
  bench.log(
    `Advised in ${Date.now() - Date.parse(run.startedAt)} ms, covering ${percent(totals.after.covered / totals.queries)} of what it studied`,
  );
  for (const note of notes) bench.log(`  ${note}`);
  for (const proposal of proposals) {
    if (proposal.kind === 'retire') continue;
    const { kind, name, version, rollup, estimate } = proposal;
    await saveRollup(name, { ...rollup, version });
    await refreshRollup(name, true);
    const groups = [rollup.time?.grain ?? [], rollup.dimensions].flat().join(', ');
    const rows = await countRows({ database: 'viewkeeper', name });
    bench.log(`  ${kind} ${rollup.dataset} by ${groups}: ${rows} rows, estimated ${estimate.rows}`);
  }
}

async function countRows(...tables: TableRef[]): Promise<number> {
  const warehouse = await warehouseOf({ id: DEMO_CONNECTION });
  const counts = tables.map((table) =>
    warehouse.rows<{ n: number }>(sql`SELECT toFloat64(count()) AS n FROM ${tableName(table)}`, { purpose: 'check' }),
  );
  return sumBy((await Promise.all(counts)).flat(), ({ n }) => n);
}

async function measure(bench: Bench): Promise<void> {
  await ask(bench, 'Before', 0);
  await spreadAtDemoPace();
  await acceptAdvice(bench);
  const hitRate = await ask(bench, 'Later queries', QUERIES);
  const rows = await countRows(...(await listRollups()).map(({ name }) => ({ database: 'viewkeeper', name })));
  const sourceRows = await countRows({ database: 'air', name: 'flights' }, { database: 'shop', name: 'events' });
  const share = rows / sourceRows;
  bench.record({
    work: 'Later queries that the advised rollups answer',
    data: 'demo',
    ours: percent(hitRate),
    target: { text: `over ${TARGET.hitRate * 100}%`, isMet: hitRate > TARGET.hitRate },
  });
  bench.record({
    work: "Those rollups' rows, as a share of the sources'",
    data: 'demo',
    ours: percent(share),
    target: { text: `under ${TARGET.share * 100}%`, isMet: share < TARGET.share },
    details: { rows, sourceRows },
  });
}

// Nothing is timed, and the query log has to be redated, so Viewkeeper runs in this process.
export const suite: Suite = {
  isOptIn: true,
  run: async (bench) => {
    const dir = await bench.scratch();
    await openStore(dir);
    bench.defer(closeStore);
    const demo = await startDemo(`${dir}/demo`, (step) => bench.log(`Demo: ${step}`));
    bench.defer(() => demo.stop());
    bench.defer(closeWarehouses);
    const stopping = new AbortController();
    const background = Promise.all([runWorker(stopping.signal), demo.run(stopping.signal)]);
    bench.defer(() => {
      stopping.abort();
      return background;
    });
    await measure(bench);
  },
};
