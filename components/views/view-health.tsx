import type { ReactNode } from 'react';
import type { ViewSummary } from '@/lib/api/contract/views';
import { HEALTH_LOOKS, HealthBadge } from './health';

/** Its health, and while that cannot be told, what it last was. */
export function ViewHealth({ view }: { view: ViewSummary }): ReactNode {
  return (
    <>
      <HealthBadge health={view.health} />
      {view.lastKnownHealth && (
        <span className="block text-xs text-muted">was {HEALTH_LOOKS[view.lastKnownHealth].label.toLowerCase()}</span>
      )}
    </>
  );
}
