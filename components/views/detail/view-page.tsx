'use client';

import { useQuery } from '@tanstack/react-query';
import dynamic from 'next/dynamic';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { ViewAlerts } from '@/components/alerts/alert-line';
import { api, errorCodeOf } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { FindingsTab } from '@/components/findings/findings-tab';
import { useFindingCounts } from '@/components/findings/queries';
import { FindingsBadge } from '@/components/findings/severity';
import { formatNumber } from '@/components/format/numbers';
import { OwnerPicker } from '@/components/owners/owner-picker';
import { ViewTrouble } from '@/components/impact/trouble-notices';
import { PrefilterTab } from '@/components/prefilter/prefilter-tab';
import { RunHistory } from '@/components/runs/run-history';
import { ScanButton, ScanNotices } from '@/components/shell/scan-state';
import { MissingPage } from '@/components/shell/missing-page';
import { Badge } from '@/components/ui/badge';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Tabs } from '@/components/ui/tabs';
import { ViewUsage } from '@/components/usage/view-usage';
import { VerifyButton } from '@/components/verify/verify-button';
import { VerifyTab } from '@/components/verify/verify-tab';
import { VerifyingProvider } from '@/components/verify/verifying';
import type { ViewDetail } from '@/lib/api/contract/views';
import { ActionControls, RoutingNotice, StateBadges } from '../actions/view-actions';
import { kindLook } from '../kinds';
import { PartitionsTab } from '../partitions/partitions-tab';
import { ALL_VIEWS, VIEW_TABS, type ViewTab } from '../view-href';
import { DefinitionTab } from './definition-tab';
import { FreshnessTab } from './freshness-tab';
import { TargetLagButton } from './target-lag-button';
import { Verdict } from './verdict';

const ViewLineage = dynamic(async () => (await import('@/components/lineage/lineage-page')).ViewLineage, {
  loading: () => <SkeletonRows />,
});

const TABS: Record<ViewTab, { label: string; draw: (view: ViewDetail) => ReactNode }> = {
  freshness: { label: 'Freshness', draw: (view) => <FreshnessTab view={view} /> },
  partitions: { label: 'Partitions', draw: (view) => <PartitionsTab view={view} /> },
  verification: { label: 'Verification', draw: (view) => <VerifyTab view={view} /> },
  runs: { label: 'Runs', draw: (view) => <RunHistory view={view.id} neverQueued={view.kind === 'incremental'} /> },
  usage: { label: 'Usage', draw: (view) => <ViewUsage connection={view.connection} id={view.id} /> },
  lineage: { label: 'Lineage', draw: (view) => <ViewLineage id={view.id} /> },
  findings: { label: 'Findings', draw: (view) => <FindingsTab view={view.id} /> },
  joins: { label: 'Joins', draw: (view) => <PrefilterTab view={view.id} /> },
  definition: { label: 'Definition', draw: (view) => <DefinitionTab view={view} /> },
};

export function ViewPage({ id }: { id: string }): ReactNode {
  const input = { connection: useConnection().id, id };
  const query = useQuery(api.views.get.queryOptions({ input, refetchInterval: LIVE_MS }));
  if (errorCodeOf(query.error) === 'NOT_FOUND') {
    return (
      <MissingPage noun="view" name={id} parent={ALL_VIEWS}>
        It may have been dropped or renamed. A new one appears after the next scan.
      </MissingPage>
    );
  }
  const view = query.data;

  return (
    <VerifyingProvider key={`${input.connection} ${id}`} {...input}>
      <PageHeader
        title={id}
        parent={ALL_VIEWS}
        description={
          view && (
            <div className="flex flex-wrap items-center gap-x-2">
              <Badge title={kindLook(view).meaning}>{kindLook(view).label}</Badge>
              <StateBadges view={view} />
              <ScanButton />
            </div>
          )
        }
        actions={
          view && (
            <>
              <VerifyButton />
              <OwnerPicker ids={[id]} owner={view.owner} />
              <TargetLagButton view={view} />
              <ActionControls view={view} />
            </>
          )
        }
      />
      <ScanNotices />
      <QueryState query={query}>{(loaded) => <Body view={loaded} />}</QueryState>
    </VerifyingProvider>
  );
}

function Body({ view }: { view: ViewDetail }): ReactNode {
  const [tab, setTab] = useQueryState('tab', parseAsStringLiteral(VIEW_TABS).withDefault('freshness'));
  const stale = view.stalePartitions > 0 && (
    <Badge tone={view.health === 'behind' ? 'info' : 'warn'}>{formatNumber(view.stalePartitions)}</Badge>
  );
  const counts = useFindingCounts()(view.id);
  const badges: Partial<Record<ViewTab, ReactNode>> = {
    partitions: stale,
    verification: view.driftedPartitions > 0 && <Badge tone="bad">{formatNumber(view.driftedPartitions)}</Badge>,
    findings: counts && <FindingsBadge counts={counts} />,
  };
  const mayJoin = view.kind === 'incremental' && view.sources.length > 1;
  const applies: Partial<Record<ViewTab, boolean>> = { joins: mayJoin, verification: view.kind !== 'async' };
  const tabs = VIEW_TABS.filter((value) => (applies[value] ?? true) || value === tab).map((value) => ({
    value,
    label: TABS[value].label,
    badge: badges[value],
  }));
  return (
    <>
      <RoutingNotice view={view} />
      {view.kind === 'managed' && <ViewTrouble view={view} />}
      <Verdict view={view} />
      <ViewAlerts viewId={view.id} />
      <Tabs label="About this view" value={tab} onChange={(next) => void setTab(next)} tabs={tabs}>
        {TABS[tab].draw(view)}
      </Tabs>
    </>
  );
}
