'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { formatSeconds } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Facts } from '@/components/ui/facts';
import { Popover } from '@/components/ui/popover';
import { QueryState } from '@/components/ui/query-state';
import { SqlBlock } from '@/components/ui/sql-block';
import type { Dataset } from '@/lib/datasets/schema';

const JOINS = { left: 'Left join', inner: 'Inner join' };

export function Sources({
  dataset: { connection, source, joins, maxStalenessSeconds },
}: {
  dataset: Dataset;
}): ReactNode {
  const nodes = [{ ...source, role: 'From', on: [] }, ...joins.map((join) => ({ ...join, role: JOINS[join.type] }))];
  return (
    <Card
      title="Tables"
      description={
        joins.length > 0
          ? 'Saving keeps the joins as they are. The API can change them.'
          : `In SQL, a column is ${source.alias}.column.`
      }
    >
      <ul aria-label="Tables" className="flex flex-col gap-1">
        {nodes.map(({ alias, table, sql, role, on }) => (
          <li key={alias} className="flex items-baseline gap-2 text-xs">
            <span className="w-14 shrink-0 text-muted">{role}</span>
            <div className="min-w-0 flex-1 font-mono wrap-anywhere">
              {sql ? <SqlBlock sql={sql} label={`SQL of ${alias}`} className="max-h-40" /> : table}{' '}
              <span className="text-muted">as</span> {alias}
              {on.length > 0 && (
                <span className="text-muted"> on {on.map((pair) => pair.join(' = ')).join(' and ')}</span>
              )}
            </div>
            {table && (
              <Popover
                label={`Columns of ${table}`}
                align="end"
                className="max-h-96 text-xs"
                trigger={
                  <Button variant="ghost" size="sm" aria-label={`Columns of ${alias}`} className="h-6">
                    Columns
                  </Button>
                }
              >
                <Columns connection={connection} id={table} />
              </Popover>
            )}
          </li>
        ))}
      </ul>
      {Boolean(maxStalenessSeconds) && (
        <p className="mt-2 text-xs text-muted">
          A rollup may answer without the writes of the last {formatSeconds(maxStalenessSeconds)}.
        </p>
      )}
    </Card>
  );
}

function Columns(input: { connection: string; id: string }): ReactNode {
  const table = useQuery(api.datasets.propose.queryOptions({ input }));
  return (
    <QueryState query={table}>
      {({ columns }) => <Facts facts={Object.fromEntries(columns.map(({ name, type }) => [name, type]))} />}
    </QueryState>
  );
}
