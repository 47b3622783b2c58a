import { DAY } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import { proposalSchema, type Proposal } from './schema';

/** A workload changes, so a dismissal does not last for ever. */
const KEPT_DAYS = 90;

const oldestKept = (): Date => new Date(Date.now() - KEPT_DAYS * DAY);

export async function listDismissals(connectionId: string): Promise<{ proposal: Proposal; by: string }[]> {
  const rows = await store().dismissal.findMany({
    where: { connectionId, dismissedAt: { gte: oldestKept() } },
    orderBy: { dismissedAt: 'desc' },
  });
  return rows.map(({ proposal, dismissedBy }) => ({ proposal: proposalSchema.parse(proposal), by: dismissedBy }));
}

/** Forgets those that have lapsed. */
export async function dismissedIds(connectionId: string): Promise<Set<string>> {
  await store().dismissal.deleteMany({ where: { dismissedAt: { lt: oldestKept() } } });
  return new Set((await listDismissals(connectionId)).map(({ proposal }) => proposal.id));
}

export async function dismiss(connectionId: string, proposal: Proposal, dismissedBy: string): Promise<void> {
  const key = { connectionId, proposalId: proposal.id };
  const data = { proposal: proposalSchema.parse(proposal), dismissedBy, dismissedAt: new Date() };
  await store().dismissal.upsert({
    where: { connectionId_proposalId: key },
    create: { ...key, ...data },
    update: data,
  });
}

export async function restore(connectionId: string, proposalId: string): Promise<void> {
  await store().dismissal.deleteMany({ where: { connectionId, proposalId } });
}
