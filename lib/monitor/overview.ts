import { shareSeries } from './history/load';
import { HEALTHS, UNHEALTHY, type Health, type Overview } from './schema';
import { loadViews } from './stored-view';
import { rankByHarm, summariser } from './view-summary';

export async function overviewOf(
  connectionId: string,
  rangeSeconds: number,
  hiddenViews?: ReadonlySet<string>,
): Promise<Overview> {
  const stored = await loadViews(connectionId);
  const views = [...stored.views.values()].filter(({ status }) => !hiddenViews?.has(status.id));
  const ailing = views.filter(({ status, lastKnownHealth }) => UNHEALTHY.includes(lastKnownHealth ?? status.health));
  const counts = HEALTHS.map((health) => [health, views.filter(({ status }) => status.health === health).length]);
  return {
    scan: stored.scan,
    total: views.length,
    counts: Object.fromEntries(counts) as Record<Health, number>,
    attention: ailing.length === 0 ? [] : rankByHarm(ailing.map(await summariser(stored))),
    withinTarget: await shareSeries(stored.connection, rangeSeconds),
  };
}
