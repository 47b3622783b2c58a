'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { SkeletonRows } from './skeleton';
import { ErrorState } from './states';

interface AllLoadedProps<Data> {
  queries: { [Key in keyof Data]: UseQueryResult<Data[Key]> };
  /** For a form, which copies its starting point once and so must not start from the cache. */
  fresh?: boolean;
  children: (data: Data) => ReactNode;
}

/** QueryState for a page that needs several answers before it can draw anything. */
export function AllLoaded<Data extends object>({ queries, fresh, children }: AllLoadedProps<Data>): ReactNode {
  // Once drawn, the page stays through later refreshes, which would otherwise drop what was typed.
  const [isDrawn, setIsDrawn] = useState(false);
  const entries = Object.entries<UseQueryResult>(queries);
  const waiting = entries
    .map(([, query]) => query)
    .filter(
      (query) => query.data === undefined || (fresh && !isDrawn && query.isFetching && !query.isFetchedAfterMount),
    );
  if (waiting.length === 0 && !isDrawn) setIsDrawn(true);
  if (waiting.length === 0) return children(Object.fromEntries(entries.map(([key, { data }]) => [key, data])) as Data);
  const failed = waiting.find((query) => query.error);
  return failed?.error ? <ErrorState error={failed.error} onRetry={failed.refetch} /> : <SkeletonRows />;
}
