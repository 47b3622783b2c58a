'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { allPages } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import type { TableSummary } from '@/lib/datasets/schema';

export function useTables(connection: string, enabled = true): UseQueryResult<TableSummary[]> {
  return useQuery({
    enabled,
    queryKey: api.datasets.tables.key({ input: { connection } }),
    queryFn: async () =>
      (await allPages((cursor) => client.datasets.tables({ connection, cursor }))).flatMap((page) => page.tables),
  });
}
