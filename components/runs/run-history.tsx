'use client';

import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import { BackfillsCard } from './backfills';
import { QueueCard } from './queue-card';
import { QueueRulesCard } from './queue-rules';
import { RunLog } from './run-log';
import { RunTimelineCard } from './run-timeline';

interface RunHistoryProps {
  view?: string;
  /** An incremental view runs inside each insert. */
  neverQueued?: boolean;
}

/** The runs of one view, or of all. */
export function RunHistory({ view, neverQueued }: RunHistoryProps): ReactNode {
  const { dialect } = useConnection();
  return (
    <>
      <RunTimelineCard view={view} />
      {isAsyncDialect(dialect) ? <QueueRulesCard /> : !neverQueued && <QueueCard view={view} />}
      <BackfillsCard view={view} />
      <RunLog view={view} />
    </>
  );
}
