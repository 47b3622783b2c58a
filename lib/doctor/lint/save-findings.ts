import { chunk } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { DAY } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import type { LintedView } from './linter';

/** A dismissal outlives its finding by this long, so that it holds for a view that is dropped and created again. */
const DISMISSAL_KEPT_MS = 30 * DAY;
const ROWS_PER_WRITE = 200;

/** Writes only the views whose findings changed. */
export async function saveFindings(connectionId: string, linted: readonly LintedView[], now: Date): Promise<void> {
  const rows = linted
    .filter(({ findings }) => findings.length > 0)
    .map(({ id, ...content }) => ({ connectionId, viewId: id, ...content, digest: digest(content) }));
  const before = await store().lintedView.findMany({ where: { connectionId }, select: { viewId: true, digest: true } });
  const digests = new Map(before.map((row) => [row.viewId, row.digest]));
  const changed = rows.filter((row) => row.digest !== digests.get(row.viewId));
  for (const batch of chunk(changed, ROWS_PER_WRITE)) {
    const where = { connectionId, viewId: { in: batch.map(({ viewId }) => viewId) } };
    await writeTogether((tx) => [tx.lintedView.deleteMany({ where }), tx.lintedView.createMany({ data: batch })]);
  }
  for (const { viewId } of rows) digests.delete(viewId);
  if (digests.size > 0)
    await store().lintedView.deleteMany({ where: { connectionId, viewId: { in: [...digests.keys()] } } });
  await ageDismissals(connectionId, new Set(rows.flatMap(({ findings }) => findings.map(({ id }) => id))), now);
}

async function ageDismissals(connectionId: string, found: ReadonlySet<string>, now: Date): Promise<void> {
  const dismissals = await store().findingDismissal.findMany({ where: { connectionId } });
  for (const { findingId, goneAt } of dismissals) {
    const where = { connectionId, findingId };
    if (found.has(findingId)) {
      if (goneAt) await store().findingDismissal.updateMany({ where, data: { goneAt: null } });
    } else if (!goneAt) await store().findingDismissal.updateMany({ where, data: { goneAt: now } });
    else if (now.getTime() - goneAt.getTime() > DISMISSAL_KEPT_MS) await store().findingDismissal.deleteMany({ where });
  }
}
