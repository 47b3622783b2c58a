import Link from 'next/link';
import type { ReactNode } from 'react';
import { formatNumber } from '@/components/format/numbers';
import { cn } from '@/components/ui/cn';
import { TONE_TEXT } from '@/components/ui/tone';
import { HEALTH_LOOKS } from '@/components/views/health';
import type { Overview } from '@/lib/api/contract/views';
import { HEALTHS } from '@/lib/monitor/schema';

const CELL = 'px-3 py-2.5 shadow-[1px_0_var(--line),0_1px_var(--line)] -outline-offset-2 hover:bg-subtle/60 sm:px-4';
const COUNT = 'mt-0.5 block text-xl font-semibold tracking-tight tabular-nums';

export function HealthCounts({ total, counts }: Pick<Overview, 'total' | 'counts'>): ReactNode {
  return (
    <nav
      aria-label="Views by health"
      className="grid grid-cols-4 overflow-hidden rounded-lg border bg-surface md:grid-cols-8"
    >
      <Link href="/views" className={CELL}>
        <span className="block text-xs text-muted">All views</span> <span className={COUNT}>{formatNumber(total)}</span>
      </Link>
      {HEALTHS.map((health) => {
        const { label, tone, icon: Icon, meaning } = HEALTH_LOOKS[health];
        const count = counts[health];
        return (
          <Link key={health} href={`/views?health=${health}`} title={meaning} className={CELL}>
            <span className="flex items-center gap-1.5 text-xs text-muted">
              <Icon aria-hidden className={cn('size-3.5 shrink-0', count > 0 && TONE_TEXT[tone])} />
              {label}
            </span>{' '}
            <span className={cn(COUNT, count > 0 ? TONE_TEXT[tone] : 'font-normal text-muted')}>
              {formatNumber(count)}
            </span>
          </Link>
        );
      })}
    </nav>
  );
}
