'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE } from '@/components/api/live';
import { formatNumber, formatSeconds } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { ViewLink } from '@/components/views/view-link';
import type { UnusedViews } from '@/lib/monitor/usage/schema';
import { describeCoverage, describeUnused } from './coverage';

const SHOWN = 6;

export function useUnusedViews(): UseQueryResult<UnusedViews> {
  return useQuery(api.usage.unused.queryOptions({ input: { connection: useConnection().id }, ...LIVE }));
}

export function UnusedViewsCard(): ReactNode {
  const unused = useUnusedViews();
  const count = unused.data?.views?.length ?? 0;
  return (
    <Card title="Unused views" description={unused.data && count > 0 && describeUnused(unused.data)} flush>
      <QueryState query={unused}>
        {(answer) => {
          if (answer.views === null) return <p className="p-4 text-muted">{describeUnused(answer)}</p>;
          if (count === 0)
            return <EmptyState title="Every view is read">{describeCoverage(answer.coverage)}</EmptyState>;
          return (
            <ul className="divide-y">
              {answer.views.slice(0, SHOWN).map(({ id, lastReadAt, observedSeconds }) => (
                <li key={id} className="flex items-center justify-between gap-3 px-4 py-2">
                  <ViewLink id={id} tab="usage" className="truncate" />
                  <span className="shrink-0 text-xs text-muted">
                    {lastReadAt ? (
                      <>
                        read <RelativeTime at={lastReadAt} />
                      </>
                    ) : (
                      `no read in ${formatSeconds(observedSeconds, 1)}`
                    )}
                  </span>
                </li>
              ))}
              {count > SHOWN && (
                <li className="px-4 py-2 text-xs">
                  <Link href="/views?unused=true" className="link">
                    All {formatNumber(count)} unused views
                  </Link>
                </li>
              )}
            </ul>
          );
        }}
      </QueryState>
    </Card>
  );
}
