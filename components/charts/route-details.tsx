'use client';

import { Zap } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useRoleDenial } from '@/components/api/session';
import { Explanation } from '@/components/async-views/explanation';
import { RewriteVerdict } from '@/components/async-views/rewrite-verdict';
import { formatBytes, formatCount, formatMs, formatSeconds } from '@/components/format/numbers';
import { RollupSqlButton } from '@/components/import/rollup-sql';
import { useOpenRequest } from '@/components/requests/queries';
import { RequestButton, RequestedBadge } from '@/components/requests/request-button';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { Disclosure } from '@/components/ui/disclosure';
import { SqlBlock } from '@/components/ui/sql-block';
import { viewHref } from '@/components/views/view-href';
import { contract } from '@/lib/api/contract/contract';
import type { Chart, SavedChart } from '@/lib/charts/schema';
import type { Field } from '@/lib/datasets/schema';
import type { Rewrite } from '@/lib/engines/rewrite-schema';
import { reasonInLabels, type Answer, type Candidate, type Reason, type Route } from '@/lib/rollups/schema';
import { configuratorHref } from './hrefs';
import { useDatasets, useRollups } from './saved';

const VERDICTS: Record<Candidate['verdict'], ReactNode> = {
  chosen: <Badge tone="good">Chosen</Badge>,
  matches: <Badge tone="info">Also matches</Badge>,
  rejected: <Badge>Cannot answer</Badge>,
};

export type SavedRef = Pick<SavedChart, 'name' | 'title' | 'connection'>;

interface RouteDetailsProps {
  chart: Pick<Chart, 'query' | 'columns'>;
  answer: Answer;
  /** Left out for a chart that is not saved yet. */
  saved?: SavedRef;
}

export function RouteDetails({ chart, answer, saved }: RouteDetailsProps): ReactNode {
  const { route } = answer;
  const fields = useDatasets().data?.find(({ name }) => name === chart.query.dataset)?.fields ?? [];
  return (
    <div className="flex flex-col gap-3">
      <div>
        <p className="font-medium wrap-anywhere">
          {route.rewrite ? (
            <RewriteVerdict rewrite={route.rewrite} connection={saved?.connection} hasRun />
          ) : (
            <Headline route={route} />
          )}
        </p>
        <p className="text-xs text-muted">
          {route.cached
            ? `Served from the cache in ${formatMs(answer.durationMs)}.`
            : `Read ${formatCount(answer.readRows, 'row')} (${formatBytes(answer.readBytes)}) in ${formatMs(answer.durationMs)}.`}
          {route.stalenessSeconds > 0 &&
            ` It may lack the writes of the last ${formatSeconds(route.stalenessSeconds)}.`}
        </p>
      </div>
      {saved && route.kind === 'source' && <SpeedUp saved={saved} />}
      {route.rewrite ? (
        <RewriteDetails rewrite={route.rewrite} dataset={chart.query.dataset} sql={route.sql} />
      ) : route.candidates.length > 0 ? (
        <ul aria-label="Candidates" className="divide-y rounded-md border">
          {route.candidates.map(({ rollup, verdict, reasons }) => (
            <li key={rollup} className="flex flex-col gap-1 px-3 py-2">
              <div className="flex items-center justify-between gap-2">
                <span className="truncate font-mono text-xs">{rollup}</span>
                {VERDICTS[verdict]}
              </div>
              <Reasons reasons={reasons} fields={fields} />
            </li>
          ))}
        </ul>
      ) : (
        <p className="text-muted">This dataset has no rollup yet. One would give the same numbers from fewer rows.</p>
      )}
      <Disclosure label="SQL that was run">
        <SqlBlock sql={route.sql} className="max-h-64" />
      </Disclosure>
      {route.rollup !== null && (
        <div>
          <RollupSqlButton query={chart.query} columns={chart.columns} rollup={route.rollup} />
        </div>
      )}
    </div>
  );
}

function RewriteDetails({ rewrite, dataset, sql }: { rewrite: Rewrite; dataset: string; sql: string }): ReactNode {
  const denial = useRoleDenial(contract.asyncViews.explain);
  const connection = useDatasets().data?.find(({ name }) => name === dataset)?.connection;
  const [isAsked, setAsked] = useState(false);
  // The queries of calculations follow the chart's own.
  const [own = sql] = sql.split(';\n\n');
  if (isAsked && connection !== undefined) return <Explanation connection={connection} sql={own} />;
  return (
    <div className="flex flex-col items-start gap-2">
      <p className="wrap-anywhere text-muted empty:hidden">{rewrite.reason}</p>
      <Button size="sm" disabledReason={denial} onClick={() => setAsked(true)}>
        Explain
      </Button>
    </div>
  );
}

/** An engineer can build what an analyst asks for. */
function SpeedUp({ saved: { name, title, connection } }: { saved: SavedRef }): ReactNode {
  const denial = useRoleDenial(contract.rollups.save);
  const request = useOpenRequest(name);
  return (
    <div className="flex flex-wrap items-center gap-2">
      <RequestButton target={{ kind: 'chart', name, title }} primary={denial !== null} />
      <ButtonLink
        href={configuratorHref({ connection, charts: [name], request })}
        variant={denial ? 'secondary' : 'primary'}
        icon={Zap}
        disabledReason={denial}
      >
        Materialize
      </ButtonLink>
      <RequestedBadge request={request} />
    </div>
  );
}

function Headline({ route }: { route: Route }): ReactNode {
  const rollup = useRollups().data?.find(({ name }) => name === route.rollup);
  if (route.kind === 'source') return 'Answered from the source';
  return (
    <>
      Answered from the rollup{' '}
      {rollup ? (
        <Link href={viewHref(rollup.connection, rollup.id)} className="link">
          {rollup.name}
        </Link>
      ) : (
        route.rollup
      )}
      {route.kind === 'hybrid' && ', and from the source for what it lacks'}
    </>
  );
}

export function Reasons({ reasons, fields }: { reasons: Reason[]; fields: Field[] }): ReactNode {
  return reasons.map((reason, index) => (
    <p key={index} className="text-xs wrap-anywhere text-muted">
      {reasonInLabels(reason, fields)}
    </p>
  ));
}
