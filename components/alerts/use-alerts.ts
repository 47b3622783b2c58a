'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { allPages } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useConnections } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import type { Alert, Silence } from '@/lib/alerts/schema';
import { groupBy } from '@/lib/core/collections';

interface AlertGroup {
  head: Alert;
  members: Alert[];
}

export interface OpenAlerts {
  all: Alert[];
  firing: AlertGroup[];
  silenced: Alert[];
  silences: Silence[];
}

function arrange({ alerts, silences }: { alerts: Alert[]; silences: Silence[] }): OpenAlerts {
  const heard = groupBy(
    alerts.filter(({ silence }) => silence === null),
    ({ cause }) => cause,
  );
  return {
    all: alerts,
    silences,
    firing: (heard.get(null) ?? []).map((head) => ({ head, members: heard.get(head.id) ?? [] })),
    silenced: alerts.filter(({ silence }) => silence !== null),
  };
}

/** Of the chosen connection, if there is one. */
export function useAlerts(): UseQueryResult<OpenAlerts> {
  const { connection } = useConnections();
  const input = { connection: connection?.id ?? '' };
  return useQuery({
    queryKey: api.alerts.list.queryKey({ input }),
    queryFn: async ({ signal }) => {
      const pages = await allPages((cursor) => client.alerts.list({ ...input, cursor }, { signal }));
      return { alerts: pages.flatMap((page) => page.alerts), silences: pages[0].silences, nextCursor: null };
    },
    enabled: connection !== null,
    select: arrange,
    refetchInterval: LIVE_MS,
  });
}

export function toneOf(alerts: readonly Alert[]): 'bad' | 'warn' {
  return alerts.some(({ severity }) => severity === 'error') ? 'bad' : 'warn';
}

export function alertHref({ id, silence }: Alert): string {
  return silence === null ? `/alerts?alert=${id}` : '/alerts?tab=silenced';
}
