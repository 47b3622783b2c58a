import Link from 'next/link';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { lineageHref } from '@/components/lineage/lineage-href';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { CopyButton } from '@/components/ui/copy-button';
import { Facts } from '@/components/ui/facts';
import type { ViewDetail } from '@/lib/api/contract/views';
import type { AsyncState } from '@/lib/engines/async-view-schema';
import { DIALECT_NAMES } from '@/lib/engines/dialect-schema';
import { describeTarget } from './describe-target';
import { workPeriodLines } from './work-period-lines';

const SCHEDULERS = { running: 'On', stopped: 'Stopped', removed: 'Removed' };

/** What ByteHouse or ByConity says of a view. What its layout does not report is left out. */
export function AsyncFacts({ view, state }: { view: ViewDetail; state: AsyncState }): ReactNode {
  const { dialect } = useConnection();
  const { baseTables, alignedTables, otherTables, scheduler, workPeriod } = state;
  const isSplit = alignedTables.length + otherTables.length > 0;
  const engine = dialect ? DIALECT_NAMES[dialect] : 'the engine';
  return (
    <>
      {state.unexpected.length > 0 && <RawValues values={state.unexpected} engine={engine} />}
      <Card
        title={`As ${engine} reports it`}
        description="Read by the documented contract, and not tested against a live server"
      >
        <div className="grid grid-cols-1 items-start gap-x-10 gap-y-1.5 lg:grid-cols-2">
          <Facts
            facts={{
              'Base tables': isSplit ? null : <Tables ids={baseTables} />,
              'Aligned tables': isSplit ? (
                <Tables ids={alignedTables} effect="A change refreshes only the partitions that it feeds" />
              ) : null,
              'Other tables': isSplit ? <Tables ids={otherTables} effect="A change refreshes the whole view" /> : null,
              Target: describeTarget(view),
              'Compute group': state.computeGroup,
            }}
          />
          <Facts
            facts={{
              Schedule:
                view.schedule &&
                [view.schedule, state.startTime && `from ${state.startTime}`].filter(Boolean).join(', '),
              'Work period': workPeriod && workPeriodLines(workPeriod).map((line) => <div key={line}>{line}</div>),
              Scheduler: scheduler && (
                <Badge tone={scheduler === 'running' ? 'good' : 'warn'}>{SCHEDULERS[scheduler]}</Badge>
              ),
              Active: flag(state.active, 'Yes', 'No'),
              Refresh: flag(state.refreshEnabled, 'On', 'Off'),
              'Query rewrite': flag(state.rewriteEnabled, 'On', 'Off'),
            }}
          />
        </div>
      </Card>
    </>
  );
}

function flag(value: boolean | null, on: string, off: string): ReactNode {
  return value === null ? null : <Badge tone={value ? 'good' : 'warn'}>{value ? on : off}</Badge>;
}

function Tables({ ids, effect }: { ids: readonly string[]; effect?: string }): ReactNode {
  if (ids.length === 0) return <span className="text-muted">None</span>;
  return (
    <>
      <ul className="flex flex-wrap gap-x-3">
        {ids.map((id) => (
          <li key={id}>
            <Link href={lineageHref(id)} prefetch={false} className="font-medium hover:underline">
              {id}
            </Link>
          </li>
        ))}
      </ul>
      {effect && <p className="text-xs text-muted">{effect}</p>}
    </>
  );
}

function RawValues({ values, engine }: { values: AsyncState['unexpected']; engine: string }): ReactNode {
  return (
    <Card title="Values in an unknown format" description={`As ${engine} gave them`}>
      <dl className="flex flex-col gap-3">
        {values.map(({ column, value }) => (
          <div key={column}>
            <dt className="mb-1 font-medium">{column}</dt>
            <dd className="flex items-start gap-2">
              <code className="min-w-0 flex-1 rounded-md border bg-canvas px-3 py-2 font-mono text-xs wrap-anywhere whitespace-pre-wrap">
                {value}
              </code>
              <CopyButton text={value} label={`Copy ${column}`} />
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
