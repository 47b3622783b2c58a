import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { SkeletonRows } from './skeleton';
import { ErrorState } from './states';

interface QueryStateProps<T> {
  query: { data: T | undefined } & Pick<UseQueryResult, 'error' | 'refetch'>;
  loading?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Data that has arrived stays on the page when a later refresh fails. */
export function QueryState<T>({ query, loading = <SkeletonRows />, children }: QueryStateProps<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : loading;
}
