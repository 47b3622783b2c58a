'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE } from '@/components/api/live';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { Segmented } from '@/components/ui/segmented';
import { EmptyState } from '@/components/ui/states';
import { RUN_LOOKS } from './run-status';
import { RunTable } from './run-table';

const PAGE = 30;
const FILTERS = ['all', 'failed', 'succeeded', 'cancelled'] as const;

export function RunLog({ view }: { view?: string }): ReactNode {
  const connection = useConnection().id;
  const [filter, setFilter] = useQueryState('status', parseAsStringLiteral(FILTERS).withDefault('all'));
  const status = filter === 'all' ? undefined : filter;
  const log = useInfiniteQuery(
    api.runs.list.infiniteOptions({
      input: (cursor: string | undefined) => ({ connection, view, status, cursor, limit: PAGE }),
      initialPageParam: undefined,
      getNextPageParam: (page) => page.nextCursor,
      ...LIVE,
    }),
  );

  const options = FILTERS.map((value) => ({ value, label: value === 'all' ? 'All' : RUN_LOOKS[value].label }));
  return (
    <Card
      title="Log"
      description="Newest first. The inserts into an incremental view are grouped by time."
      actions={<Segmented label="Status" value={filter} onChange={(next) => void setFilter(next)} options={options} />}
      flush
    >
      <QueryState query={log}>
        {({ pages }) => {
          const runs = pages.flatMap((page) => page.runs);
          if (runs.length > 0) return <RunTable runs={runs} />;
          return status ? (
            <EmptyState title={`No ${status} run is on record`} />
          ) : (
            <EmptyState icon={History} title="No runs yet">
              One appears after the next refresh, or the next insert into the source of an incremental view.
            </EmptyState>
          );
        }}
      </QueryState>
      {log.hasNextPage && (
        <div className="border-t p-2 text-center">
          <Button variant="ghost" size="sm" busy={log.isFetchingNextPage} onClick={() => void log.fetchNextPage()}>
            Show older runs
          </Button>
        </div>
      )}
    </Card>
  );
}
