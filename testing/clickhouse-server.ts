import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { startEmbedded, type EmbeddedOptions, type EmbeddedServer } from '@/lib/embedded/start';
import { connectClickHouse } from '@/lib/engines/clickhouse/client';
import type { Warehouse } from '@/lib/engines/warehouse';

export const PASSWORD = 'test-password';

export type ClickHouseOptions = Partial<Omit<EmbeddedOptions, 'dir' | 'users'>> & {
  /** A tar.gz of files to start with, from another server's `dataDir`. */
  archive?: string;
  /** Beside the unrestricted user `app`. All have the same password. */
  users?: Record<string, { grants?: string[]; settings?: Record<string, string | number> }>;
};

/** Each costs more than it saves on a few rows. */
const WITHOUT_SPEED_UPS = {
  compile_expressions: 0,
  compile_aggregate_expressions: 0,
  compile_sort_description: 0,
  input_format_parallel_parsing: 0,
  output_format_parallel_formatting: 0,
};

/** A real ClickHouse in a temporary folder. `run` and `rows` go round the product's client. */
export function testClickHouse(options: ClickHouseOptions = {}) {
  const users = Object.fromEntries(
    Object.entries<NonNullable<ClickHouseOptions['users']>[string]>({ app: {}, ...options.users }).map(
      ([name, user]) => [name, { ...user, password: PASSWORD, settings: { ...WITHOUT_SPEED_UPS, ...user.settings } }],
    ),
  );
  const warehouses: Warehouse[] = [];
  let dir: string;
  let server: EmbeddedServer;
  const dataDir = () => path.join(dir, 'data');

  async function send(statement: string, parameters: Record<string, string> = {}) {
    const search = new URLSearchParams({ wait_end_of_query: '1', buffer_size: '4000000', ...parameters });
    const response = await fetch(`${server.url}/?${search}`, {
      method: 'POST',
      headers: { 'X-ClickHouse-User': 'app', 'X-ClickHouse-Key': PASSWORD },
      body: statement,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${text}\nin: ${statement}`);
    return text;
  }

  return {
    async start() {
      dir = mkdtempSync(path.join(tmpdir(), 'viewkeeper-clickhouse-'));
      if (options.archive) {
        mkdirSync(dataDir());
        execFileSync('tar', ['-xzf', options.archive, '-C', dataDir()]);
      }
      server = await startEmbedded({ ...options, dir, users });
    },
    async dispose() {
      await Promise.all(warehouses.map((warehouse) => warehouse.close()));
      await server?.stop();
      rmSync(dir, { recursive: true, force: true });
    },
    /** One statement, with URL parameters such as settings or `query_id`. Gives the raw answer. */
    send,
    async run(...statements: string[]) {
      for (const statement of statements) await send(statement);
    },
    async rows<Row = Record<string, unknown>>(statement: string, parameters: Record<string, string> = {}) {
      return JSON.parse(await send(statement, { default_format: 'JSON', ...parameters })).data as Row[];
    },
    address: (user = 'app') => `http://${user}:${PASSWORD}@127.0.0.1:${server.port}`,
    /** The product's client. */
    warehouse(user = 'app', cluster: string | null = null) {
      const warehouse = connectClickHouse({ url: server.url, username: user, password: PASSWORD, cluster });
      warehouses.push(warehouse);
      return warehouse;
    },
    dataDir,
    stop: () => server.stop(),
    signal: (name: NodeJS.Signals) => process.kill(server.pid ?? NaN, name),
    /** Same port and data. The system logs start empty. */
    async restart() {
      await server.stop();
      server = await startEmbedded({ ...options, dir, users, port: server.port });
    },
  };
}
