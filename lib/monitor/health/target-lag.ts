import type { CatalogView } from '@/lib/catalog/view';

const SHORTEST_SECONDS = 60;
const UNSCHEDULED_SECONDS = 300;

/**
 * Two periods, so that one missed run is forgiven, on top of the time that the views upstream may take.
 * `declared` gives the target of a view that has one in its definition.
 */
export function defaultTargetLags(
  views: readonly CatalogView[],
  declared: (id: string) => number | null,
): Map<string, number> {
  const byId = new Map(views.map((view) => [view.id, view]));
  const delays = new Map<string, number>();

  /** How long a change may take to pass the view. An incremental view takes no time of its own. */
  function delayOf(id: string): number {
    const view = byId.get(id);
    if (!view || delays.has(id)) return delays.get(id) ?? 0;
    // Ends a cycle.
    delays.set(id, 0);
    const period = view.schedule?.periodSeconds ?? null;
    const own = period === null ? UNSCHEDULED_SECONDS : Math.max(SHORTEST_SECONDS, 2 * period);
    const delay = declared(id) ?? (view.kind === 'incremental' ? 0 : own) + Math.max(0, ...view.upstream.map(delayOf));
    delays.set(id, delay);
    return delay;
  }

  return new Map(
    views.map(({ id, kind }) => [
      id,
      kind === 'incremental' ? Math.max(UNSCHEDULED_SECONDS, delayOf(id)) : delayOf(id),
    ]),
  );
}
