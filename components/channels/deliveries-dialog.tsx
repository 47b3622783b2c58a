'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { RotateCw, Send } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { LIVE_MS } from '@/components/api/live';
import { formatCount } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Checkbox } from '@/components/ui/checkbox';
import { Dialog } from '@/components/ui/dialog';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState, Notice } from '@/components/ui/states';
import type { Tone } from '@/components/ui/tone';
import type { Channel, Delivery } from '@/lib/notifications/channels/schema';

const SHOWN = 50;

const LOOKS: Record<Delivery['status'], { tone: Tone; label: string }> = {
  pending: { tone: 'info', label: 'Waiting' },
  delivered: { tone: 'good', label: 'Delivered' },
  failed: { tone: 'bad', label: 'Gave up' },
  testFailed: { tone: 'bad', label: 'Failed' },
};

export function DeliveriesDialog({ channel, onClose }: { channel: Channel; onClose: () => void }): ReactNode {
  const { id, name, failed } = channel;
  const queryClient = useQueryClient();
  const [onlyFailed, setOnlyFailed] = useState(false);
  const input = { id, limit: SHOWN, status: onlyFailed && failed > 0 ? ('failed' as const) : undefined };
  const listed = useQuery(api.channels.deliveries.queryOptions({ input, refetchInterval: LIVE_MS }));
  const retry = useMutation(
    api.channels.retry.mutationOptions({
      onSettled: () => queryClient.invalidateQueries({ queryKey: api.channels.key() }),
    }),
  );

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title={`Deliveries to ${name}`}
      description={`The last ${SHOWN}. They go in order, and one that fails is tried again for up to a day.`}
      footer={
        <>
          {failed > 0 && (
            <Checkbox
              label="Only those that gave up"
              checked={onlyFailed}
              onCheckedChange={setOnlyFailed}
              className="mr-auto"
            />
          )}
          <Button onClick={onClose}>Close</Button>
          {failed > 0 && (
            <Button variant="primary" icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate({ id })}>
              Retry all that gave up
            </Button>
          )}
        </>
      }
    >
      {retry.error && <Notice tone="bad">{retry.error.message}</Notice>}
      <QueryState query={listed}>
        {({ deliveries }) =>
          deliveries.length === 0 ? (
            <EmptyState icon={Send} title="Nothing has been sent yet" />
          ) : (
            <ul aria-label="Deliveries" tabIndex={0} className="divide-y rounded-md border">
              {deliveries.map((delivery) => (
                <Row
                  key={delivery.id}
                  delivery={delivery}
                  onRetry={() => retry.mutate({ id, delivery: delivery.id })}
                />
              ))}
            </ul>
          )
        }
      </QueryState>
    </Dialog>
  );
}

function Row({ delivery, onRetry }: { delivery: Delivery; onRetry: () => void }): ReactNode {
  const { title, to, status, attempts, outcome, createdAt, nextAttemptAt } = delivery;
  const { tone, label } =
    status === 'pending' && attempts > 0 ? ({ tone: 'warn', label: 'Retrying' } as const) : LOOKS[status];
  return (
    <li className="flex items-start gap-3 px-3 py-2">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <div>{title}</div>
        <div className="text-xs text-muted">{outcome}</div>
        <div className="text-xs text-muted">
          <RelativeTime at={createdAt} />
          {to && ` · to ${to}`}
          {attempts > 1 && ` · ${formatCount(attempts, 'attempt')}`}
          {nextAttemptAt && (
            <>
              {' · next '}
              <RelativeTime at={nextAttemptAt} upcoming />
            </>
          )}
        </div>
      </div>
      <div className="flex h-7 items-center gap-2">
        <Badge tone={tone}>{label}</Badge>
        {status === 'failed' && (
          <Button size="sm" aria-label={`Retry ${title}`} onClick={onRetry}>
            Retry
          </Button>
        )}
      </div>
    </li>
  );
}
