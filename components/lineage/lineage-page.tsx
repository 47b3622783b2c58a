'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { Workflow } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { formatNumber } from '@/components/format/numbers';
import { NoViews, ScanButton, ScanNotices } from '@/components/shell/scan-state';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Checkbox } from '@/components/ui/checkbox';
import { Select } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import type { Lineage } from '@/lib/api/contract/views';
import { unique } from '@/lib/core/collections';
import { LineageGraph } from './lineage-graph';

/** More than this takes seconds to lay out, and cannot be read. */
const MAX_NODES = 400;

function useLineage(focus: string | null): UseQueryResult<Lineage> {
  const input = { connection: useConnection().id, focus: focus ?? undefined };
  return useQuery(api.views.lineage.queryOptions({ input, refetchInterval: LIVE_MS }));
}

function withoutCharts({ nodes, edges, scan }: Lineage): Lineage {
  return {
    scan,
    nodes: nodes.filter(({ type }) => type !== 'chart'),
    edges: edges.filter(({ kind }) => kind !== 'chart'),
  };
}

export function LineagePage(): ReactNode {
  const [focus, setFocus] = useQueryState('focus', { history: 'push' });
  const [charts, setCharts] = useQueryState('charts', parseAsBoolean.withDefault(true));
  const nodes = useLineage(null).data?.nodes ?? [];
  const ids = unique([...nodes.map(({ id }) => id), ...(focus ? [focus] : [])]).sort();
  return (
    <>
      <PageHeader
        title="Lineage"
        actions={
          <>
            <ScanButton />
            {nodes.some(({ type }) => type === 'chart') && (
              <Checkbox
                label="Charts"
                checked={charts}
                onCheckedChange={(next) => void setCharts(next)}
                className="mr-1"
              />
            )}
            {focus && <Button onClick={() => void setFocus(null)}>Show everything</Button>}
            <Select
              aria-label="Focus"
              value={focus ?? ''}
              onChange={(event) => void setFocus(event.target.value || null)}
              className="w-56"
            >
              <option value="">Focus on a table or view…</option>
              {ids.map((id) => (
                <option key={id}>{id}</option>
              ))}
            </Select>
          </>
        }
      />
      <ScanNotices />
      <ViewLineage id={focus} charts={charts} />
    </>
  );
}

/** What is upstream and downstream of `id`; with null, everything. */
export function ViewLineage({ id, charts = true }: { id: string | null; charts?: boolean }): ReactNode {
  return (
    <QueryState query={useLineage(id)}>
      {(whole) => {
        const lineage = charts ? whole : withoutCharts(whole);
        const count = lineage.nodes.length;
        if (count === 0 && id === null) return <NoViews scan={lineage.scan} />;
        return (
          <Card flush>
            {count === 0 && <EmptyState icon={Workflow} title={`No view reads or writes ${id ?? ''}`} />}
            {count > MAX_NODES && (
              <EmptyState
                icon={Workflow}
                title={`${formatNumber(count)} tables, views and charts are too many to draw`}
              >
                Focus on one of them to see what feeds it and what it feeds.
              </EmptyState>
            )}
            {count > 0 && count <= MAX_NODES && <LineageGraph lineage={lineage} focus={id} />}
          </Card>
        );
      }}
    </QueryState>
  );
}
