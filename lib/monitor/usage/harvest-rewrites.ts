import { z } from 'zod';
import { DAY, MINUTE } from '@/lib/core/time';
import type { QueryLog } from '@/lib/engines/bytehouse/query-log';
import { readRewrites } from '@/lib/engines/bytehouse/rewrite-log';
import { store } from '@/lib/store/store';
import type { Harvest } from '../logs/stream';
import { rewriteCosts } from './rewrite-cost';
import { REWRITE_DAYS, rewriteCostSchema, type RewriteCost } from './schema';

/** A week of a busy log is not read at every scan. */
const CHEAP_ROWS = 100_000;
const PAUSE_MS = 60 * MINUTE;

const storedSchema = z.object({ dueAt: z.number(), views: z.record(z.string(), rewriteCostSchema) });

type Stored = z.infer<typeof storedSchema>;

async function loadStored(connectionId: string): Promise<Stored | null> {
  const where = { connectionId_stream: { connectionId, stream: 'rewrites' } };
  return storedSchema.nullable().parse((await store().logCursor.findUnique({ where }))?.position ?? null);
}

async function save(connectionId: string, position: Stored): Promise<void> {
  const key = { connectionId, stream: 'rewrites' };
  await store().logCursor.upsert({
    where: { connectionId_stream: key },
    create: { ...key, position },
    update: { position },
  });
}

/** By view id. A view to which no query was rewritten has no entry. */
export async function loadRewriteCosts(connectionId: string): Promise<Map<string, RewriteCost>> {
  return new Map(Object.entries((await loadStored(connectionId))?.views ?? {}));
}

/** Weighed anew each time, since a baseline may be older than the hits that it is for, or newer. */
export async function harvestRewrites(
  { connectionId, warehouse, snapshot, views }: Harvest,
  log: QueryLog,
): Promise<void> {
  const { now } = snapshot;
  const last = await loadStored(connectionId);
  if (last && now < last.dueAt) return;
  // A query that times out is not sent again at once.
  await save(connectionId, { dueAt: now + PAUSE_MS, views: last?.views ?? {} });
  const { rewritten, readRows } = await readRewrites(warehouse, log, now - REWRITE_DAYS * DAY);
  const ids = new Set(views.map(({ id }) => id));
  const costs = [...rewriteCosts(rewritten)].filter(([id]) => ids.has(id));
  await save(connectionId, { dueAt: readRows > CHEAP_ROWS ? now + PAUSE_MS : now, views: Object.fromEntries(costs) });
}
