'use client';

import { useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleDashed, CirclePause, CircleX, Pencil, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { useConnections } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { formatSeconds } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { Td, Tr } from '@/components/ui/table';
import type { Tone } from '@/components/ui/tone';
import type { Connection } from '@/lib/connections/schema';
import type { ScanState } from '@/lib/monitor/schema';

const SCANS: Record<ScanState['status'], { children: string; tone: Tone; icon: LucideIcon }> = {
  ok: { children: 'Connected', tone: 'good', icon: CircleCheck },
  pending: { children: 'Not scanned yet', tone: 'neutral', icon: CircleDashed },
  failed: { children: 'Scan failed', tone: 'bad', icon: CircleX },
  overdue: { children: 'Scan overdue', tone: 'warn', icon: TriangleAlert },
  paused: { children: 'Paused', tone: 'violet', icon: CirclePause },
};

interface ConnectionRowProps {
  connection: Connection;
  /** Why the caller may not change connections. */
  denial: string | null;
  onEdit: () => void;
}

export function ConnectionRow({ connection, denial, onEdit }: ConnectionRowProps): ReactNode {
  const { id, origin, url, username, databases, allowWrites } = connection;
  const choice = useConnections();
  const scan = useQuery(api.views.scanState.queryOptions({ input: { connection: id }, refetchInterval: LIVE_MS })).data;
  const down = scan?.current && scan.cluster ? scan.cluster.nodes.filter(({ state }) => state === 'down') : [];
  const isDemo = origin === 'demo';
  const isCurrent = choice.connection?.id === id;

  return (
    <Tr>
      <Td className="sm:min-w-56">
        <div className="flex items-center gap-2 font-medium">
          {id}
          {isCurrent && choice.connections.length > 1 && <Badge tone="info">Selected</Badge>}
        </div>
        <div className="text-xs wrap-anywhere text-muted">
          {isDemo ? 'The embedded ClickHouse' : `${username} at ${url}`}
          {connection.cluster !== null && `, cluster ${connection.cluster}`}
          {origin === 'flag' && ', from --clickhouse'}
        </div>
      </Td>
      <Td className="sm:whitespace-nowrap">
        {scan && <Badge {...SCANS[connection.paused ? 'paused' : scan.status]} title={scan.error?.message} />}{' '}
        {down.length > 0 && (
          <Badge tone="bad" icon={CircleX} title={down.map(({ name }) => name).join(', ')}>
            {down.length === 1 ? '1 node' : `${down.length} nodes`} down
          </Badge>
        )}{' '}
        {scan?.lastSuccessAt && (
          <span className="inline-block min-w-32 pl-1 text-xs text-muted">
            scanned <RelativeTime at={scan.lastSuccessAt} />
          </span>
        )}
      </Td>
      <Td className="whitespace-nowrap">{formatSeconds(connection.scanIntervalSeconds)}</Td>
      <Td className="max-w-40 truncate" title={databases.join(', ')}>
        {databases.join(', ') || 'All'}
      </Td>
      <Td className="whitespace-nowrap">{allowWrites ? 'Allowed' : 'Read-only'}</Td>
      <Td>
        <div className="flex justify-end gap-1 max-sm:flex-col max-sm:items-end">
          {!isCurrent && (
            <Button variant="ghost" size="sm" aria-label={`Select ${id}`} onClick={() => choice.select(id)}>
              Select
            </Button>
          )}
          <Button
            variant="ghost"
            size="sm"
            icon={Pencil}
            aria-label={`Edit ${id}`}
            disabledReason={denial ?? (isDemo ? 'The demo can only be removed.' : null)}
            onClick={onEdit}
          >
            Edit
          </Button>
          <ConfirmDelete
            verb="Remove"
            size="sm"
            what={isDemo ? 'the demo' : `the connection ${id}`}
            disabledReason={denial}
            remove={() => client.connections.remove({ connection: id })}
          >
            Viewkeeper forgets its history, datasets, charts and rollups. This cannot be undone.{' '}
            {isDemo
              ? 'Your other connections are not affected.'
              : `Nothing in ClickHouse is touched: any tables in ${connection.ownDatabase} stay, and are no longer refreshed.`}
            {origin === 'flag' && ' The connection returns at the next start with --clickhouse.'}
          </ConfirmDelete>
        </div>
      </Td>
    </Tr>
  );
}
