'use client';

import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConnections } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { ClosedCard } from '@/components/shell/closed-card';
import { EmptyState } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import { BlocksCard } from './blocks-card';
import { RestrictionsCard } from './restrictions-card';

export function AccessPage(): ReactNode {
  const { connection } = useConnections();
  const denial = useRoleDenial(contract.access.blocks);
  if (denial !== null) {
    return <ClosedCard action="see blocks and restrictions" reason={denial} />;
  }
  if (!connection) {
    return (
      <EmptyState icon={Plug} title="There is no connection yet" className="py-24">
        Add one under Connections. Blocks and restrictions belong to a connection.
      </EmptyState>
    );
  }
  return (
    <>
      <BlocksCard key={connection.id} connection={connection.id} />
      <RestrictionsCard connection={connection.id} />
    </>
  );
}
