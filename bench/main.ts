import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { messageOf } from '@/lib/core/errors';
import { formatMs, formatNumber } from '@/lib/core/figures';
import manifest from '@/package.json';
import { Bench, type Suite } from './harness/bench';
import { describeMachine, resultTable, type Result } from './harness/results';
import { timed } from './harness/timing';

interface Options {
  rows: number;
  only?: string[];
  dir?: string;
  json?: string;
  minutes: number;
  views: number;
}

interface Outcome {
  suite: string;
  ms: number;
  results: Result[];
  error: string | null;
}

const FULL_SIZE = 100_000_000;
const LEAST_ROWS = 10_000;
const [MISSED, FAILED] = [1, 2];
const SUITES = readdirSync(path.join(import.meta.dirname, 'suites')).flatMap(
  (file) => /^([\w-]+)\.ts$/.exec(file)?.[1] ?? [],
);

function parseRows(text: string): number {
  const rows = Number(text);
  if (Number.isSafeInteger(rows) && rows >= LEAST_ROWS) return rows;
  throw new InvalidArgumentError(`It is a whole number from ${LEAST_ROWS}, such as 10000000 or 1e7.`);
}

function parseCount(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It is a whole number from 1 to 99999.');
}

function parseSuites(text: string): string[] {
  const names = text.split(',');
  if (names.every((name) => SUITES.includes(name))) return names;
  throw new InvalidArgumentError(`The suites are ${SUITES.join(', ')}.`);
}

function temporaryFolder(): string {
  const dir = mkdtempSync(path.join(tmpdir(), 'viewkeeper-bench-'));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** A suite that fails keeps its earlier results, and the others still run. */
async function runSuite(suite: Suite, bench: Bench): Promise<Outcome> {
  const { value: error, ms } = await timed(async () => {
    try {
      await suite.run(bench);
      bench.recordMemory();
      return null;
    } catch (failure) {
      console.error(failure);
      return messageOf(failure);
    } finally {
      await bench.end();
    }
  });
  bench.log(`${error === null ? 'Done' : 'Failed'} after ${formatMs(ms)}`);
  return { suite: bench.name, ms, results: bench.results, error };
}

const options = new Command('npm run bench --')
  .option('--rows <count>', 'generated events', parseRows, FULL_SIZE)
  .option('--only <suites>', `some of ${SUITES.join(', ')}, separated by commas`, parseSuites)
  .option('--dir <dir>', 'keep the generated data here, and use it again')
  .option('--json <file>', 'also write the results, with every timing, to this file')
  .option('--minutes <count>', 'of the soak', parseCount, 10)
  .option('--views <count>', 'of the soak', parseCount, 1000)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : FAILED))
  .parse()
  .opts<Options>();

// A signal would otherwise skip the handlers that stop the servers and delete the data.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));
const dir = options.dir === undefined ? temporaryFolder() : path.resolve(options.dir);
if (options.json !== undefined) mkdirSync(path.dirname(options.json), { recursive: true });

const outcomes: Outcome[] = [];
for (const name of options.only ?? SUITES) {
  const { suite } = (await import(`./suites/${name}.ts`)) as { suite: Suite };
  if (options.only ?? !suite.isOptIn) outcomes.push(await runSuite(suite, new Bench(name, options.rows, dir, options)));
}

const results = outcomes.flatMap((outcome) => outcome.results);
const machine = `${describeMachine()}, ClickHouse of chdb ${manifest.optionalDependencies.chdb}`;
console.log(`\n${formatNumber(options.rows)} events on ${machine}.\n\n${resultTable(results)}\n`);
if (options.json !== undefined) {
  writeFileSync(options.json, `${JSON.stringify({ rows: options.rows, machine, suites: outcomes }, null, 2)}\n`);
}
const failures = outcomes.filter(({ error }) => error !== null);
for (const { suite, error } of failures) console.log(`The ${suite} suite failed: ${error}`);
const isFullSize = options.rows >= FULL_SIZE;
if (!isFullSize)
  console.log(`The targets apply at ${formatNumber(FULL_SIZE)} events, so a miss does not fail this run.`);
const isMissed = isFullSize && results.some(({ target }) => target?.isMet === false);
process.exit(failures.length > 0 ? FAILED : isMissed ? MISSED : 0);
