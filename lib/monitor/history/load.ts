import type { Connection } from '@/lib/connections/schema';
import { instant } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import type { Health } from '../schema';
import { toSample, toSpan } from './rows';
import { sharesByStep, stepsOver, worstByStep, type Span, type Steps } from './series';

const MAX_CHANGES = 200;

interface Series<Point> {
  from: string;
  to: string;
  stepSeconds: number;
  points: (Point & { at: string })[];
}

export interface LagSeries extends Series<{ lagSeconds: number | null; health: Health | null }> {
  changes: { at: string; health: Health; reason: string }[];
}

export async function lagSeries(connection: Connection, viewId: string, rangeSeconds: number): Promise<LagSeries> {
  const from = new Date(Date.now() - rangeSeconds * 1000);
  const where = { connectionId: connection.id, viewId };
  const [earlier, within] = await Promise.all([
    store().healthSample.findMany({
      where: { ...where, at: { lt: from } },
      orderBy: [{ at: 'desc' }, { id: 'desc' }],
      take: 1,
    }),
    store().healthSample.findMany({ where: { ...where, at: { gte: from } }, orderBy: [{ at: 'asc' }, { id: 'asc' }] }),
  ]);
  const samples = [...earlier, ...within].map(toSample);
  const { spans, steps } = await scanned(connection, Math.max(from.getTime(), samples[0]?.at ?? 0));
  const changes = samples.flatMap(({ at, health, reason }, i) =>
    health !== null && health !== samples[i - 1]?.health ? [{ at: instant(at), health, reason }] : [],
  );
  const points = worstByStep(samples, spans, steps).map(({ health, lagSeconds }) => ({ health, lagSeconds }));
  return { ...series(steps, points), changes: changes.reverse().slice(0, MAX_CHANGES) };
}

export async function shareSeries(
  connection: Connection,
  rangeSeconds: number,
): Promise<Series<{ share: number | null }>> {
  const { spans, steps } = await scanned(connection, Date.now() - rangeSeconds * 1000);
  return series(
    steps,
    sharesByStep(spans, steps).map((share) => ({ share })),
  );
}

/** The steps start with the first scan if that came after `from`. */
async function scanned(
  { id, scanIntervalSeconds }: Connection,
  from: number,
): Promise<{ spans: Span[]; steps: Steps }> {
  const rows = await store().scanSpan.findMany({
    where: { connectionId: id, to: { gte: new Date(from) } },
    orderBy: [{ from: 'asc' }, { id: 'asc' }],
  });
  const spans = rows.map(toSpan);
  const now = Date.now();
  // The time since the last scan is a gap only once the next scan is late.
  const last = spans.at(-1)?.to ?? 0;
  const to = now - last <= 2 * scanIntervalSeconds * 1000 ? last : now;
  return { spans, steps: stepsOver({ from: Math.min(to, Math.max(from, spans[0]?.from ?? to)), to }) };
}

function series<Point>({ from, to, stepSeconds, starts }: Steps, points: readonly Point[]): Series<Point> {
  return {
    from: instant(from),
    to: instant(to),
    stepSeconds,
    points: points.map((point, i) => ({ ...point, at: instant(starts[i] ?? from) })),
  };
}
