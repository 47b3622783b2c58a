'use client';

import { Plug, Plus } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { SignInLink } from '@/components/accounts/sign-in-link';
import { useConnections } from '@/components/api/connection';
import { useRoleDenial, useSession } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState, Notice } from '@/components/ui/states';
import { HeadRow, Table } from '@/components/ui/table';
import { ScheduleCard } from '@/components/verify/schedule-card';
import { contract } from '@/lib/api/contract/contract';
import { CapabilitiesCard, CostCard } from './connection-cards';
import { ConnectionDialog } from './connection-dialog';
import { ConnectionRow } from './connection-row';

const GUEST_DENIAL = 'A guest can use only the demo. Sign in first.';

export function ConnectionsPage(): ReactNode {
  const { connection, connections } = useConnections();
  const [{ add, edit }, setParams] = useQueryStates({ add: parseAsString, edit: parseAsString });
  const isGuest = useSession().kind === 'guest';
  const roleDenial = useRoleDenial(contract.connections.save);
  const denial = isGuest ? GUEST_DENIAL : roleDenial;
  const edited = connections.find(({ id }) => id === edit);

  return (
    <>
      {isGuest && (
        <Notice title="Sign in to connect your own ClickHouse" action={<SignInLink />}>
          A guest can use only the demo. The first time, open the sign-in link that Viewkeeper printed at start-up.
        </Notice>
      )}
      {!isGuest && roleDenial && <Notice title="Only an admin can change connections">{roleDenial}</Notice>}

      <Card
        flush
        title="Connections"
        description="The warehouses that Viewkeeper watches, and what it may do there."
        actions={
          <Button variant="primary" icon={Plus} disabledReason={denial} onClick={() => void setParams({ add: '1' })}>
            Add a connection
          </Button>
        }
      >
        {connections.length === 0 ? (
          <EmptyState icon={Plug} title="No connections yet">
            Add one with the HTTP address of your ClickHouse and a user. A read-only user is enough for monitoring.
          </EmptyState>
        ) : (
          <Table label="Connections" wideOnly={[3, 4, 5]}>
            <HeadRow columns={['Connection', 'Status', 'Scan interval', 'Databases', 'Writes']} />
            <tbody>
              {connections.map((row) => (
                <ConnectionRow
                  key={row.id}
                  connection={row}
                  denial={denial}
                  onEdit={() => void setParams({ edit: row.id })}
                />
              ))}
            </tbody>
          </Table>
        )}
      </Card>

      {connection && (
        // The key checks again after a save.
        <div
          key={`${connection.id} ${connection.version}`}
          className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]"
        >
          <CapabilitiesCard connection={connection.id} />
          <CostCard connection={connection.id} />
        </div>
      )}
      {connection && <ScheduleCard key={connection.id} connection={connection} />}
      {!denial && (add !== null || edited) && (
        <ConnectionDialog connection={edited} onClose={() => void setParams(null)} />
      )}
    </>
  );
}
