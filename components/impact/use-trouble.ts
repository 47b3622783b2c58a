'use client';

import { useMutation, useQuery, useQueryClient, type UseMutationResult } from '@tanstack/react-query';
import { toast } from 'sonner';
import { api, client } from '@/components/api/client';
import { useConnection, writeDenial } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial } from '@/components/api/session';
import { contract } from '@/lib/api/contract/contract';
import type { DatasetTrouble, Rebuilt, Trouble } from '@/lib/impact/schema';
import { quoted } from './impact-lists';

export function useTrouble(connection: string): Trouble | undefined {
  return useQuery(api.impact.list.queryOptions({ input: { connection }, refetchInterval: LIVE_MS })).data;
}

export function useDatasetTrouble(connection: string, name: string): DatasetTrouble | undefined {
  return useTrouble(connection)?.datasets.find(({ dataset }) => dataset === name);
}

export function useRebuildDenial(): string | null {
  const [role, writes] = [useRoleDenial(contract.impact.rebuild), writeDenial(useConnection())];
  return role ?? writes;
}

/** Says how each rollup fared, and loads what a rebuild changes. */
export function useRebuilt(): (rebuilt: Rebuilt) => Promise<unknown> {
  const queryClient = useQueryClient();
  return ({ rollups }) => {
    const queued = rollups.filter(({ error }) => error === null).map(({ rollup }) => rollup);
    if (queued.length > 0) toast.success(`Rebuilding ${quoted(queued)}`);
    for (const { rollup, error } of rollups) {
      if (error !== null) toast.error(`"${rollup}" was not rebuilt`, { description: error });
    }
    const keys = [api.impact.list.key(), api.rollups.list.key(), api.views.key()];
    return Promise.all(keys.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
  };
}

export function useRebuild(name: string): UseMutationResult<Rebuilt, Error, string[]> {
  return useMutation({
    mutationFn: (rollups: string[]) => client.impact.rebuild({ name, rollups }),
    onSuccess: useRebuilt(),
    onError: ({ message }) => toast.error('Nothing was rebuilt', { description: message }),
  });
}
