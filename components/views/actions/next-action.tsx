'use client';

import { Grid3x3 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRoleDenial } from '@/components/api/session';
import { ButtonLink } from '@/components/ui/button';
import { actionsContract } from '@/lib/api/contract/actions';
import type { ViewSummary } from '@/lib/api/contract/views';
import { actionHref, viewHref } from '../view-href';
import { ACTION_LOOKS } from './looks';

function remedyOf({ kind, health, halted, running, upstreamCause }: ViewSummary): 'resume' | 'refresh' | null {
  if (kind === 'incremental') return null;
  if (halted || health === 'paused') return 'resume';
  const needsRun = health === 'failing' || (health === 'stale' && upstreamCause === null);
  return needsRun && !running ? 'refresh' : null;
}

/** Leads to where a view's next step is taken: the plan of an action, or its suspect partitions. */
export function NextAction({ view }: { view: ViewSummary }): ReactNode {
  const roleDenial = useRoleDenial(actionsContract.resume);
  const action = remedyOf(view);
  if (view.kind === 'incremental' && view.health === 'stale' && view.stalePartitions > 0) {
    return (
      <ButtonLink
        href={viewHref(view.connection, view.id, 'partitions')}
        size="sm"
        icon={Grid3x3}
        className="relative self-start"
      >
        Partitions
      </ButtonLink>
    );
  }
  if (!action) return null;
  const { title, icon } = ACTION_LOOKS[action];
  return (
    <ButtonLink
      href={actionHref(view.connection, view.id, action)}
      size="sm"
      icon={icon}
      disabledReason={roleDenial}
      className="relative self-start"
    >
      {title}
    </ButtonLink>
  );
}
