import { formatSeconds } from '@/components/format/numbers';
import type { RefreshPolicy } from '@/lib/refresh/policy-schema';
import { timingOf } from './policy-edits';

/** Short enough for a table's cell. */
export function describePolicy(policy: RefreshPolicy): string {
  const when = {
    onChange: 'When a source changes',
    interval: `Every ${formatSeconds(policy.everySeconds)}`,
    cron: 'On a cron schedule',
    manual: 'Only on request',
  }[timingOf(policy)];
  return policy.windows?.length ? `${when}, in work windows` : when;
}
