import { byConnection } from '@/lib/connections/by-connection';
import { groupBy } from '@/lib/core/collections';
import { store } from '@/lib/store/store';

/** By the id of a table that native views write: the tables whose changes they carry into it. */
export type NativeFeeds = ReadonlyMap<string, readonly string[]>;

/** Of the profile that a scan stores. */
interface Scanned {
  kind: string;
  target: string | null;
  sources: { table: string; role: string }[];
}

/** As the last scan found them. The queue asks every second, so they are read once for each scan. */
export async function loadNativeFeeds(connectionId: string): Promise<NativeFeeds> {
  const scan = await store().scan.findUnique({ where: { connectionId }, select: { revision: true } });
  if (!scan) return new Map();
  const kept = byConnection<{ revision: string; feeds: NativeFeeds }>('native-feeds');
  const known = kept.get(connectionId);
  if (known?.revision === scan.revision) return known.feeds;
  const rows = await store().seenView.findMany({ where: { connectionId }, select: { profile: true } });
  const natives = rows.map(({ profile }) => profile as unknown as Scanned).filter(({ kind }) => kind !== 'managed');
  const byTarget = [...groupBy(natives, ({ target }) => target ?? '')];
  const feeds = new Map(byTarget.map(([target, views]) => [target, views.flatMap(carriedBy)]));
  kept.set(connectionId, { revision: scan.revision, feeds });
  return feeds;
}

/** A change in a table that an incremental view only joins does not reach the rows that it has written. */
function carriedBy({ kind, sources }: Scanned): string[] {
  return sources.filter(({ role }) => kind === 'refreshable' || role === 'trigger').map(({ table }) => table);
}
