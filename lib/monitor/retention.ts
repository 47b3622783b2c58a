import { CodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import { thinHistory } from './history/thin';
import { pruneHarvest } from './logs/prune';

const DEFAULT_DAYS = 90;
const MAX_DAYS = 3660;
const OLD_DEFINITIONS = 20;

export function retentionDays(env: NodeJS.ProcessEnv = process.env): number {
  const text = env.VIEWKEEPER_RETENTION_DAYS?.trim() ?? '';
  if (text === '') return DEFAULT_DAYS;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_DAYS) return Number(text);
  throw new CodedError(
    'BAD_REQUEST',
    `VIEWKEEPER_RETENTION_DAYS is "${text}". Give a whole number of days, from 1 to ${MAX_DAYS}.`,
  );
}

/** Thins the history of every connection with age, and deletes what is past the retention. */
export async function pruneHistory(now = new Date()): Promise<void> {
  const before = new Date(now.getTime() - retentionDays() * DAY);
  await store().scanSpan.deleteMany({ where: { to: { lt: before } } });
  await store().scanSpan.updateMany({ where: { from: { lt: before } }, data: { from: before } });
  await store().backfill.deleteMany({ where: { endedAt: { lt: before } } });
  await pruneSamples(before);
  await pruneDefinitions(before);
  await thinHistory(now);
  await pruneHarvest(before, now);
}

/** A view's last sample before the cut still says how it stands after it, unless it says that the view is gone. */
async function pruneSamples(before: Date): Promise<void> {
  const old = { at: { lt: before } };
  const views = await store().healthSample.groupBy({
    by: ['connectionId', 'viewId'],
    where: old,
    _max: { at: true },
    _count: true,
  });
  for (const { _max, _count, ...view } of views) {
    if (_count > 1 && _max.at) await store().healthSample.deleteMany({ where: { ...view, at: { lt: _max.at } } });
  }
  await store().healthSample.deleteMany({ where: { ...old, health: null } });
}

/** A view that has any history keeps its latest versions however old they are. */
async function pruneDefinitions(before: Date): Promise<void> {
  const by = ['connectionId', 'viewId'] satisfies ('connectionId' | 'viewId')[];
  const remembered = new Set(
    (await store().healthSample.groupBy({ by })).map(({ connectionId, viewId }) => `${connectionId}/${viewId}`),
  );
  const { definitionVersion } = store();
  const old = { seenAt: { lt: before } };
  for (const { _count, ...view } of await definitionVersion.groupBy({ by, where: old, _count: true })) {
    if (!remembered.has(`${view.connectionId}/${view.viewId}`)) await definitionVersion.deleteMany({ where: view });
    else if (_count > OLD_DEFINITIONS) {
      const where = { ...view, ...old };
      const surplus = await definitionVersion.findFirst({ where, orderBy: { id: 'desc' }, skip: OLD_DEFINITIONS });
      if (surplus) await definitionVersion.deleteMany({ where: { ...where, id: { lte: surplus.id } } });
    }
  }
}
