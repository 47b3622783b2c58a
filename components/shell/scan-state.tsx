'use client';

import { useMutation, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { ChevronRight, Layers, LoaderCircle, RotateCw, TriangleAlert, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { formatCount } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Remedy } from '@/components/ui/remedy';
import { EmptyState, Notice } from '@/components/ui/states';
import type { ScanState } from '@/lib/monitor/schema';
import { SETTINGS_HREF } from './sections';

function useScanState(): UseQueryResult<ScanState> {
  const input = { connection: useConnection().id };
  return useQuery(api.views.scanState.queryOptions({ input, refetchInterval: LIVE_MS }));
}

/** The age of what a monitoring page shows, and a way to renew it. */
export function ScanButton(): ReactNode {
  const connection = useConnection();
  const scan = useScanState().data;
  const queryClient = useQueryClient();
  const scanNow = useMutation(
    api.views.scan.mutationOptions({
      onError: (error) => toast.error('The scan failed', { description: error.message }),
      onSettled: () => queryClient.invalidateQueries(),
    }),
  );
  return (
    <span className="flex items-center gap-1 text-xs text-muted">
      {scan?.lastSuccessAt && (
        <span>
          Scanned <RelativeTime at={scan.lastSuccessAt} />
        </span>
      )}
      <Button
        variant="ghost"
        icon={RotateCw}
        aria-label="Scan now"
        busy={scanNow.isPending}
        onClick={() => scanNow.mutate({ connection: connection.id })}
      />
    </span>
  );
}

const TROUBLES = {
  failed: { tone: 'bad', title: 'The warehouse could not be scanned', advice: '' },
  overdue: {
    tone: 'warn',
    title: 'Scans have fallen behind',
    advice: "Scan now, or look for the cause in Viewkeeper's log.",
  },
  paused: { tone: 'warn', title: 'Scanning is paused', advice: 'Resume it in Settings.' },
} as const;

/** Why the page may not be current, and what the last scan could not read. */
export function ScanNotices(): ReactNode {
  const scan = useScanState().data;
  if (!scan) return null;
  const trouble = scan.status === 'ok' || scan.status === 'pending' ? null : TROUBLES[scan.status];
  return (
    <>
      {trouble && (
        <Notice
          tone={trouble.tone}
          title={trouble.title}
          action={
            <ButtonLink href={SETTINGS_HREF} size="sm">
              Open Settings
            </ButtonLink>
          }
        >
          <Remedy text={scan.status === 'failed' ? (scan.error?.message ?? '') : trouble.advice} />
          {scan.lastSuccessAt && (
            <p className="mt-1">
              This is the last known state, from <RelativeTime at={scan.lastSuccessAt} />.
            </p>
          )}
        </Notice>
      )}
      {scan.notices.length > 0 && <BlindSpots notices={scan.notices} />}
    </>
  );
}

function BlindSpots({ notices }: Pick<ScanState, 'notices'>): ReactNode {
  return (
    <details className="group rounded-lg bg-warn-soft">
      <summary className="flex list-none items-center gap-2.5 rounded-lg px-3.5 py-2">
        <TriangleAlert aria-hidden className="size-4 shrink-0 text-warn" />
        <span className="shrink-0 font-medium">{formatCount(notices.length, 'thing')} could not be read</span>
        <span className="truncate text-muted group-open:hidden">{notices[0]?.message}</span>
        <span className="ml-auto flex shrink-0 items-center gap-1 text-xs font-medium">
          How to fix
          <ChevronRight aria-hidden className="size-3.5 group-open:rotate-90" />
        </span>
      </summary>
      <ul className="flex flex-col gap-3 pr-3.5 pb-3 pl-10">
        {notices.map(({ code, message, remedy }) => (
          <li key={code + message}>
            <p className="font-medium wrap-anywhere">{message}</p>
            <Remedy text={remedy} />
          </li>
        ))}
      </ul>
    </details>
  );
}

/** Tells a warehouse without views from one that has not been seen yet. */
export function NoViews({ scan }: { scan: ScanState }): ReactNode {
  const { databases } = useConnection();
  return (
    <Card className="py-14">
      {scan.status === 'pending' && (
        <EmptyState icon={LoaderCircle} title="The first scan is under way">
          Viewkeeper is reading the system tables. The views will appear here by themselves.
        </EmptyState>
      )}
      {scan.status !== 'pending' && scan.lastSuccessAt === null && (
        <EmptyState icon={Unplug} title="Nothing is known about this warehouse yet">
          Its views will appear after the first scan that succeeds.
        </EmptyState>
      )}
      {scan.status !== 'pending' && scan.lastSuccessAt !== null && (
        <EmptyState
          icon={Layers}
          title="No materialized views were found"
          action={<ButtonLink href="/configurator">Build one from a chart</ButtonLink>}
        >
          {databases.length > 0 && `Only ${databases.join(', ')} ${databases.length > 1 ? 'are' : 'is'} watched. `}
          ClickHouse lists only the tables that the user may see, so if you expected some, check the connection in
          Settings.
        </EmptyState>
      )}
    </Card>
  );
}
