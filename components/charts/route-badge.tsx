'use client';

import { ChevronDown, Blend, Database, History, Signpost, Zap, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatMs, formatSeconds } from '@/components/format/numbers';
import { Badge } from '@/components/ui/badge';
import { Popover } from '@/components/ui/popover';
import type { Tone } from '@/components/ui/tone';
import type { Answer, Route } from '@/lib/rollups/schema';

const LOOKS: Record<Route['kind'] | 'cached' | 'view' | 'engine', { label: string; tone: Tone; icon: LucideIcon }> = {
  rollup: { label: 'Rollup', tone: 'good', icon: Zap },
  hybrid: { label: 'Hybrid', tone: 'info', icon: Blend },
  source: { label: 'Source', tone: 'neutral', icon: Database },
  cached: { label: 'Cached', tone: 'violet', icon: History },
  view: { label: 'View', tone: 'good', icon: Zap },
  engine: { label: 'Engine chose', tone: 'neutral', icon: Signpost },
};

export function lookOf({ kind, cached, rewrite }: Route): keyof typeof LOOKS {
  if (rewrite?.state === 'hit') return 'view';
  if (rewrite?.state === 'unknown') return 'engine';
  return cached ? 'cached' : kind;
}

export function RouteBadge({ kind, children }: { kind: keyof typeof LOOKS; children?: ReactNode }): ReactNode {
  const { label, tone, icon } = LOOKS[kind];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
      {children}
    </Badge>
  );
}

/** What answered and how fast. It opens to its children. */
export function RouteButton({
  answer: { route, durationMs },
  children,
}: {
  answer: Answer;
  children: ReactNode;
}): ReactNode {
  const trigger = (
    <button type="button" className="flex h-6 shrink-0 items-center rounded">
      <span className="sr-only">Route: </span>
      <RouteBadge kind={lookOf(route)}>
        {' '}
        <span className="font-normal tabular-nums">
          {route.stalenessSeconds > 0 ? (
            <>
              {/* A narrow tile has room for one figure, and the age matters more. */}
              <span className="@max-sm:hidden">{formatMs(durationMs)}, </span>
              {formatSeconds(route.stalenessSeconds)} old
            </>
          ) : (
            formatMs(durationMs)
          )}
        </span>
        <ChevronDown aria-hidden className="size-3" />
      </RouteBadge>
    </button>
  );
  return (
    <Popover trigger={trigger} label="Route" align="end" className="w-md p-4">
      {children}
    </Popover>
  );
}
