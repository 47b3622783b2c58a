'use client';

import { useQuery } from '@tanstack/react-query';
import { Plug } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { Fragment, type ReactNode } from 'react';
import { api, errorCodeOf } from '@/components/api/client';
import { ConnectionContext } from '@/components/api/connection';
import { SessionContext, useRoleDenial, useSession } from '@/components/api/session';
import { RelativeTime } from '@/components/format/relative-time';
import { Button, ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState, Notice } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { Connection } from '@/lib/connections/schema';
import { Doorway } from './doorway';
import { Frame, FrameSkeleton } from './frame';
import { ADD_CONNECTION_HREF, sectionHrefOf, SETTINGS_HREF } from './sections';
import { SignedOut } from './signed-out';
import { useConnectionChoice } from './use-connection-choice';

const HEARTBEAT_MS = 10_000;

/** Draws its page once it is known who is calling and on which connection. */
export function Console({ children }: { children: ReactNode }): ReactNode {
  const session = useQuery(api.session.get.queryOptions({ refetchInterval: HEARTBEAT_MS }));
  const listed = useQuery(api.connections.list.queryOptions({ input: {}, refetchInterval: HEARTBEAT_MS }));
  const error = session.error ?? listed.error;

  if (errorCodeOf(error) === 'UNAUTHORIZED') return <SignedOut hasDemo={false} />;
  if (!session.data || !listed.data) {
    if (!error) return <FrameSkeleton />;
    return (
      <Doorway title="The console could not be loaded">
        <p className="wrap-anywhere text-muted">{error.message}</p>
        <Button variant="primary" onClick={() => window.location.reload()}>
          Try again
        </Button>
      </Doorway>
    );
  }

  return (
    <SessionContext value={session.data}>
      <OnConnection connections={listed.data.connections}>
        {error && (
          <Notice tone="bad" title={error.message}>
            This page is no longer updating. The last answer came <RelativeTime at={session.dataUpdatedAt} />.
          </Notice>
        )}
        {children}
      </OnConnection>
    </SessionContext>
  );
}

function OnConnection({ connections, children }: { connections: Connection[]; children: ReactNode }): ReactNode {
  const session = useSession();
  const { choice, missing } = useConnectionChoice(connections);
  const inSettings = sectionHrefOf(usePathname()) === SETTINGS_HREF;
  const isUsable = choice.connection !== null && missing === null;

  if (!isUsable && session.kind === 'guest') return <SignedOut hasDemo={connections.length > 0} />;
  return (
    <ConnectionContext value={choice}>
      <Frame>
        {isUsable || inSettings ? (
          // The key drops what a page holds, such as a selection, when the connection changes.
          <Fragment key={inSettings ? undefined : choice.connection?.id}>{children}</Fragment>
        ) : (
          <NoConnection missing={missing} />
        )}
      </Frame>
    </ConnectionContext>
  );
}

function NoConnection({ missing }: { missing: string | null }): ReactNode {
  const denial = useRoleDenial(contract.connections.save);
  return (
    <>
      <PageHeader title={missing === null ? 'Welcome' : 'Connection not found'} />
      <EmptyState
        icon={Plug}
        title={missing === null ? 'Connect a ClickHouse to begin' : `There is no connection named "${missing}"`}
        className="py-24"
        action={
          <ButtonLink href={ADD_CONNECTION_HREF} variant="primary" disabledReason={denial}>
            Add a connection
          </ButtonLink>
        }
      >
        {missing === null
          ? 'Viewkeeper finds its materialized views by reading system tables, and writes nothing until you allow it.'
          : 'It may have been removed. Choose another in the sidebar, or add it again.'}
      </EmptyState>
    </>
  );
}
