import type { AuditEntry } from '@/lib/audit/schema';
import { toCsv } from '@/lib/datasets/csv';

const CELLS: Record<string, (entry: AuditEntry) => string | null> = {
  Entry: ({ id }) => String(id),
  'Time (UTC)': ({ at }) => at,
  Who: ({ actor }) => actor.name,
  Kind: ({ actor }) => actor.kind,
  Role: ({ actor }) => actor.role,
  Address: ({ address }) => address,
  What: ({ action }) => action,
  Connection: ({ connection }) => connection,
  Object: ({ object }) => object,
  Outcome: ({ outcome }) => outcome,
  Error: ({ error }) => error,
  Reason: ({ reason }) => reason,
  Changes: ({ changes }) =>
    changes
      .map(({ field, before, after }) => `${field}: ${before ?? '(not set)'} -> ${after ?? '(not set)'}`)
      .join('\n'),
  SQL: ({ statements }) => statements.join(';\n'),
};

export function entriesCsv(entries: readonly AuditEntry[]): string {
  const cells = Object.entries(CELLS);
  return toCsv({
    columns: cells.map(([name]) => ({ name, label: name, kind: 'string' })),
    rows: entries.map((entry) => Object.fromEntries(cells.map(([name, read]) => [name, read(entry)]))),
  });
}
