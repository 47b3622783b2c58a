'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useSession } from '@/components/api/session';
import type { Role } from '@/lib/accounts/roles';
import type { DatasetAccess } from '@/lib/restrictions/schema';

export const ACCESS_HREF = '/settings/access';

/** Who sees a dataset, by the least role that does. */
export const AUDIENCES: Record<Role, string> = {
  viewer: 'Everyone',
  analyst: 'Analysts and above',
  engineer: 'Engineers and admins',
  admin: 'Admins only',
};

export function useDatasetAccess(): UseQueryResult<DatasetAccess[]> {
  return useQuery({
    queryKey: api.access.datasets.key(),
    queryFn: () => allItems('datasets', (cursor) => client.access.datasets({ cursor })),
  });
}

export function useAccessOf(dataset: string): DatasetAccess | undefined {
  return useDatasetAccess().data?.find(({ name }) => name === dataset);
}

export function useDeleteDenial(dataset: string): string | null {
  const isAdmin = useSession().role === 'admin';
  const isRestricted = (useAccessOf(dataset)?.role ?? 'viewer') !== 'viewer';
  return isRestricted && !isAdmin ? 'It is restricted by role, so only an admin can delete it.' : null;
}
