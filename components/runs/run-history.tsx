'use client';

import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { RunLog } from './run-log';
import { RunQueue, useQueue } from './run-queue';
import { RunTimelineCard } from './run-timeline';

/** The runs of one view, or of all. */
export function RunHistory({ view }: { view?: string }): ReactNode {
  const queue = useQueue(view);
  return (
    <>
      <RunTimelineCard view={view} />
      <Card title="Queue" flush>
        {queue?.length ? (
          <RunQueue runs={queue} />
        ) : (
          // As high as one run, so that the log stays in place when a run starts.
          <p className="flex h-14 items-center px-4 text-muted">{queue && 'Nothing is running or waiting.'}</p>
        )}
      </Card>
      <RunLog view={view} />
    </>
  );
}
