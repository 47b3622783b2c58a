import { deleteConnection, saveConnection } from '@/lib/connections/connections';
import type { ConnectionInput } from '@/lib/connections/schema';
import { apiAs } from './api';
import type { testClickHouse } from './clickhouse-server';

export const api = apiAs();

/** Lightweight updates need these columns. Nothing merges unless a test says so. */
export const SETTINGS =
  'SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1, max_bytes_to_merge_at_max_space_in_pool = 1';

/** `$.t`, with the partitions 1, 2 and 3 of two parts each. */
export const SOURCE = [
  `CREATE TABLE $.t (p UInt8, k UInt32, v Int64) ENGINE = MergeTree PARTITION BY p ORDER BY k ${SETTINGS}`,
  'INSERT INTO $.t SELECT number % 3 + 1, number, 10 FROM numbers(6)',
  'INSERT INTO $.t SELECT number % 3 + 1, number, 10 FROM numbers(6, 6)',
];

export const TOTALS = 'SELECT p, sum(v) AS total FROM $.t GROUP BY p';

export const incremental = (name = 'v', select = TOTALS) =>
  `CREATE MATERIALIZED VIEW $.${name} ENGINE = MergeTree ORDER BY tuple() AS ${select}`;

export const refresh = (name = 'v') => [`SYSTEM REFRESH VIEW $.${name}`, `SYSTEM WAIT VIEW $.${name}`];

/** It has run once, and runs again only when told to. */
export const refreshable = (name = 'v', select = TOTALS, clause = '') => [
  `CREATE MATERIALIZED VIEW $.${name} REFRESH AFTER 1 DAY SETTINGS refresh_retries = 0 ${clause}
   ENGINE = MergeTree ORDER BY tuple() EMPTY AS ${select}`,
  ...refresh(name),
];

let count = 0;

/** A database of its own, written `$` in statements and ids, and a connection that watches only that. */
export async function watchedDatabase(
  clickhouse: ReturnType<typeof testClickHouse>,
  statements: (string | string[])[],
  { user, ...options }: Partial<ConnectionInput> & { user?: string } = {},
) {
  const connection = `db${++count}`;
  const expand = (text: string) => text.replaceAll('$', connection);
  const shorten = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value).replace(new RegExp(`\\b${connection}\\b`, 'g'), '$'));
  const run = (...texts: (string | string[])[]) => clickhouse.run(...texts.flat().map(expand));
  const ref = (name = 'v') => ({ connection, id: `${connection}.${name}` });
  await run('CREATE DATABASE $', ...statements);
  const connect = () =>
    saveConnection(connection, {
      url: clickhouse.address(user),
      databases: [connection],
      allowWrites: true,
      ...options,
    });
  await connect();

  const partitions = async (name = 'v') => shorten((await api.views.partitions(ref(name))).partitions);
  return {
    connection,
    run,
    ref,
    shorten,
    partitions,
    /** Runs the statements and scans. Where writes are allowed, the scan flushes the logs instead of waiting for them. */
    async scan(...texts: (string | string[])[]) {
      await run(...texts);
      return shorten(await api.views.scan({ connection }));
    },
    /** Makes the next scan a first one. */
    forget: () => deleteConnection(connection).then(connect),
    view: async (name = 'v') => shorten(await api.views.get(ref(name))),
    /** The partitions that are not fresh, as `table/id: state`. */
    async unfresh(name = 'v') {
      const rest = (await partitions(name)).filter(({ state }) => state !== 'fresh');
      return Object.fromEntries(
        rest.map(({ table, partitionId, state }) => [`${table.slice(2)}/${partitionId}`, state]),
      );
    },
  };
}
