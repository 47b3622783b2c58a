import { readCatalog } from '@/lib/catalog/read-catalog';
import { getConnection, saveConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { harvestLogs } from '@/lib/monitor/logs/harvest';
import type { HarvestLimits } from '@/lib/monitor/logs/stream';
import { scanConnection } from '@/lib/monitor/scan';
import type { useClickHouse } from './clickhouse';

type Log = 'query_log' | 'query_views_log';

interface HarvestOptions extends Partial<HarvestLimits> {
  /** As if the views had always existed. */
  ageless?: boolean;
  flush?: boolean;
}

let databases = 0;

/**
 * A new database with a table `events`, and a connection of the same name that watches it alone.
 * In statements, `db.` stands for that database.
 */
export async function watchedDatabase(clickhouse: ReturnType<typeof useClickHouse>, ...statements: string[]) {
  const connection = `db${++databases}`;
  const qualify = (text: string) => text.replaceAll(/\bdb\./g, `${connection}.`);
  const run = (...texts: string[]) => clickhouse.run(...texts.map(qualify));
  const flush = () => clickhouse.run('SYSTEM FLUSH LOGS');
  await run(
    `CREATE DATABASE ${connection}`,
    `CREATE TABLE db.events (at DateTime DEFAULT now(), kind String, user UInt32, amount Int64, note String)
     ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at`,
    ...statements,
  );
  await saveConnection(connection, { url: clickhouse.address(), databases: [connection] });

  return {
    connection,
    id: (name: string) => `${connection}.${name}`,
    run,
    send: (text: string, parameters?: Record<string, string>) => clickhouse.send(qualify(text), parameters),
    insert: (amount = 1, parameters?: Record<string, string>) =>
      clickhouse.send(qualify(`INSERT INTO db.events (kind, amount) VALUES ('sale', ${amount})`), parameters),
    async scan() {
      await flush();
      await scanConnection(connection);
    },
    /** The harvest without the rest of a scan. */
    async harvest({ ageless = false, flush: flushes = true, ...limits }: HarvestOptions = {}) {
      if (flushes) await flush();
      const warehouse = await warehouseOf(await getConnection(connection));
      const { snapshot, views } = await readCatalog(warehouse, [connection], []);
      return harvestLogs(
        {
          connectionId: connection,
          warehouse,
          snapshot,
          views: views.map((v) => (ageless ? { ...v, definedAt: 0 } : v)),
        },
        { maxRows: 100_000, maxEntries: 10_000, maxShapes: 1000, ...limits },
      );
    },
    /** Logs a real query again at earlier times, each copy under an id of its own. */
    async backdate(log: Log, where: string, secondsAgo: number[]) {
      await flush();
      const id = log === 'query_log' ? 'query_id' : 'initial_query_id';
      await run(
        `SYSTEM STOP TTL MERGES system.${log}`,
        `INSERT INTO system.${log}
         SELECT * EXCEPT ago REPLACE (event_time_microseconds - toIntervalSecond(ago) AS event_time_microseconds,
           event_time - ago AS event_time, toDate(logged.event_time - ago) AS event_date, concat(${id}, '-', ago) AS ${id})
         FROM (SELECT *, arrayJoin([${secondsAgo.join()}]) AS ago FROM system.${log} WHERE ${where}) AS logged`,
      );
    },
  };
}
