'use client';

import { useQuery } from '@tanstack/react-query';
import { ScanSearch } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { allPages } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { formatCount, formatSeconds } from '@/components/format/numbers';
import { RepairHistory } from '@/components/repair/repair-history';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Progress } from '@/components/ui/progress';
import { QueryState } from '@/components/ui/query-state';
import { Remedy } from '@/components/ui/remedy';
import { EmptyState, Notice } from '@/components/ui/states';
import type { ViewDetail } from '@/lib/api/contract/views';
import type { Verdicts } from '@/lib/doctor/verifications/schema';
import { whyNotOn } from '@/lib/engines/dialect-schema';
import { DifferingGroups } from './differing-groups';
import { Outcome } from './outcome';
import { idsIn } from './standing';
import { VerdictsTable } from './verdicts-table';
import { VerifyButton } from './verify-button';
import { VerifyHistory } from './verify-history';
import { useVerifying } from './verifying';

export function VerifyTab({ view }: { view: ViewDetail }): ReactNode {
  const { running, error } = useVerifying();
  const input = { connection: view.connection, id: view.id };
  const query = useQuery({
    queryKey: [...api.verify.get.queryKey({ input }), 'all'],
    queryFn: async ({ signal }): Promise<Verdicts> => {
      const pages = await allPages((cursor) => client.verify.get({ ...input, cursor }, { signal }));
      return { ...pages[0], partitions: pages.flatMap((page) => page.partitions) };
    },
    refetchInterval: LIVE_MS,
  });
  const obstacle = whyNotOn(useConnection().dialect, 'verify');
  if (obstacle)
    return (
      <Notice tone="neutral" title="This view cannot be verified">
        {obstacle}
      </Notice>
    );
  return (
    <>
      {running && <Running {...running} />}
      {error && (
        <Notice tone="bad" title="It could not be verified">
          <Remedy text={error.message} />
        </Notice>
      )}
      <QueryState query={query}>{(verdicts) => <Results view={view} verdicts={verdicts} />}</QueryState>
    </>
  );
}

function Running({ partitions, since }: { partitions: string[] | undefined; since: number }): ReactNode {
  const { cancel } = useVerifying();
  const [now, setNow] = useState(since);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <Card
      title={`Verifying ${partitions ? formatCount(partitions.length, 'partition') : 'every partition'}`}
      description={`Recomputing it from its sources, for ${formatSeconds((now - since) / 1000)} so far. Leaving this view cancels it.`}
      actions={<Button onClick={cancel}>Cancel</Button>}
    >
      <Progress label="Verification" share={null} />
    </Card>
  );
}

function Results({ view, verdicts }: { view: ViewDetail; verdicts: Verdicts }): ReactNode {
  const { running, answer } = useVerifying();
  const { partitions, history } = verdicts;
  const [last] = history;
  // A repair since the answer makes its groups a thing of the past.
  const differing = new Set(idsIn(partitions, 'drift', 'accepted'));
  const shown = answer?.partitions.filter(({ partitionId, groups }) => groups.length > 0 && differing.has(partitionId));
  return (
    <>
      {last || partitions.length > 0 ? (
        <Outcome view={view} verdicts={partitions} last={last} />
      ) : (
        !running && (
          <Card>
            <EmptyState
              icon={ScanSearch}
              title="Never verified"
              action={<VerifyButton variant="primary">Verify now</VerifyButton>}
            >
              Verifying recomputes the view from its sources and compares it with its target, group by group. It reads
              the sources in full, and writes nothing.
            </EmptyState>
          </Card>
        )
      )}
      {answer && shown && shown.length > 0 && <DifferingGroups answer={answer} partitions={shown} />}
      {partitions.length > 0 && <VerdictsTable view={view} verdicts={partitions} />}
      <RepairHistory view={view.id} />
      <VerifyHistory view={view} verdicts={verdicts} />
    </>
  );
}
