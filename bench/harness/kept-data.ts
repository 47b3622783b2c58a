import type { ClickHouse } from './clickhouse';

const KEPT = 'kept_';

/**
 * Gives `database` the tables that `load` makes in the database that it is handed. They are loaded once for each `key`
 * and folder. A suite gets clones, made of hard links, so what it changes reaches no other suite and no later run.
 */
export async function cloneKept(
  clickhouse: ClickHouse,
  database: string,
  key: string,
  load: (into: string) => Promise<void>,
): Promise<void> {
  const kept = `${KEPT}${key}`;
  if ((await clickhouse.number(`EXISTS DATABASE ${kept}`)) === 0) {
    // Named last, so that an interrupted load is not taken for a whole one.
    await clickhouse.run('DROP DATABASE IF EXISTS loading SYNC');
    await clickhouse.run('CREATE DATABASE loading');
    await load('loading');
    // No merge is left to run during a measurement.
    for (const table of await tablesOf(clickhouse, 'loading')) {
      await clickhouse.run(`OPTIMIZE TABLE loading.${table} FINAL`, { optimize_skip_merged_partitions: 1 });
    }
    await clickhouse.run(`RENAME DATABASE loading TO ${kept}`);
  }
  await clickhouse.run(`CREATE DATABASE IF NOT EXISTS ${database}`);
  for (const table of await tablesOf(clickhouse, kept)) {
    await clickhouse.run(`CREATE TABLE ${database}.${table} CLONE AS ${kept}.${table}`);
  }
}

async function tablesOf(clickhouse: ClickHouse, database: string): Promise<string[]> {
  return (await clickhouse.rows<{ name: string }>(`SHOW TABLES FROM ${database}`)).map(({ name }) => name);
}

export async function dropAllButKept(clickhouse: ClickHouse): Promise<void> {
  const databases = await clickhouse.rows<{ name: string }>(`SELECT name FROM system.databases
    WHERE lower(name) NOT IN ('system', 'information_schema', 'default') AND NOT startsWith(name, '${KEPT}')`);
  for (const { name } of databases) await clickhouse.run(`DROP DATABASE ${name} SYNC`);
  for (const table of await tablesOf(clickhouse, 'default')) await clickhouse.run(`DROP TABLE default.${table} SYNC`);
}
