import { groupBy, sumBy } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { shared } from '@/lib/core/shared';
import { distinctTables, tableId, type TableRef } from '@/lib/sql/table-ref';
import type { LiveTable, PartitionedTable } from '../../fingerprint';
import type { Warehouse } from '../../warehouse';
import type { NodeRead } from './memory';
import { assembleFingerprints, keyOf, serverOf } from './rows';
import { sweepStatement, type FingerprintRow, type GuardedTable, type MarksRow } from './statement';

/** The most parts that are read at once for tables that are merely unknown. It bounds the memory that a read takes. */
const BATCH_PARTS = 8000;
/** After this many statements that found yet another table changed, all are read. */
const MOST_MISSES = 3;
/** The start is the difference of two clocks that are each cut to the second. */
const START_JITTER_SECONDS = 1;

interface Known {
  /** All that the table was assembled from, apart from the clocks. */
  stamp: string;
  serverStart: number;
  table: PartitionedTable;
}

interface Memory {
  /** By table id. */
  known: Map<string, Known>;
  /** Ids of the tables that the last sweep found changed, and that the next will probably find changed too. */
  busy: ReadonlySet<string>;
}

interface Pass extends NodeRead {
  /** The tables that were not read in full, and are not as they were. `live` is void unless there are none. */
  outdated: { id: string; parts: number }[];
}

/**
 * For a scan's many tables, of which few change. Partitions are read only for those that differ from the last sweep.
 * The answer is that of one statement, the last, which vouches for every table that it does not list.
 */
export async function sweepNode(
  warehouse: Warehouse,
  asked: readonly TableRef[],
  denied: readonly GuardedTable[],
  batchParts = BATCH_PARTS,
): Promise<NodeRead> {
  const memories = shared('fingerprint-sweeps', () => new WeakMap<Warehouse, Memory>());
  const tables = distinctTables(asked);
  const ids = tables.map(tableId);
  const last = memories.get(warehouse);
  const before = last?.known ?? new Map<string, Known>();
  const known = new Map(before);
  const batched = new Set<string>();
  let [listed, batch, misses] = [[...(last?.busy ?? [])], [] as string[], 0];
  for (;;) {
    const { outdated, ...read } = await pass(warehouse, tables, denied, new Set([...listed, ...batch]), known);
    if (outdated.length === 0) {
      const hasChanged = (id: string): boolean => before.has(id) && before.get(id)?.stamp !== known.get(id)?.stamp;
      const kept = new Map([...known].filter(([id]) => read.live.tables.has(id)));
      memories.set(warehouse, { known: kept, busy: new Set(listed.filter(hasChanged)) });
      return read;
    }
    const backlog = outdated.filter(({ id }) => !batched.has(id));
    if (sumBy(backlog, ({ parts }) => parts) > batchParts) {
      batch = firstBatch(backlog, batchParts);
      for (const id of batch) batched.add(id);
    } else {
      batch = [];
      listed = ++misses < MOST_MISSES ? [...listed, ...outdated.map(({ id }) => id)] : ids;
    }
  }
}

function firstBatch(backlog: Pass['outdated'], batchParts: number): string[] {
  let total = 0;
  return backlog.filter(({ parts }, i) => (total += parts) <= batchParts || i === 0).map(({ id }) => id);
}

/** Adds the tables that it lists to `known`. */
async function pass(
  warehouse: Warehouse,
  tables: readonly TableRef[],
  denied: readonly GuardedTable[],
  listed: ReadonlySet<string>,
  known: Map<string, Known>,
): Promise<Pass> {
  const inFull = tables.filter((table) => listed.has(tableId(table)));
  const answer = await warehouse.rows<FingerprintRow | MarksRow>(sweepStatement(tables, inFull, denied), {
    purpose: 'fingerprint',
  });
  const listings = answer.filter((row) => row.kind !== 'marks');
  const rows = listings.filter(({ kind }) => kind !== 'parts');
  const { texts: server, numbers } = serverOf(rows);
  const [readAt, serverStart] = numbers;
  warehouse.noteNode?.(server[1]);

  const byTable = groupBy(answer, ({ db, tbl }) => keyOf(db, tbl));
  const rowsOf = (database: string, name: string): typeof answer => byTable.get(keyOf(database, name)) ?? [];
  const assembled = assembleFingerprints(tables, listings, denied);
  const live = new Map<string, LiveTable>(assembled.tables);
  const outdated: Pass['outdated'] = [];
  for (const [id, table] of assembled.tables) {
    if (table.kind !== 'partitioned') continue;
    const own = rowsOf(table.table.database, table.table.name);
    const facts = [...own, ...rowsOf(table.table.database, '')].filter(
      ({ kind }) => kind !== 'parts' && kind !== 'marks',
    );
    const stampOf = (marks: string): string =>
      digest([marks, server, denied, facts.map((row) => JSON.stringify(row)).sort()]);
    if (listed.has(id)) {
      // From the very rows that it was assembled from: each branch of the statement lists the parts at its own moment.
      const marks = own.reduce((sum, row) => (row.kind === 'parts' ? sum + BigInt(row.texts[4]) : sum), 0n);
      known.set(id, { stamp: stampOf(String(BigInt.asUintN(64, marks))), serverStart, table });
      continue;
    }
    const marks = own.find((row) => row.kind === 'marks');
    const was = known.get(id);
    if (!marks) live.set(id, { ...table, partitions: new Map() });
    else if (
      was?.stamp === stampOf(marks.texts[0]) &&
      Math.abs(was.serverStart - serverStart) <= START_JITTER_SECONDS
    ) {
      live.set(id, { ...was.table, readAt });
    } else outdated.push({ id, parts: marks.numbers[0] });
  }
  return { live: { ...assembled, tables: live }, rows, outdated };
}
