'use client';

import { useQuery } from '@tanstack/react-query';
import { Plus, Send } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial, useSession } from '@/components/api/session';
import { ClosedCard } from '@/components/shell/closed-card';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { channelsContract } from '@/lib/api/contract/notifications';
import { ChannelDialog } from './channel-dialog';
import { ChannelRow } from './channel-row';
import { DeliveriesDialog } from './deliveries-dialog';

const PARAMETERS = { add: parseAsString, edit: parseAsString, deliveries: parseAsString };

export function ChannelsPage(): ReactNode {
  const [{ add, edit, deliveries }, set] = useQueryStates(PARAMETERS);
  const denial = useRoleDenial(channelsContract.list);
  const isClosed = useSession().kind === 'guest' || denial !== null;
  const channels = useQuery({
    queryKey: api.channels.list.key(),
    queryFn: () => allItems('channels', (cursor) => client.channels.list({ cursor })),
    enabled: !isClosed,
    refetchInterval: LIVE_MS,
  });
  if (isClosed) return <ClosedCard needsAccount action="manage channels" reason={denial} />;

  const [edited, inspected] = [edit, deliveries].map((chosen) => channels.data?.find(({ id }) => id === chosen));
  const close = (): void => void set(null);
  return (
    <Card
      flush
      title="Channels"
      description="Where notifications go besides the console."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => void set({ add: '1' })}>
          Add a channel
        </Button>
      }
    >
      <QueryState query={channels}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={Send} title="No channels yet">
              People are told only under the bell. Add Slack, email or a webhook to reach them when they are not
              looking.
            </EmptyState>
          ) : (
            <ul aria-label="Channels" className="divide-y">
              {all.map((channel) => (
                <ChannelRow
                  // The outcome of a test says nothing about other settings.
                  key={`${channel.id} ${channel.version}`}
                  channel={channel}
                  onEdit={() => void set({ edit: channel.id })}
                  onDeliveries={() => void set({ deliveries: channel.id })}
                />
              ))}
            </ul>
          )
        }
      </QueryState>
      {(add !== null || edited) && <ChannelDialog opened={edited} onClose={close} />}
      {inspected && <DeliveriesDialog channel={inspected} onClose={close} />}
    </Card>
  );
}
