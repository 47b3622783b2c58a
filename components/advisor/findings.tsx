'use client';

import type { ReactNode } from 'react';
import { formatBytes, formatCompact, formatCount, formatSeconds, formatShare } from '@/components/format/numbers';
import { Card } from '@/components/ui/card';
import { Disclosure } from '@/components/ui/disclosure';
import { Remedy } from '@/components/ui/remedy';
import { Stat, StatRow } from '@/components/ui/stat';
import { EmptyState, Notice } from '@/components/ui/states';
import type { Advice, StatedProposal } from '@/lib/advisor/schema';
import { sumBy } from '@/lib/core/collections';
import { DAY_SECONDS } from '@/lib/core/time';
import { formatSigned } from './format-signed';
import { RetirementCard } from './retirement-card';
import { RollupCard } from './rollup-card';

const shareOf = (part: number, whole: number): string => formatShare(whole === 0 ? null : part / whole);

function cardOf(proposal: StatedProposal): ReactNode {
  return proposal.kind === 'retire' ? (
    <RetirementCard key={proposal.id} proposal={proposal} />
  ) : (
    <RollupCard key={proposal.id} proposal={proposal} />
  );
}

export function Findings({ advice }: { advice: Advice }): ReactNode {
  const { totals, budget, notes } = advice;
  const { before, after, queries, toolQueries, sourceRows, observedSeconds } = totals;
  const dismissed = advice.proposals.filter(({ state }) => state === 'dismissed');
  const proposals = advice.proposals.filter(({ state }) => state !== 'dismissed');
  const estimates = proposals.flatMap((proposal) => (proposal.kind === 'retire' ? [] : proposal.estimate));
  const isEmpty = queries + toolQueries === 0;
  return (
    <>
      {!isEmpty && (
        <StatRow>
          <Stat
            label="Studied"
            value={formatCount(queries, 'chart query', 'chart queries')}
            hint={`over ${formatSeconds(observedSeconds, 1)}, and ${formatCompact(toolQueries)} from other tools`}
          />
          <Stat
            label="Covered by a rollup"
            value={`${shareOf(before.covered, queries)} → ${shareOf(after.covered, queries)}`}
            hint="of those chart queries"
          />
          <Stat
            label="Rollup rows, estimated"
            value={`${shareOf(before.rows, sourceRows)} → ${shareOf(after.rows, sourceRows)}`}
            hint={`of ${formatCompact(sourceRows)} source rows; ${formatBytes(after.bytes)}`}
          />
          <Stat
            label="Net saving, estimated"
            value={formatSigned(
              sumBy(estimates, ({ savedMsPerDay, refreshMsPerDay }) => savedMsPerDay - refreshMsPerDay),
            )}
            hint="of chart time a day, after refreshes"
          />
        </StatRow>
      )}
      {!isEmpty && queries > 0 && observedSeconds < DAY_SECONDS && (
        <Notice tone="warn">
          The figures for a day are scaled up from {formatSeconds(observedSeconds, 1)} of queries. Run the advisor again
          when there are more.
        </Notice>
      )}
      {proposals.map(cardOf)}
      {proposals.length === 0 && (
        <Card>
          <EmptyState title="Nothing to propose">
            {isEmpty
              ? 'No query on a dataset was logged in the last 7 days. Open some charts, then run the advisor again.'
              : `No other rollup that fits in ${formatShare(budget.share)} of the source rows${budget.bytes ? ` and ${formatBytes(budget.bytes)}` : ''} would save more than it costs.`}
          </EmptyState>
        </Card>
      )}
      {notes.length > 0 && (
        <Card title="Left out">
          <ul className="flex flex-col gap-1.5 text-muted">
            {notes.map((note) => (
              <li key={note}>
                <Remedy text={note} />
              </li>
            ))}
          </ul>
        </Card>
      )}
      {dismissed.length > 0 && (
        <Disclosure label={`Dismissed (${dismissed.length})`}>
          <div className="flex flex-col gap-4">{dismissed.map(cardOf)}</div>
        </Disclosure>
      )}
    </>
  );
}
