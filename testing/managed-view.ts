import { saveConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection, ConnectionInput } from '@/lib/connections/schema';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { findViews, getManagedView, tablesOf } from '@/lib/refresh/managed-views';
import { requestRefresh } from '@/lib/refresh/request';
import { stageManagedView, type ManagedViewInput } from '@/lib/refresh/save';
import { buildSpec, type SpecInput } from '@/lib/refresh/spec';
import { heldRowsFilter, vouchFor } from '@/lib/refresh/vouching';
import { display, identifier, sql } from '@/lib/sql/template';
import { commit } from '@/lib/store/staged';
import { store } from '@/lib/store/store';
import type { useClickHouse } from './clickhouse';

/** A view with a spec of the test's own making. */
export async function saveManagedView(connection: Connection, input: ManagedViewInput) {
  await commit(await stageManagedView(connection, input));
  return (await findViews({ connectionId: connection.id, name: input.name, replacesKey: null }))[0]!;
}

let worlds = 0;

/**
 * A connection of its own with two tables: `sales`, with six rows on each of `days` daily partitions (ids 1, 2, ...),
 * and `shops`. The view sums sales by region. In statements, `$db` and `$own` stand for the two databases.
 */
export async function salesWorld(clickhouse: ReturnType<typeof useClickHouse>, { days = 3 } = {}) {
  const id = `w${++worlds}`;
  const own = `${id}_own`;
  const expand = (text: string) => text.replaceAll('$db', id).replaceAll('$own', own);
  const run = (...statements: string[]) => clickhouse.run(...statements.map(expand));
  const rows = (statement: string) => clickhouse.rows(expand(statement));
  await run(
    'CREATE DATABASE $db',
    'CREATE TABLE $db.sales (day UInt16, shop UInt8, amount Int32) ENGINE = MergeTree PARTITION BY day ORDER BY shop',
    `INSERT INTO $db.sales SELECT 1 + intDiv(number, 6), number % 3, number FROM numbers(${days * 6})
     SETTINGS max_partitions_per_insert_block = 0`,
    'CREATE TABLE $db.shops (shop UInt8, region String) ENGINE = MergeTree ORDER BY shop',
    "INSERT INTO $db.shops VALUES (0, 'north'), (1, 'north'), (2, 'south')",
  );
  const configure = (options: Partial<ConnectionInput> = {}) =>
    saveConnection(id, { url: clickhouse.address(), allowWrites: true, ownDatabase: own, databases: [id], ...options });
  let connection = await configure();
  let key = '';

  const table = (name: string) => ({ database: id, name });
  const spec = (overrides: Partial<SpecInput> = {}, total = sql`sum(f.amount)`) =>
    buildSpec({
      select: (ids) => sql`
        SELECT f._partition_id AS _source_partition, s.region AS region, ${total} AS total
        FROM ${identifier(id)}.sales AS f LEFT JOIN ${identifier(id)}.shops AS s ON f.shop = s.shop
        WHERE f._partition_id IN ${ids} GROUP BY ALL`,
      orderBy: ['region'],
      alignedSource: table('sales'),
      otherSources: [table('shops')],
      settings: { join_use_nulls: 1 },
      ...overrides,
    });
  const view = () => getManagedView(key);
  async function vouching() {
    const loaded = await view();
    return vouchFor(loaded, await readFingerprints(await warehouseOf(connection), tablesOf(loaded)));
  }
  const fromSource = (where: string) => `
    SELECT region, amount AS total FROM $db.sales AS f LEFT JOIN $db.shops AS s USING shop WHERE ${where}`;
  const totals = (from: string) =>
    rows(`SELECT region, toString(sum(total)) AS sum FROM (${from}) GROUP BY region ORDER BY region
          SETTINGS join_use_nulls = 1`);

  return {
    id,
    own,
    run,
    rows,
    table,
    spec,
    view,
    vouching,
    warehouse: () => warehouseOf(connection),
    configure: async (options: Partial<ConnectionInput>) => (connection = await configure(options)),
    async save(input: Partial<ManagedViewInput> = {}) {
      const defaults = { name: 'totals', spec: spec(), targetLagSeconds: null };
      const saved = await saveManagedView(connection, {
        origin: 'rollup',
        refresh: { mode: 'onChange' },
        ...defaults,
        ...input,
      });
      key = saved.key;
      return saved;
    },
    refresh: async () => (await requestRefresh(await view(), { wait: true })).refreshedPartitions,
    /** The state of each partition that is not fresh. */
    async stale() {
      const stale = (await vouching()).partitions.filter(({ state }) => state !== 'fresh');
      return Object.fromEntries(stale.map(({ id, state }) => [id, state]));
    },
    runs: () => store().run.findMany({ where: { connectionId: id }, orderBy: { id: 'asc' } }),
    ownTables: async () =>
      (await rows("SELECT name FROM system.tables WHERE database = '$own'")).map(({ name }) => name),
    sourceTotals: () => totals(fromSource('1')),
    tableTotals: () => totals('SELECT region, total FROM $own.totals'),
    /** What a router would answer: vouched rows from the table, and the rest from the source. */
    async hybridTotals() {
      const vouched = await vouching();
      const stale = vouched.partitions.filter(({ state }) => state !== 'fresh').map(({ id }) => id);
      const source = fromSource(`has([${stale.join()}], day)`);
      if (stale.length === vouched.partitions.length) return totals(source);
      const held = `SELECT region, total FROM $own.totals WHERE ${display(heldRowsFilter(vouched, stale))}`;
      return totals(`${held} UNION ALL ${source}`);
    },
  };
}

export type SalesWorld = Awaited<ReturnType<typeof salesWorld>>;
