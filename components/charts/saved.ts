'use client';

import { useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import type { SavedChart, SavedDashboard } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import type { SavedRollup } from '@/lib/rollups/schema';

const BUILD_POLL_MS = 1000;

// These lists span connections, as names do: a new name must be free in all of them.

export function useDatasets(): UseQueryResult<SavedDataset[]> {
  return useQuery({
    queryKey: api.datasets.list.key(),
    queryFn: () => allItems('datasets', (cursor) => client.datasets.list({ cursor })),
  });
}

export function useCharts(): UseQueryResult<SavedChart[]> {
  return useQuery({
    queryKey: api.charts.list.key(),
    queryFn: () => allItems('charts', (cursor) => client.charts.list({ cursor })),
  });
}

export function fetchDashboards(): Promise<SavedDashboard[]> {
  return allItems('dashboards', (cursor) => client.dashboards.list({ cursor }));
}

export function useDashboards(): UseQueryResult<SavedDashboard[]> {
  return useQuery({
    queryKey: api.dashboards.list.key(),
    queryFn: fetchDashboards,
  });
}

/** For after a save, whether or not it went through: a refused one may have met a newer version. */
export function useReloadSaved(): () => Promise<unknown> {
  const queryClient = useQueryClient();
  const keys = [api.charts.list.key(), api.charts.get.key(), api.dashboards.key()];
  return () => Promise.all(keys.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
}

export function useRollups(): UseQueryResult<SavedRollup[]> {
  return useQuery({
    queryKey: api.rollups.list.key(),
    queryFn: () => allItems('rollups', (cursor) => client.rollups.list({ cursor })),
    refetchInterval: ({ state }) => (state.data?.some(isBeingBuilt) ? BUILD_POLL_MS : false),
  });
}

export function isBeingBuilt({ build }: SavedRollup): boolean {
  return build.state === 'queued' || build.state === 'building';
}
