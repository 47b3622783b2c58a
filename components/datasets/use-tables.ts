'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import type { TableSummary } from '@/lib/datasets/schema';

export function useTables(connection: string, enabled = true): UseQueryResult<TableSummary[]> {
  return useQuery({
    enabled,
    queryKey: api.datasets.tables.key({ input: { connection } }),
    queryFn: () => allItems('tables', (cursor) => client.datasets.tables({ connection, cursor })),
  });
}
