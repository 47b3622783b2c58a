import { pruneSignIns } from '@/lib/accounts/prune';
import { pruneAlerts } from '@/lib/alerts/watch';
import { pruneAuditLog } from '@/lib/audit/entries';
import { pruneQueryLog } from '@/lib/charts/query-log';
import { forgetDeletedConnections } from '@/lib/connections/by-connection';
import { forgetUnusedModels } from '@/lib/datasets/datasets';
import { pruneRepairs } from '@/lib/doctor/repair/settle';
import { pruneVerifications } from '@/lib/doctor/verifications/history';
import { pruneWatches } from '@/lib/impact/watch';
import { pruneHistory } from '@/lib/monitor/retention';
import { pruneNotifications } from '@/lib/notifications/inbox';
import { forgetUnusedLedgers } from '@/lib/refresh/ledger-store';
import { pruneReports } from '@/lib/refresh/run-report';
import { keepTotals } from '@/lib/reports/keep-totals';
import { pruneRequests } from '@/lib/requests/review';
import { pruneLeases, withLease } from '@/lib/store/lease';
import { pruneRetiredVersions } from '@/lib/store/version';
import { logFailure } from './repeat';

/** History must be in the totals before anybody thins it. */
async function totalAndThin(): Promise<void> {
  await keepTotals();
  await pruneHistory();
  await pruneQueryLog();
}

const STEPS: readonly (() => Promise<void>)[] = [
  totalAndThin,
  pruneAuditLog,
  pruneWatches,
  pruneRetiredVersions,
  pruneAlerts,
  pruneVerifications,
  pruneRequests,
  pruneNotifications,
  pruneRepairs,
  pruneReports,
  pruneSignIns,
  pruneLeases,
];

/** A step that keeps failing does not let the other tables grow. */
export async function pruneStore(): Promise<void> {
  await withLease('prune', async () => {
    for (const step of STEPS) await step().catch((error: unknown) => logFailure(step.name, error));
  });
}

/** What this process remembers of things that have been deleted. */
export async function forgetWhatIsGone(): Promise<void> {
  await forgetDeletedConnections();
  await forgetUnusedModels();
  await forgetUnusedLedgers();
}
