import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import { formatNumber } from '@/lib/core/figures';
import { startClickHouse, type ClickHouse } from './clickhouse';
import { loadEvents } from './events';
import { loadFlights } from './flights';
import { cloneKept, dropAllButKept } from './kept-data';
import { resultOf, resultRow, type Pair, type Result } from './results';
import { sideBySide, type Samples, type Timing } from './timing';
import { startViewkeeper, type Viewkeeper, type ViewkeeperOptions } from './viewkeeper';

/** What each file directly in bench/suites exports as `suite`. The file's name is the suite's. */
export interface Suite {
  /** Runs only when `--only` names it. */
  isOptIn?: boolean;
  run: (bench: Bench) => Promise<void>;
}

const MEMORY_LIMIT_MB = 500;

/** What one suite works with. Whatever it starts here is stopped when it ends. */
export class Bench {
  readonly results: Result[] = [];
  readonly #endings: (() => Promise<unknown>)[] = [];
  readonly #servers: Viewkeeper[] = [];
  #clickhouse: Promise<ClickHouse> | undefined;

  constructor(
    readonly name: string,
    /** Of the events. */
    readonly rows: number,
    private readonly dir: string,
    readonly soak: { minutes: number; views: number },
  ) {}

  log(message: string): void {
    console.error(`[${this.name}] ${message}`);
  }

  /** Runs when the suite ends, before what was registered earlier. */
  defer(ending: () => Promise<unknown>): void {
    this.#endings.push(ending);
  }

  /** An empty folder. */
  async scratch(): Promise<string> {
    await mkdir(path.join(this.dir, 'scratch'), { recursive: true });
    const folder = await mkdtemp(path.join(this.dir, 'scratch', `${this.name}-`));
    this.defer(() => rm(folder, { recursive: true, force: true }));
    return folder;
  }

  /** The server that keeps the generated data. It has nothing of another suite's. */
  clickhouse(): Promise<ClickHouse> {
    this.#clickhouse ??= this.#start(path.join(this.dir, 'clickhouse')).then(async (clickhouse) => {
      await dropAllButKept(clickhouse);
      this.defer(() => dropAllButKept(clickhouse));
      return clickhouse;
    });
    return this.#clickhouse;
  }

  /** One more server, with no tables at all. */
  async emptyClickHouse(): Promise<ClickHouse> {
    return this.#start(await this.scratch());
  }

  async #start(dir: string): Promise<ClickHouse> {
    const clickhouse = await startClickHouse(dir);
    this.defer(clickhouse.stop);
    return clickhouse;
  }

  /** See `cloneKept`. */
  async data(database: string, key: string, load: (into: string) => Promise<void>): Promise<void> {
    await cloneKept(await this.clickhouse(), database, key, (into) => {
      this.log(`Loading ${key}`);
      return load(into);
    });
  }

  /** Makes `shop.events` and `shop.items`. */
  async events(): Promise<void> {
    const clickhouse = await this.clickhouse();
    await this.data('shop', `events_${this.rows}`, (into) => loadEvents(clickhouse, into, this.rows));
  }

  /** Makes `air.flights` and `air.airports`. */
  async flights(): Promise<void> {
    const clickhouse = await this.clickhouse();
    await this.data('air', 'flights', (into) => loadFlights(clickhouse, into));
  }

  /** With an empty store, unless `dataDir` has one. */
  async viewkeeper(options: Partial<ViewkeeperOptions> & { clickhouse?: ClickHouse } = {}): Promise<Viewkeeper> {
    const { clickhouse = await this.clickhouse(), dataDir = await this.scratch() } = options;
    const server = await startViewkeeper(clickhouse, { ...options, dataDir });
    this.#servers.push(server);
    this.defer(server.stop);
    return server;
  }

  record(result: Result): void {
    this.results.push(result);
    this.log(resultRow(result));
  }

  /** Times a pair side by side, and records it. */
  async compare<A, B>(pair: Pair & Timing<A, B>): Promise<Samples> {
    const samples = await sideBySide(pair);
    this.record(resultOf(pair, samples));
    return samples;
  }

  recordMemory(): void {
    if (this.#servers.length === 0) return;
    const peakBytes = Math.max(...this.#servers.map((server) => server.memory().peak));
    this.record({
      work: 'Peak memory of the Node process',
      data: `the ${this.name} suite`,
      ours: `${formatNumber(Math.round(peakBytes / 1e6))} MB`,
      target: { text: `under ${MEMORY_LIMIT_MB} MB`, isMet: peakBytes < MEMORY_LIMIT_MB * 1e6 },
      details: { peakBytes },
    });
  }

  async end(): Promise<void> {
    for (const ending of this.#endings.splice(0).reverse()) {
      await ending().catch((error: unknown) => this.log(`Could not clean up: ${String(error)}`));
    }
  }
}
