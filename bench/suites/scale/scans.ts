import { sumBy } from '@/lib/core/collections';
import { insertOrders } from '../../estate';
import { assertSameRows } from '../../harness/agree';
import type { Bench } from '../../harness/bench';
import { formatTime, resultOf } from '../../harness/results';
import { median, timed } from '../../harness/timing';
import { replay, serverTime, statementsSince, type SentStatement } from './replay';
import { connection, type Site } from './site';

const RUNS = 7;
/** Before each scan, one database in this many gets an insert. */
const TEAMS_PER_CHANGE = 10;
const WORK = 'A scan, little changed';

/** What a script would ask to list the same views and partitions. It reads no log. */
const LISTING = [
  `SELECT database, name, uuid, engine, create_table_query, total_rows, total_bytes FROM system.tables WHERE database LIKE 'team%'`,
  'SELECT * FROM system.view_refreshes',
  `SELECT database, table, partition_id, sum(rows), min(min_block_number), max(max_block_number), max(data_version),
     max(modification_time), sum(sipHash64(hash_of_all_files))
   FROM system.parts WHERE active AND database LIKE 'team%' GROUP BY database, table, partition_id`,
];

/** Gives the median time of a scan. */
export async function compareScans(bench: Bench, site: Site): Promise<number> {
  const { clickhouse, viewkeeper, teams, label } = site;
  const scan = (): Promise<unknown> => viewkeeper.call('POST', `/connections/${connection}/scan`, {});
  let statements: SentStatement[] = [];
  let changed: string[] = [];
  let [round, since] = [0, 0];
  const listingMs: number[] = [];

  // Other databases each time, so that no scan can guess which have changed.
  const prepare = async (): Promise<void> => {
    round += 1;
    changed = teams.filter((_, i) => (i + round) % Math.min(TEAMS_PER_CHANGE, teams.length) === 0);
    for (const team of changed) await clickhouse.run(insertOrders(team));
    since = await serverTime(clickhouse);
  };
  const check = async (): Promise<void> => {
    // A scan that had to look twice must not make the baseline twice as long.
    const sent = await statementsSince(clickhouse, since);
    const second = sent.findIndex(({ text }, i) => i > 0 && text === sent[0]?.text);
    statements = second < 0 ? sent : sent.slice(0, second);
    await assertScanIsTrue(site, changed);
    const list = (): Promise<unknown> =>
      Promise.all(LISTING.map((text) => clickhouse.run(text, { default_format: 'JSON' })));
    listingMs.push((await timed(list)).ms);
  };

  await prepare();
  await scan();
  await check();
  const { oursMs } = await bench.compare({
    work: WORK,
    data: label,
    against: 'its own statements, sent raw',
    target: { within: 3 },
    runs: RUNS,
    warmUps: 2,
    prepare,
    check,
    ours: scan,
    baseline: () => replay(clickhouse, statements),
  });
  const against = 'a bare listing of views and partitions';
  bench.record(resultOf({ work: WORK, data: label, against }, { oursMs, baselineMs: listingMs.slice(-RUNS) }));
  return median(oursMs);
}

export function recordGrowth(bench: Bench, [small, smallMs]: [Site, number], [large, largeMs]: [Site, number]): void {
  const times = large.views / small.views;
  bench.record({
    work: WORK,
    data: large.label,
    ours: formatTime(largeMs),
    against: `the same at ${small.views} views`,
    baseline: formatTime(smallMs),
    ratio: `${(largeMs / smallMs).toFixed(1)}× as long`,
    target: { text: `linear: within ${times}×`, isMet: largeMs <= smallMs * times },
  });
}

/** The views and their numbers of partitions are the warehouse's, and each insert shows where it should. */
async function assertScanIsTrue({ clickhouse, viewkeeper, managed }: Site, changed: readonly string[]): Promise<void> {
  const { views } = await viewkeeper.api.views.list({ connection });
  const native = await clickhouse.rows<{ id: string }>(
    `SELECT concat(database, '.', name) AS id FROM system.tables WHERE engine = 'MaterializedView'`,
  );
  const idsOf = (all: readonly { id: string }[]): { id: string }[] => all.map(({ id }) => ({ id }));
  assertSameRows(idsOf(views), idsOf([...native, ...managed]));

  const tables = await clickhouse.rows<{ id: string; partitions: number }>(
    `SELECT concat(database, '.', table) AS id, toUInt32(uniqExact(partition_id)) AS partitions FROM system.parts
     WHERE active GROUP BY id`,
  );
  const sizes = new Map(tables.map(({ id, partitions }) => [id, partitions]));
  const overTables = views.filter(({ sources }) => sources.every((id) => sizes.has(id)));
  assertSameRows(
    overTables.map(({ id, totalPartitions }) => ({ id, totalPartitions })),
    overTables.map(({ id, sources }) => ({ id, totalPartitions: sumBy(sources, (source) => sizes.get(source) ?? 0) })),
  );

  for (const team of changed) {
    const { partitions } = await viewkeeper.api.views.partitions({ connection, id: `${team}.top_users` });
    assertSameRows(
      partitions
        .filter(({ state }) => state !== 'fresh')
        .map(({ partitionId, state, rowsNow }) => ({ partitionId, state, rowsNow })),
      await clickhouse.rows(`SELECT _partition_id AS partitionId, 'changed' AS state, count() AS rowsNow
        FROM ${team}.orders WHERE day IN (SELECT day FROM ${team}.orders WHERE status = 'late') GROUP BY partitionId`),
    );
    const isCurrent = (name: string): unknown => views.find(({ id }) => id === `${team}.${name}`)?.lagSeconds === 0;
    assertSameRows([{ daily: isCurrent('daily_mv'), top: isCurrent('top_users') }], [{ daily: true, top: false }]);
  }
}
