import { groupBy } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import type { LiveFingerprints, LiveTable } from '../../fingerprint';
import type { FingerprintRow, GuardedTable, PolicyRow, ServerRow } from './statement';
import { livePartitions, type TableFacts } from './partitions';
import { foldsRows, isShiftingFilter, numbersBlocksInKeeper, traitsOf, whyOpaque } from '../table-traits';

export const keyOf = (database: string, name: string): string => `${database}\0${name}`;

export function serverOf(rows: readonly FingerprintRow[]): ServerRow {
  const server = rows.find((row) => row.kind === 'server');
  if (!server) throw new Error('The fingerprint statement gave no row for the server');
  return server;
}

export function assembleFingerprints(
  tables: readonly TableRef[],
  rows: readonly FingerprintRow[],
  denied: readonly GuardedTable[],
): Omit<LiveFingerprints, 'notices'> {
  const server = serverOf(rows);
  const byTable = groupBy(rows, ({ db, tbl }) => keyOf(db, tbl));
  const entries = tables.map((table): [string, LiveTable] => {
    const own = [table.name, ''].flatMap((name) => byTable.get(keyOf(table.database, name)) ?? []);
    return [tableId(table), liveTable(table, own, server, denied)];
  });
  return { readAt: server.numbers[0], node: server.texts[1], tables: new Map(entries) };
}

/** What the rows say of a table, apart from its parts. */
export interface Listing {
  uuid: string;
  engine: string;
  createStatement: string;
  policies: string | null;
  /** Why its row policies can pass other rows tomorrow, if they can. */
  shiftingPolicy: string | null;
}

export function listingOf(
  table: TableRef,
  rows: readonly FingerprintRow[],
  denied: readonly GuardedTable[],
): Listing | null {
  const own = rows.filter(({ db, tbl }) => db === table.database && (tbl === table.name || tbl === ''));
  const listed = own.find((row) => row.kind === 'table');
  if (!listed) return null;
  const [uuid, engine, createStatement] = listed.texts;
  const policies = own.filter((row) => row.kind === 'policy');
  const isShifting = policies.some(({ texts, numbers }) => numbers[0] === 1 && isShiftingFilter(texts[0]));
  return {
    uuid,
    engine,
    createStatement,
    policies: denied.includes('row_policies') ? null : digestPolicies(policies),
    shiftingPolicy: isShifting ? 'a row policy on it depends on the time or on other tables' : null,
  };
}

function liveTable(
  table: TableRef,
  rows: readonly FingerprintRow[],
  server: ServerRow,
  denied: readonly GuardedTable[],
): LiveTable {
  const id = tableId(table);
  const listing = listingOf(table, rows, denied);
  if (!listing) return { kind: 'missing', table, reason: `${id} does not exist, or this user may not see it` };
  const { uuid, engine, createStatement, policies, shiftingPolicy } = listing;
  const opaque = whyOpaque(engine);
  if (opaque !== null) {
    const statement = digest(createStatement);
    const definition = engine === 'View' ? statement : undefined;
    return { kind: 'opaque', table, reason: `${id} ${opaque}`, statement, definition };
  }
  if (denied.includes('parts')) {
    const reason = `Changes in ${id} cannot be seen without SELECT on system.parts`;
    return { kind: 'opaque', table, reason, statement: digest(createStatement) };
  }

  const [readAt, serverStart] = server.numbers;
  const traits = traitsOf(createStatement, server.texts[0]);
  const unfinishedMutations = rows.filter((row) => row.kind === 'mutation').length;
  const facts: TableFacts = {
    tableUuid: uuid,
    definition: traits.definition,
    policies,
    serverStart: numbersBlocksInKeeper(engine) ? null : serverStart,
    mutating: unfinishedMutations > 0,
  };
  const blindSpot = shiftingPolicy ?? traits.blindSpot;
  const partitions = livePartitions(
    rows.filter((row) => row.kind === 'parts'),
    facts,
  );
  return {
    kind: 'partitioned',
    table,
    uuid,
    engine,
    readAt,
    ...traits,
    blindSpot: blindSpot && `Changes in ${id} cannot all be seen: ${blindSpot}`,
    foldsRows: foldsRows(engine),
    unfinishedMutations,
    partitions: new Map(partitions.map((partition) => [partition.id, partition])),
  };
}

function digestPolicies(policies: readonly PolicyRow[]): string {
  return policies.length === 0 ? '' : digest(policies.map(({ texts, numbers }) => digest([texts, numbers])).sort());
}
