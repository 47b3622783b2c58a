import { fork } from 'node:child_process';
import { once } from 'node:events';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { store } from '@/lib/store/store';
import { NO_LOGS, useClickHouse } from '@/testing/clickhouse';
import {
  expectFinished,
  expectRecomputed,
  expectSound,
  lapseLeases,
  takeOver,
  tornPartitions,
} from '@/testing/crash/checks';
import { salesOf, SUBJECTS, type Sales, type Subject } from '@/testing/crash/subjects';
import { startWorker, type Step, type Stop } from '@/testing/crash/worker';
import { useStore } from '@/testing/store';
import { wholeNumber } from '@/testing/test-variable';
import { findManagedView } from './managed-views';
import { requestRefresh } from './request';
import { queueDueRefreshes } from './scheduler';
import { sweepStaging } from './sweep';

const EXHAUSTIVE = wholeNumber('CRASH_EXHAUSTIVE', 0) > 0;
vi.setConfig({ testTimeout: EXHAUSTIVE ? 1_800_000 : 300_000 });

const clickhouse = useClickHouse(NO_LOGS);
const storeFolder = useStore();
afterEach(forgetEverything);

async function forgetEverything() {
  await store().rollup.deleteMany();
  await store().dataset.deleteMany();
  await store().connection.deleteMany();
  await store().lease.deleteMany();
}

async function built(subject: Subject) {
  const sales = await salesOf(clickhouse, subject);
  await sales.define();
  await startWorker().done;
  return sales;
}

/** Each queues the same work whenever it is called, with what the call before it gave. */
const SCENARIOS = {
  async 'first build'(subject: Subject) {
    await forgetEverything();
    const sales = await salesOf(clickhouse, subject);
    await sales.define();
    return sales;
  },
  async refresh(subject: Subject, earlier?: Sales) {
    const sales = earlier ?? (await built(subject));
    await sales.change();
    await sales.requestRefresh('totals');
    return sales;
  },
  async redefinition(subject: Subject, earlier?: Sales) {
    const sales = earlier ?? (await built(subject));
    await sales.change();
    await sales.redefine();
    return sales;
  },
};

const isInsert = ({ label }: Step) => label === 'INSERT INTO';
const isSwap = ({ label }: Step) => label === 'ALTER TABLE';
const nth = (n: number, matches: (step: Step) => boolean) => (step: Step) => matches(step) && n-- === 0;

/** Makes any statement that reads the source or the view run for minutes. */
function slowly({ expand }: Sales): Stop['settings'] {
  const wait = '(SELECT sum(sleepEachRow(0.02)) FROM numbers(30000) SETTINGS max_block_size = 1) = 0';
  return { additional_table_filters: expand(`{'$db.sales': '${wait}', '$own.totals': '${wait}'}`) };
}

const runningInserts = async (sales: Sales) =>
  (await sales.lines("SELECT query_id FROM system.processes WHERE query LIKE 'INSERT INTO $own.%'")).length;

/** Each statement follows the transaction that reports it. */
const isReport = (next?: Step) => next?.kind === 'command';

/**
 * After one step is before the next. Reads and progress reports change nothing that recovery goes by, so the short
 * run does not stop at them.
 */
function stopsAmong(steps: Step[]) {
  return steps.flatMap((step, index) => {
    const moments: Stop['when'][] = [
      ...(EXHAUSTIVE || step.kind === 'command' || (step.kind === 'store' && !isReport(steps[index + 1]))
        ? (['before'] as const)
        : []),
      ...(isInsert(step) ? (['during'] as const) : []),
      ...(index === steps.length - 1 ? (['after'] as const) : []),
    ];
    return moments.map((when) => ({ when, index, label: step.label }));
  });
}

describe.each(SUBJECTS)('$title', (subject) => {
  const scenarios = Object.entries(SCENARIOS).filter(([name]) => EXHAUSTIVE || name === 'refresh');

  test.each(scenarios)('ends correct whichever step of a %s its worker dies at, or wakes from', async (name, queue) => {
    let sales = await queue(subject);
    const undisturbed = startWorker();
    await undisturbed.done;
    await expectFinished(sales);
    expect(undisturbed.steps.filter(isSwap).length).toBeGreaterThan(1);

    const stops = stopsAmong(undisturbed.steps);
    for (const { when, index, label } of stops) {
      sales = await queue(subject, sales);
      const old = await sales.held();
      const worker = startWorker({ when, at: (_, n) => n === index, settings: slowly(sales) });
      let phase = 'killed';
      try {
        await worker.frozen();
        expect(worker.steps.slice(0, index + 1)).toEqual(undisturbed.steps.slice(0, index + 1));
        if (when === 'during') await expect.poll(() => runningInserts(sales), { interval: 10 }).toBe(1);
        await expectSound(sales, old);

        phase = 'taken over';
        await takeOver();
        await expectRecomputed(sales);
        if (when === 'during') await expect.poll(() => runningInserts(sales), { interval: 10 }).toBe(0);

        phase = 'woken';
        await worker.wake();
        await expectFinished(sales);
      } catch (error) {
        if (error instanceof Error) error.message = `${phase} ${when} step ${index}, ${label}: ${error.message}`;
        throw error;
      }
    }
    process.stdout.write(`${name} of ${subject.title}: ${undisturbed.steps.length} steps, ${stops.length} kills\n`);
  });

  test('keeps what later refreshes wrote when a worker wakes just before its swaps', async () => {
    const sales = await SCENARIOS.refresh(subject);
    const undisturbed = startWorker();
    await undisturbed.done;
    for (const swap of undisturbed.steps.filter(isSwap).keys()) {
      const dropped = await sales.change();
      await sales.requestRefresh('totals');
      const worker = startWorker({ when: 'before', at: nth(swap, isSwap) });
      await worker.frozen();
      await sales.run(`INSERT INTO $db.sales VALUES (1, 1, 5), (1, 2, 5), (${dropped}, ${dropped}, 5)`);
      await takeOver();
      await worker.wake();
      await expectFinished(sales);
    }
  });

  test('is refreshed once by two workers that start together, and its reader sees only whole partitions', async () => {
    const sales = await built(subject);
    for (let round = 0; round < 3; round++) {
      const old = await sales.held();
      await SCENARIOS.refresh(subject, sales);
      const workers = [startWorker(), startWorker()];
      let working = true;
      const done = Promise.all(workers.map(({ done }) => done)).finally(() => (working = false));
      const seen: string[][] = [];
      while (working) seen.push(await sales.lines(subject.held));
      await done;

      const recomputed = await sales.recomputed();
      expect(seen.flatMap((held) => tornPartitions(held, [old, recomputed]))).toEqual([]);
      expect(workers.filter(({ steps }) => steps.some(isSwap))).toHaveLength(1);
      await expectFinished(sales);
    }
  });
});

describe('a refresh that its caller waits for', () => {
  async function start(stop?: Stop, earlier?: Sales) {
    const sales = earlier ?? (await built(SUBJECTS[0]!));
    await sales.change();
    const view = await findManagedView(sales.connection, sales.expand('$own.totals'));
    return { sales, worker: startWorker(stop, () => requestRefresh(view!, { wait: true })) };
  }

  test('plans once, and lets no later request count on that plan', async () => {
    const { sales, worker: alone } = await start();
    await alone.done;
    await expectFinished(sales);
    // Before the build, after it, and after the swaps.
    expect(alone.steps.filter(({ label }) => label === 'fingerprint query')).toHaveLength(3);

    const { worker } = await start({ when: 'before', at: ({ label }) => label === 'transaction' }, sales);
    await worker.frozen();
    await sales.run('INSERT INTO $db.sales VALUES (5, 2, 7)');
    await sales.requestRefresh('totals');
    await worker.wake();
    await expectFinished(sales);
  });

  test('is finished by a worker if the caller dies', async () => {
    const { sales, worker } = await start({ when: 'after', at: isSwap });
    await worker.frozen();
    await takeOver();
    await worker.wake();
    await expectFinished(sales);
  });
});

test('a switch that a waking worker undoes, by exchanging the tables again, is built anew', async () => {
  const sales = await SCENARIOS.redefinition(SUBJECTS.at(-1)!);
  const at = ({ label }: Step) => label === 'EXCHANGE TABLES';
  const first = startWorker({ when: 'before', at });
  await first.frozen();
  await lapseLeases();
  await queueDueRefreshes();
  const second = startWorker({ when: 'after', at });
  await second.frozen();
  await first.wake();

  await takeOver();
  await second.wake();
  await expectFinished(sales);
});

describe.each(EXHAUSTIVE ? SUBJECTS : SUBJECTS.slice(-1))('$title, under a real SIGKILL', (subject) => {
  test('of its worker between two swaps, is finished by the next', async () => {
    const sales = await SCENARIOS.refresh(subject);
    const old = await sales.held();
    const child = fork('testing/crash/worker-process.ts', [storeFolder.dataDir, sales.connection], {
      execArgv: ['--import', 'tsx'],
      env: { ...process.env, ...storeFolder.env() },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exited = once(child, 'exit');
    expect((await Promise.race([once(child, 'message'), exited]))[0]).toBe('swapped');
    child.kill('SIGKILL');
    await exited;

    expect(await sales.ownTables()).toHaveLength(2);
    await lapseLeases();
    await expectSound(sales, old);
    await takeOver();
    await expectFinished(sales);
  });

  test('of ClickHouse, is finished by the next refresh', async () => {
    let sales = await SCENARIOS.refresh(subject);
    const undisturbed = startWorker();
    await undisturbed.done;
    const commands = stopsAmong(undisturbed.steps).filter(({ index }) => undisturbed.steps[index]?.kind === 'command');
    const chosen = [commands.findLast(({ when }) => when === 'during')!, commands.findLast(isSwap)!];

    for (const { when, index } of EXHAUSTIVE ? commands : chosen) {
      sales = await SCENARIOS.refresh(subject, sales);
      const old = await sales.held();
      const worker = startWorker({ when, at: (_, n) => n === index, settings: slowly(sales) });
      await worker.frozen();
      if (when === 'during') await expect.poll(() => runningInserts(sales), { interval: 10 }).toBe(1);
      await clickhouse.stop();
      await worker.wake();
      await clickhouse.restart();

      await expectSound(sales, old);
      await sweepStaging();
      expect(await sales.ownTables()).toEqual(['totals']);
      await sales.refresh('totals');
      await expectFinished(sales);
    }
  });
});
