import { appendValues, createEncodingTable } from '@/lib/engines/clickhouse/encoding-tables';
import {
  copyPacked,
  createDatabase,
  createPackedTable,
  createTableLike,
  dropTable,
  insertPacked,
  swapPack,
} from '@/lib/engines/clickhouse/managed-tables';
import { fillCuts } from '@/lib/sql/cut';
import type { TableRef } from '@/lib/sql/table-ref';
import { literal, type Sql } from '@/lib/sql/template';
import { encodingsOf, type Encoding } from './encodings';
import type { ManagedView } from './managed-views';
import { markOf } from './own-table';
import type { Batch } from './plan';
import type { Preparation } from './prepare';
import { selectOf } from './spec';

export function createStatements({ view, create, inspection }: Preparation): Sql[] {
  if (!create) return [];
  return [
    ...(create.database ? [createDatabase(view.table.database)] : []),
    ...(inspection.owner === 'nobody' ? [] : [dropTable(view.table)]),
    createPackedTable(view.table, selectOf(view.spec), view.spec.orderBy, markOf(view)),
    ...encodingsOf(view)
      .filter(({ values }) => values !== null)
      .flatMap((encoding) => [dropTable(encoding.table), createEncodingTable(encoding, `The ids of ${view.id}`)]),
  ];
}

export function encodeStatements(encoding: Encoding, { inserts }: Batch): Sql[] {
  const { values } = encoding;
  if (values === null) return [];
  return inserts.map(({ members }) => appendValues(encoding, fillCuts(values, literal(members.map(({ id }) => id)))));
}

interface StagingStatement {
  statement: Sql;
  /** Its part in the run's progress. */
  weight: number;
}

export function stagingStatements(view: ManagedView, staging: TableRef, { packs, inserts }: Batch): StagingStatement[] {
  const partlyFresh = packs.filter(({ keep }) => keep.length > 0);
  const stale = partlyFresh.flatMap(({ build, drop }) => [...build, ...drop].map(({ id }) => id));
  const copy = copyPacked(
    view.table,
    staging,
    partlyFresh.map(({ id }) => id),
    stale,
  );
  return [
    ...(partlyFresh.length > 0 ? [{ statement: copy, weight: 1 }] : []),
    ...inserts.map(({ members, sourceRows }) => ({
      statement: insertPacked(
        staging,
        selectOf(
          view.spec,
          members.map(({ id }) => id),
          encodingsOf(view),
        ),
        members,
      ),
      weight: sourceRows + 1,
    })),
  ];
}

/** What a run would send, for people to read. A pack that turns out empty is dropped instead of replaced. */
export function plannedStatements(preparation: Preparation, staging: TableRef): Sql[] {
  const { view, batches } = preparation;
  if (batches.length === 0) return createStatements(preparation);
  return [
    ...createStatements(preparation),
    createTableLike(staging, view.table),
    ...batches.flatMap((batch) => [
      ...encodingsOf(view).flatMap((encoding) => encodeStatements(encoding, batch)),
      ...stagingStatements(view, staging, batch).map(({ statement }) => statement),
      ...batch.packs.map(({ id, keep, build }) =>
        swapPack(view.table, id, keep.length + build.length > 0 ? staging : null),
      ),
    ]),
    dropTable(staging, { sync: true }),
  ];
}
