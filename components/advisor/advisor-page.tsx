'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial } from '@/components/api/session';
import { ClosedCard } from '@/components/shell/closed-card';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import { Findings } from './findings';
import { Method } from './method';
import { RunCard } from './run-card';

const RUNNING_MS = 700;

export function AdvisorPage(): ReactNode {
  const { id: connection } = useConnection();
  const denial = useRoleDenial(contract.advisor.get);
  const answer = useQuery(
    api.advisor.get.queryOptions({
      input: denial ? skipToken : { connection },
      refetchInterval: ({ state }) => (state.data?.run?.status === 'running' ? RUNNING_MS : LIVE_MS),
    }),
  );
  return (
    <>
      <PageHeader
        title="Advisor"
        description="The rollups that would save the most for their storage, and the views that are not worth keeping."
      />
      {denial ? (
        <ClosedCard action="see the advice" reason={denial} />
      ) : (
        <QueryState query={answer}>
          {({ run, advice }) => (
            <>
              <RunCard key={connection} run={run} advice={advice} />
              {advice ? (
                <Findings advice={advice} />
              ) : (
                <Card>
                  <EmptyState icon={Lightbulb} title="No advice yet">
                    Run the advisor once charts or other tools have been querying this connection for a while.
                  </EmptyState>
                </Card>
              )}
              <Method />
            </>
          )}
        </QueryState>
      )}
    </>
  );
}
