'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Code } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, errorCodeOf } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { QueryState } from '@/components/ui/query-state';
import { Segmented } from '@/components/ui/segmented';
import { SqlBlock } from '@/components/ui/sql-block';
import type { RollupSqlInput } from '@/lib/charts/import/schema';
import type { Chart } from '@/lib/charts/schema';

export const ROLLUP_SQL_TITLE = 'SQL that reads the rollup';
export const ROLLUP_SQL_PURPOSE = 'For Grafana, Metabase or any other client. It stays valid across refreshes.';

const RANGES = [
  { value: 'chart', label: "The chart's range" },
  { value: 'grafana', label: "Grafana's range" },
] as const;

interface RollupSqlProps extends Pick<Chart, 'query' | 'columns'> {
  /** By default, any that covers the query. */
  rollup?: string;
}

export function RollupSql({ query, columns, rollup }: RollupSqlProps): ReactNode {
  const [range, setRange] = useState<RollupSqlInput['range']>('chart');
  const written = useQuery(
    api.imports.rollupSql.queryOptions({
      input: { query, columns, rollup, range },
      placeholderData: keepPreviousData,
      ...ON_DEMAND,
    }),
  );
  if (errorCodeOf(written.error) === 'NOT_FOUND')
    return <p className="wrap-anywhere text-muted">{written.error?.message}</p>;
  return (
    <div className="flex min-w-0 flex-col gap-3">
      {query.time && (
        <div>
          <Segmented label="Time range of the SQL" value={range} onChange={setRange} options={RANGES} />
        </div>
      )}
      <QueryState query={written}>
        {({ sql, notes }) => (
          <>
            <SqlBlock sql={sql} label="rollup SQL" />
            <p className="text-xs text-muted">{notes.join(' ')}</p>
          </>
        )}
      </QueryState>
    </div>
  );
}

export function RollupSqlButton(props: RollupSqlProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button size="sm" icon={Code} onClick={() => setOpen(true)}>
        {ROLLUP_SQL_TITLE}
      </Button>
      <Dialog wide open={open} onOpenChange={setOpen} title={ROLLUP_SQL_TITLE} description={ROLLUP_SQL_PURPOSE}>
        <RollupSql {...props} />
      </Dialog>
    </>
  );
}
