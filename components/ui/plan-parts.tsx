import type { ReactNode } from 'react';
import { SqlBlock } from './sql-block';
import { Notice } from './states';

export function Statements({ sql }: { sql: readonly string[] }): ReactNode {
  if (sql.length === 0) return <p className="text-xs text-muted">No SQL: this changes only Viewkeeper’s own record.</p>;
  return <SqlBlock sql={sql.join(sql.some((each) => each.includes('\n')) ? ';\n\n' : ';\n')} className="max-h-64" />;
}

export function Warnings({ warnings }: { warnings: readonly string[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn">
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </Notice>
  );
}
