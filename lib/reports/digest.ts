import { getConnection } from '@/lib/connections/connections';
import { HOUR } from '@/lib/core/time';
import { UTC } from '@/lib/datasets/calendar';
import { notify } from '@/lib/notifications/notify';
import { store } from '@/lib/store/store';
import { writeDigest } from './digest-text';
import { describePeriod, resolvePeriods } from './period';
import { loadReport } from './report';
import type { Digest, PeriodInput } from './schema';

const LAST_WEEK: PeriodInput = { period: 'lastWeek', timezone: UTC };
/** For the week's last runs to end, and its logs to be harvested. */
const GRACE_MS = HOUR;

/** Everyone and every channel gets the same text, so it leaves out the datasets that somebody may not see. */
async function composeDigest(
  connectionId: string,
  now: number,
): Promise<Omit<Digest, 'subscribed'> & { isEmpty: boolean }> {
  const open = await store().dataset.findMany({
    where: { OR: [{ restriction: null }, { restriction: { role: 'viewer' } }] },
    select: { name: true },
  });
  const report = await loadReport(connectionId, LAST_WEEK, { visible: new Set(open.map(({ name }) => name)) }, now);
  return {
    ...writeDigest(report),
    isEmpty: report.routed.current.queries === null && report.native.views.length === 0,
  };
}

export async function previewDigest(connectionId: string, personId: string, now = Date.now()): Promise<Digest> {
  const { isEmpty, ...digest } = await composeDigest(connectionId, now);
  return { ...digest, subscribed: (await store().digestSubscription.count({ where: { connectionId, personId } })) > 0 };
}

export async function setSubscription(connectionId: string, personId: string, subscribed: boolean): Promise<void> {
  await getConnection(connectionId);
  const where = { connectionId, personId };
  if (subscribed)
    await store().digestSubscription.upsert({ where: { connectionId_personId: where }, create: where, update: {} });
  else await store().digestSubscription.deleteMany({ where });
}

/** Sends each connection's digest of the last full week, unless a notification has its key already. */
export async function sendDigests(now = Date.now()): Promise<void> {
  const { current: week } = resolvePeriods(LAST_WEEK, now);
  if (now < week.to + GRACE_MS) return;
  const connections = await store().connection.findMany({
    where: { createdAt: { lt: new Date(week.to) } },
    select: { id: true, digestSubscriptions: { select: { personId: true } } },
  });
  for (const { id, digestSubscriptions } of connections) {
    const key = `digest:${id}:${describePeriod(week, UTC).from}`;
    if ((await store().notification.count({ where: { key } })) > 0) continue;
    const { isEmpty, ...digest } = await composeDigest(id, now);
    if (isEmpty) continue;
    const to = { people: digestSubscriptions.map(({ personId }) => personId) };
    await notify({
      topic: 'digest',
      event: 'digest.published',
      to,
      ...digest,
      connection: id,
      key,
      now: new Date(now),
    });
  }
}
