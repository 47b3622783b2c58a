'use client';

import { useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { api } from '@/components/api/client';
import { useConnections } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import type { Pending, RequestDetail } from '@/lib/requests/schema';

const PENDING_MS = 10_000;

export function usePending(): Pending | undefined {
  const connection = useConnections().connection?.id;
  return useQuery(
    api.requests.pending.queryOptions({ input: { connection }, refetchInterval: PENDING_MS, staleTime: PENDING_MS }),
  ).data;
}

/** The id of the open request that waits for a saved chart. */
export function useOpenRequest(chart: string | undefined): number | undefined {
  return usePending()?.charts.find((entry) => entry.chart === chart)?.request;
}

export function useRequest(id: number): UseQueryResult<RequestDetail> {
  return useQuery(
    api.requests.get.queryOptions({ input: { id }, refetchInterval: ({ state }) => state.data && LIVE_MS }),
  );
}

export function useReloadRequests(): () => Promise<void> {
  const queryClient = useQueryClient();
  const keys = [api.requests.get.key(), api.requests.list.key(), api.requests.pending.key()];
  return async () => {
    await Promise.all(keys.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
  };
}
