import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { cn } from '@/components/ui/cn';
import { TONE_SOFT, TONE_TEXT } from '@/components/ui/tone';
import type { Finding } from '@/lib/charts/import/schema';

const ICONS = { bad: CircleAlert, warn: TriangleAlert, info: Info };
const CONTEXT = 24;
const MAX_QUOTED = 120;

interface FindingListProps {
  label: string;
  tone: keyof typeof ICONS;
  findings: readonly Finding[];
  /** The text that the places point into. */
  sql: string;
}

export function FindingList({ label, tone, findings, sql }: FindingListProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <ul aria-label={label} className="flex flex-col gap-3">
      {findings.map(({ message, place }, index) => (
        <li key={index} className="flex gap-2.5">
          <Icon aria-hidden className={cn('mt-0.5 size-4 shrink-0', TONE_TEXT[tone])} />
          <div className="min-w-0 wrap-anywhere">
            <p>{message}</p>
            {place && (
              <p className="mt-1 text-xs text-muted">
                <span className="mr-2">
                  Line {place.line}, column {place.column}
                </span>
                <code className="font-mono [font-variant-ligatures:none]">
                  {place.column > CONTEXT + 1 && '…'}
                  {sql.slice(place.start - Math.min(place.column - 1, CONTEXT), place.start)}
                  <mark className={cn('rounded px-0.5 py-px text-fg', TONE_SOFT[tone])}>
                    {sql.slice(place.start, Math.min(place.end, place.start + MAX_QUOTED))}
                    {place.end > place.start + MAX_QUOTED && '…'}
                  </mark>
                </code>
              </p>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
