import { groupBy, unique } from '@/lib/core/collections';
import { isBounded, isClockGrain } from '@/lib/datasets/calendar';
import type { Model } from '@/lib/datasets/model';
import { badRequest } from '@/lib/datasets/problems';
import { GRAINS, type Grain } from '@/lib/datasets/query-schema';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import { coverageOf, resolveOrExplain, type NamedQuery } from './coverage';
import { draftRollup, obstaclesTo } from './layout';
import { splitRange } from './match-time';
import { rollupSchema, type Rollup, type Suggestion } from './schema';

interface Servable extends NamedQuery {
  resolved: ResolvedQuery;
}

/** The smallest rollup that covers as many of the charts as one rollup can. */
export function suggestRollup(model: Model, charts: readonly NamedQuery[], now: number): Suggestion {
  const obstacles: string[] = [];
  const servable = charts.flatMap((chart): Servable[] => {
    const resolved = resolveOrExplain(model, chart.query, now);
    const [obstacle] = 'code' in resolved ? [resolved] : obstaclesTo(resolved);
    if (obstacle) obstacles.push(`Chart "${chart.name}": ${obstacle.message}`);
    return obstacle || 'code' in resolved ? [] : [{ ...chart, resolved }];
  });
  const measures = unique(servable.flatMap(({ resolved }) => resolved.usedMeasures.map(({ field }) => field.name)));
  if (measures.length === 0) {
    throw badRequest(`No rollup can cover these charts. ${obstacles[0] ?? 'None of them has a measure.'}`);
  }
  const dimensions = unique(
    servable.flatMap(({ resolved }) => [...resolved.dimensions, ...resolved.filters.map(({ dimension }) => dimension)]),
  ).map(({ field }) => field.name);

  const [timed = []] = [
    ...groupBy(
      servable.filter(({ query }) => query.time),
      ({ query }) => query.time?.field,
    ).values(),
  ].sort((a, b) => b.length - a.length);
  const field = timed[0]?.query.time?.field;
  const zone = (timed.find(({ query }) => query.time?.grain) ?? timed[0])?.resolved.zone;
  const times: Rollup['time'][] =
    field === undefined || dimensions.includes(field)
      ? [undefined]
      : grainsFor(timed, model.dimensions.get(field)?.domain.kind === 'date', zone ?? model.zone).map((grain) => ({
          field,
          grain,
          ...(zone === model.zone ? {} : { timezone: zone }),
        }));

  const suggestions = times.map((time): Suggestion => {
    const parsed = rollupSchema.safeParse({ dataset: model.name, dimensions, time, measures });
    if (!parsed.success) throw badRequest('These charts use more fields than one rollup can hold. Choose fewer.');
    return { rollup: parsed.data, charts: coverageOf(draftRollup(model, parsed.data).layout, model, charts, now) };
  });
  const covered = (suggestion: Suggestion): number => suggestion.charts.filter((chart) => chart.covered).length;
  return suggestions.reduce((best, next) => (covered(next) > covered(best) ? next : best));
}

/**
 * From the coarsest. More than a day is offered only where every range falls on its boundaries: the source would have
 * to answer for the ragged ends, and a chart with neither range nor grain is there to be given a range by its dashboard.
 */
function grainsFor(charts: readonly Servable[], isDate: boolean, zone: string): Grain[] {
  const fits = (grain: Grain, { resolved: { time }, query }: Servable): boolean => {
    if (!time || query.time?.last !== undefined) return false;
    return (
      !isBounded(time.range) || splitRange(time.range, { grain, zone: isDate ? time.zone : zone })?.edges.length === 0
    );
  };
  return GRAINS.filter((grain) =>
    isClockGrain(grain) ? !isDate : grain === 'day' || charts.every((chart) => fits(grain, chart)),
  ).reverse();
}
