import { digest } from '@/lib/core/digest';
import type { TableRef } from '@/lib/sql/table-ref';
import { joinSql, sql } from '@/lib/sql/template';
import type { Warehouse } from '../../warehouse';
import { FEW_ROWS } from '../few-rows';
import { serverOf } from './rows';
import { CLOCKS, PART_MARKS, POLICY, systemRowsOf, type FingerprintRow, type GuardedTable } from './statement';
import { NODE } from '../same-node';

/** What a read of fingerprints follows from. A statement of half the cost gives it, whatever the number of partitions. */
export interface Outline {
  /** Of the node, and of the tables' definitions, parts, unfinished mutations and row policies. */
  digest: string;
  /** Epoch seconds. */
  serverStart: number;
  /** Epoch milliseconds. */
  readAt: number;
  hasPolicies: boolean;
}

/** Servers differ on whether they quote 64-bit integers. */
type ServerLine = ['server', zone: string, node: string, marks: string, now: number | string, start: number | string];
type Line = ServerLine | ['table' | 'mutation' | 'policy', ...unknown[]];

export function outlineOf(rows: readonly FingerprintRow[]): Outline {
  const server = serverOf(rows);
  let marks = 0n;
  const lines: Line[] = [];
  for (const { kind, db, tbl, texts, numbers } of rows) {
    if (kind === 'parts') marks += BigInt(texts[4]);
    else if (kind === 'table') lines.push([kind, db, tbl, ...texts]);
    else if (kind === 'mutation') lines.push([kind, db, tbl]);
    else if (kind === 'policy') lines.push([kind, db, tbl, texts, numbers]);
  }
  const [zone, node] = server.texts;
  return outlineFrom(['server', zone, node, String(BigInt.asUintN(64, marks)), ...server.numbers], lines);
}

/**
 * Needs system.parts. Policies are described only if some are expected, since otherwise any is a change. Null for a
 * user whose profile gives no row for an aggregate of nothing.
 */
export async function readOutline(
  warehouse: Warehouse,
  tables: readonly TableRef[],
  denied: readonly GuardedTable[],
  expectsPolicies: boolean,
): Promise<Outline | null> {
  const from = systemRowsOf(tables);
  const policy = expectsPolicies ? sql`toJSONString(('policy', ${POLICY}))` : sql`'["policy"]'`;
  const branches = [
    sql`SELECT toJSONString(('server', timezone(), ${NODE}, ${PART_MARKS}, ${CLOCKS.now}, ${CLOCKS.start})) AS line
      FROM ${from.parts}`,
    sql`SELECT toJSONString(('table', database, name, uuid, engine, create_table_query)) FROM ${from.tables}`,
    ...(denied.includes('mutations')
      ? []
      : [sql`SELECT toJSONString(('mutation', database, table)) FROM ${from.mutations}`]),
    ...(denied.includes('row_policies') ? [] : [sql`SELECT ${policy} FROM ${from.row_policies}`]),
  ];
  const options = { purpose: 'fingerprint', settings: { ...FEW_ROWS, max_threads: 1 } } as const;
  const rows = await warehouse.rows<{ line: string }>(joinSql(branches, '\nUNION ALL '), options);
  const lines = rows.map(({ line }) => JSON.parse(line) as Line);
  const server = lines.find((line) => line[0] === 'server');
  if (!server) return null;
  warehouse.noteNode?.(server[2]);
  return outlineFrom(
    server,
    lines.filter((line) => line !== server),
  );
}

function outlineFrom([, zone, node, marks, now, start]: ServerLine, lines: readonly Line[]): Outline {
  return {
    digest: digest([zone, node, marks, lines.map((line) => JSON.stringify(line)).sort()]),
    serverStart: Number(start),
    readAt: Number(now),
    hasPolicies: lines.some(([kind]) => kind === 'policy'),
  };
}
