import { randomUUID } from 'node:crypto';
import { byConnection } from '@/lib/connections/by-connection';
import { store } from '@/lib/store/store';
import { awaitTurn } from '@/lib/store/turns';
import { withDrift } from './drift/with-drift';
import { recordViews } from './history/record';
import { loadMemory, saveMemory, type StoredMemory } from './memory-store';
import type { Memory } from './scan-memory';
import { loadScan } from './scan-state';
import { reportViews, type ViewReport } from './view-status';

/** By connection. Spares each scan the reading of every partition from the store, and each page that of every view. */
type Copies = Map<string, { revision: string; memory: StoredMemory }>;
const copies = (): Copies => byConnection('scan-memories');

/** What the store has under that revision, if this process wrote it. Nobody may change it. */
export function copyOfMemory(connectionId: string, revision: string | undefined): StoredMemory | null {
  const copy = copies().get(connectionId);
  return copy && copy.revision === revision ? copy.memory : null;
}

export interface HeldMemory {
  memory: StoredMemory;
  /** Stores `next`, with the drift that stands in it and the history that follows from it. */
  save: (next: Memory & { readAt: number }, at: Date) => Promise<Map<string, ViewReport>>;
}

export async function loadTargetLags(connectionId: string): Promise<Map<string, number>> {
  const rows = await store().targetLag.findMany({ where: { connectionId } });
  return new Map(rows.map(({ viewId, seconds }) => [viewId, seconds]));
}

/** Runs `work` when nobody else, in any process, is scanning the connection or changing what its scans remember. */
export function withMemory<T>(connectionId: string, work: (held: HeldMemory) => Promise<T>): Promise<T> {
  return awaitTurn(`scan:${connectionId}`, async (lost) => work(await hold(connectionId, lost)));
}

async function hold(connectionId: string, lost: AbortSignal): Promise<HeldMemory> {
  const scan = await loadScan(connectionId);
  const memory = copyOfMemory(connectionId, scan?.revision) ?? (await loadMemory(connectionId, scan?.readAt ?? null));
  return {
    memory,
    async save(scanned, at) {
      const next = await withDrift(connectionId, scanned);
      lost.throwIfAborted();
      // The revision changes first, so that no copy outlives a save that fails halfway.
      const revision = randomUUID();
      await store().scan.upsert({
        where: { connectionId },
        create: { connectionId, revision, lastAttemptAt: at, notices: [] },
        update: { revision },
      });
      const reports = reportViews({
        ...next,
        views: next.views.values(),
        targetLags: await loadTargetLags(connectionId),
      });
      const stored = { ...next, standings: await recordViews(connectionId, memory, reports, at) };
      await saveMemory(connectionId, memory, stored);
      copies().set(connectionId, { revision, memory: stored });
      return reports;
    },
  };
}
