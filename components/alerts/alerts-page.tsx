'use client';

import { useQuery } from '@tanstack/react-query';
import { SlidersHorizontal } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { formatNumber } from '@/components/format/numbers';
import { ScanButton } from '@/components/shell/scan-state';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { Notice } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { KINDS } from '@/lib/alerts/schema';
import { Firing } from './firing';
import { History } from './history';
import { KindsDialog } from './kinds-dialog';
import { SilenceButton } from './silence-dialog';
import { Silenced } from './silenced';
import { useAlerts } from './use-alerts';

const PARAMS = {
  tab: parseAsStringLiteral(['firing', 'silenced', 'history']).withDefault('firing'),
  after: parseAsString,
};

function countBadge(count: number | undefined): ReactNode {
  return count ? <Badge className="tabular-nums">{formatNumber(count)}</Badge> : null;
}

export function AlertsPage(): ReactNode {
  const input = { connection: useConnection().id };
  const [{ tab }, setParams] = useQueryStates(PARAMS);
  const [isChoosingKinds, setChoosingKinds] = useState(false);
  const alerts = useAlerts();
  const settings = useQuery(api.alerts.settings.queryOptions({ input })).data;
  const scan = useQuery(api.views.scanState.queryOptions({ input, refetchInterval: LIVE_MS })).data;
  const off = settings?.kindsOff.map((kind) => KINDS[kind].label) ?? [];
  return (
    <>
      <PageHeader
        title="Alerts"
        description={off.length > 0 && `Switched off: ${off.join(', ')}.`}
        actions={
          <>
            <ScanButton />
            <Button icon={SlidersHorizontal} disabled={!settings} onClick={() => setChoosingKinds(true)}>
              Kinds
            </Button>
            <SilenceButton />
          </>
        }
      />
      {scan && scan.status !== 'ok' && (
        <Notice tone="neutral">
          This connection is not being scanned, so the alerts of its views neither fire nor resolve.
        </Notice>
      )}
      <Tabs
        label="Alerts"
        value={tab}
        onChange={(next) => void setParams({ tab: next, after: null })}
        tabs={[
          { value: 'firing', label: 'Firing', badge: countBadge(alerts.data?.firing.length) },
          { value: 'silenced', label: 'Silenced', badge: countBadge(alerts.data?.silences.length) },
          { value: 'history', label: 'History' },
        ]}
      >
        {tab === 'firing' && <QueryState query={alerts}>{(open) => <Firing alerts={open} />}</QueryState>}
        {tab === 'silenced' && (
          <QueryState query={alerts}>
            {(data) => <Silenced silences={data.silences} alerts={data.silenced} />}
          </QueryState>
        )}
        {tab === 'history' && <History />}
      </Tabs>
      {isChoosingKinds && settings && <KindsDialog settings={settings} onClose={() => setChoosingKinds(false)} />}
    </>
  );
}
