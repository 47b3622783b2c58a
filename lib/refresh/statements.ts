import { appendValues, createEncodingTable } from '@/lib/engines/clickhouse/encoding-tables';
import {
  builtRows,
  createDatabase,
  createPackedTable,
  createTableLike,
  dropTable,
  exchangeTables,
  insertPacked,
  keptRows,
  renameTable,
  swapPartition,
} from '@/lib/engines/clickhouse/managed-tables';
import { place } from '@/lib/engines/clickhouse/placement';
import { nodeGuard } from '@/lib/engines/clickhouse/same-node';
import { fillCuts } from '@/lib/sql/cut';
import type { TableRef } from '@/lib/sql/table-ref';
import { literal, type Sql } from '@/lib/sql/template';
import { encodingsOf, type Encoding } from './encodings';
import { markOf } from './own-table';
import type { Batch } from './plan';
import type { PackedPreparation, Preparation } from './prepare';
import { selectOf } from './spec';
import { createKeyed, plannedKeyed } from './statements-keyed';

interface Creation {
  /** The table is made under the staging table's name, so that a worker that was taken over cannot put one in place. */
  before: Sql[];
  isTaken: boolean;
  after: Sql[];
}

export function createStatements(preparation: Preparation, staging: TableRef): Creation {
  const { view, create, inspection } = preparation;
  const isTaken = inspection.owner !== 'nobody';
  return {
    before: [
      ...(create?.database ? [createDatabase(view.table.database)] : []),
      preparation.layout === 'keyed'
        ? createKeyed(preparation, staging)
        : createPackedTable(staging, selectOf(view.spec), view.spec.orderBy, markOf(view)),
    ],
    isTaken,
    after: [
      ...(isTaken ? [dropTable(staging)] : []),
      ...encodingsOf(view)
        .filter(({ values }) => values !== null)
        .flatMap((encoding) => [dropTable(encoding.table), createEncodingTable(encoding, `The ids of ${view.id}`)]),
    ],
  };
}

export function encodeStatements(encoding: Encoding, { inserts }: Batch): Sql[] {
  const { values } = encoding;
  if (values === null) return [];
  return inserts.map(({ members }) => appendValues(encoding, fillCuts(values, literal(members.map(({ id }) => id)))));
}

export interface StagingStatement {
  statement: Sql;
  /** Its part in the run's progress. */
  weight: number;
}

export function stagingStatements(
  { view, live }: Preparation,
  staging: TableRef,
  { packs, inserts }: Batch,
): StagingStatement[] {
  const partlyFresh = packs.filter(({ keep }) => keep.length > 0);
  const stale = partlyFresh.flatMap(({ build, drop }) => [...build, ...drop].map(({ id }) => id));
  const guard = nodeGuard(live);
  const packIds = partlyFresh.map(({ id }) => id);
  const kept = packIds.length > 0 ? [keptRows(view.table, packIds, stale, guard)] : [];
  if (inserts.length === 0) return kept.map((rows) => ({ statement: insertPacked(staging, [rows]), weight: 1 }));
  return inserts.map(({ members, sourceRows }, index) => {
    const ids = members.map(({ id }) => id);
    const built = builtRows(selectOf(view.spec, ids, encodingsOf(view)), members, guard);
    return { statement: insertPacked(staging, index === 0 ? [built, ...kept] : [built]), weight: sourceRows + 1 };
  });
}

/** What a run would send, for people to read. A partition that turns out empty is dropped instead of replaced. */
export function plannedStatements(preparation: Preparation, staging: TableRef): Sql[] {
  return plannedSteps(preparation, staging).map((statement) => place(statement, preparation.placement));
}

function plannedSteps(preparation: Preparation, staging: TableRef): Sql[] {
  const building =
    preparation.layout === 'keyed' ? plannedKeyed(preparation, staging) : plannedPacked(preparation, staging);
  if (!preparation.create) return building;
  const { before, isTaken, after } = createStatements(preparation, staging);
  return [...before, (isTaken ? exchangeTables : renameTable)(staging, preparation.view.table), ...after, ...building];
}

function plannedPacked(preparation: PackedPreparation, staging: TableRef): Sql[] {
  const { view, batches } = preparation;
  if (batches.length === 0) return [];
  return [
    createTableLike(staging, view.table),
    ...batches.flatMap((batch) => [
      ...encodingsOf(view).flatMap((encoding) => encodeStatements(encoding, batch)),
      ...stagingStatements(preparation, staging, batch).map(({ statement }) => statement),
      ...batch.packs.map(({ id, keep, build }) =>
        swapPartition(view.table, String(id), staging, keep.length + build.length > 0),
      ),
    ]),
    dropTable(staging, { sync: true }),
  ];
}
