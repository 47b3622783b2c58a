'use client';

import { Check, CircleCheck, CircleHelp, CircleX, History, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes, formatCount, formatMs, formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { cn } from '@/components/ui/cn';
import { Disclosure } from '@/components/ui/disclosure';
import { Remedy } from '@/components/ui/remedy';
import { SqlBlock } from '@/components/ui/sql-block';
import { TONE_SOFT, TONE_TEXT } from '@/components/ui/tone';
import type { ViewDetail } from '@/lib/api/contract/views';
import type { StoredVerdict, VerifyRun } from '@/lib/doctor/verifications/schema';
import { MendButtons } from './mend-buttons';
import { describeUnjudged, idsIn, STANDING_LOOKS, STANDINGS, type Standing } from './standing';
import { VerifyButton } from './verify-button';
import { useVerifying } from './verifying';

const HEADLINES: Record<Standing, { icon: LucideIcon; of: (some: string) => string }> = {
  drift: { icon: CircleX, of: (some) => `Rows are wrong in ${some}` },
  unverifiable: { icon: CircleHelp, of: (some) => `Could not judge ${some}` },
  accepted: { icon: Check, of: (some) => `Drift was accepted in ${some}` },
  outdated: { icon: History, of: (some) => `The verdict is out of date for ${some}` },
  match: { icon: CircleCheck, of: (some) => `Rows match their sources in ${some}` },
};

interface OutcomeProps {
  view: ViewDetail;
  verdicts: StoredVerdict[];
  last: VerifyRun | undefined;
}

function headlineOf({ verdicts, last }: OutcomeProps): { standing: Standing; title: string } {
  const standing = STANDINGS.find((each) => idsIn(verdicts, each).length > 0);
  if (!standing) {
    return last?.result === 'match'
      ? { standing: 'match', title: 'It has no rows, and its sources give none' }
      : { standing: 'unverifiable', title: 'Could not judge it' };
  }
  const count = idsIn(verdicts, standing).length;
  const all = formatCount(verdicts.length, 'partition');
  const every = verdicts[0]?.partitionId === 'all' ? 'its target' : `the ${all} checked`;
  return {
    standing,
    title: HEADLINES[standing].of(count < verdicts.length ? `${formatNumber(count)} of ${all}` : every),
  };
}

/** How the target stands by all its verdicts together, and what the last verification left out. */
export function Outcome(props: OutcomeProps): ReactNode {
  const { view, verdicts, last } = props;
  const { answer } = useVerifying();
  const { standing, title } = headlineOf(props);
  const [{ tone }, { icon: Icon }] = [STANDING_LOOKS[standing], HEADLINES[standing]];
  const drifted = idsIn(verdicts, 'drift');
  const why = last && last.result !== 'match' && last.result !== 'drift' ? last.reason : describeUnjudged(verdicts);
  const others = answer?.views.filter((id) => id !== view.id) ?? [];
  return (
    <section aria-label="Verdict" className="flex flex-wrap gap-3 rounded-lg border bg-surface px-4 py-3">
      <span className={cn('grid size-8 shrink-0 place-items-center rounded-md', TONE_SOFT[tone], TONE_TEXT[tone])}>
        <Icon aria-hidden className="size-4" />
      </span>
      <div className="flex min-w-0 flex-1 basis-64 flex-col gap-1">
        <h2 aria-live="polite" className={cn('text-base font-semibold', TONE_TEXT[tone])}>
          {title}
        </h2>
        {why && <Remedy text={why} />}
        {last && (
          <p className="text-xs text-muted">
            Last verified <RelativeTime at={last.startedAt} /> {last.actor ? `by ${last.actor}` : 'on schedule'}, in{' '}
            {formatMs(last.durationMs)}, reading {formatBytes(last.readBytes)}.
            {others.length > 0 && ` Recomputed together with ${others.join(', ')}, which write the same target.`}
          </p>
        )}
        {last?.skippedColumns.map(({ name, reason }) => (
          <p key={name} className="text-xs wrap-anywhere text-muted">
            <code className="text-fg">{name}</code> was not compared: {reason}
          </p>
        ))}
        {answer && answer.statements.length > 0 && (
          <Disclosure label="The SQL that compared them">
            <SqlBlock sql={answer.statements.join(';\n\n')} className="max-h-96" />
          </Disclosure>
        )}
      </div>
      <div className="flex flex-wrap items-start gap-2">
        {drifted.length > 0 && !answer && <VerifyButton partitions={drifted}>Show the groups that differ</VerifyButton>}
        <MendButtons view={view} drifted={drifted} />
      </div>
    </section>
  );
}
