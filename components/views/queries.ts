import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { allItems, allPages } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { LIVE_MS } from '@/components/api/live';
import type { ListedView, ViewSummary } from '@/lib/api/contract/views';
import type { PartitionDiff, ScanState } from '@/lib/monitor/schema';

/** Null while there is no connection. */
export function useAllViews(connection: string | null): UseQueryResult<{ views: ListedView[]; scan: ScanState }> {
  const input = { connection: connection ?? '' };
  return useQuery({
    queryKey: [...api.views.list.queryKey({ input }), 'all'],
    queryFn: async ({ signal }) => {
      const pages = await allPages((cursor) => client.views.list({ ...input, cursor }, { signal }));
      return { views: pages.flatMap((page) => page.views), scan: pages[0].scan };
    },
    enabled: connection !== null,
    refetchInterval: LIVE_MS,
  });
}

export function useAllPartitions({ connection, id }: ViewSummary): UseQueryResult<PartitionDiff[]> {
  return useQuery({
    queryKey: [...api.views.partitions.queryKey({ input: { connection, id } }), 'all'],
    queryFn: ({ signal }) =>
      allItems('partitions', (cursor) => client.views.partitions({ connection, id, cursor }, { signal })),
    refetchInterval: LIVE_MS,
  });
}
