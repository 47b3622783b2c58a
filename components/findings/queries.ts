import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { allPages } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import type { FindingCounts, ListedFinding } from '@/lib/doctor/lint/schema';
import type { ScanState } from '@/lib/monitor/schema';

export interface Findings {
  findings: ListedFinding[];
  definition: string | null;
  scan: ScanState;
}

/** Dismissed or not. Without a view, those of the whole connection. */
export function useFindings(view?: string): UseQueryResult<Findings> {
  const input = { connection: useConnection().id, view, dismissed: 'all' as const };
  return useQuery({
    queryKey: [...api.findings.list.queryKey({ input }), 'all'],
    queryFn: async ({ signal }) => {
      const pages = await allPages((cursor) => client.findings.list({ ...input, cursor }, { signal }));
      const { definition, scan } = pages[0];
      return { findings: pages.flatMap((page) => page.findings), definition, scan };
    },
    refetchInterval: LIVE_MS,
  });
}

const NONE: FindingCounts = { error: 0, warning: 0, info: 0, dismissed: 0 };

/** By view. Null until they have loaded. */
export function useFindingCounts(): (view: string) => FindingCounts | null {
  const input = { connection: useConnection().id };
  const { data } = useQuery(api.findings.counts.queryOptions({ input, refetchInterval: LIVE_MS }));
  const byView = new Map(data?.views.map((counts) => [counts.view, counts]));
  return (view) => (data ? (byView.get(view) ?? NONE) : null);
}
