import { CodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import type { AuditEntry as EntryRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import type { AuditEntry, AuditFilter, AuditSettings, Change, Outcome } from './schema';

const DEFAULT_RETENTION_DAYS = 365;
const PRUNED_AT_ONCE = 500;

/** Newest first. The cursor is the last id, so new entries do not shift a page. */
export async function listEntries(
  { search, outcome, actorKind, connection, from, to }: AuditFilter,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<{ entries: AuditEntry[]; nextCursor: string | null }> {
  if (cursor !== undefined && !/^\d{1,9}$/.test(cursor)) {
    throw new CodedError('BAD_REQUEST', 'This is not a cursor of the audit log. Pass the nextCursor of an answer.');
  }
  const rows = await store().auditEntry.findMany({
    where: {
      outcome,
      actorKind,
      connectionId: connection,
      id: { lt: cursor === undefined ? undefined : Number(cursor) },
      at: { gte: from && new Date(from), lt: to && new Date(to) },
      searchText: { contains: search?.toLowerCase() },
    },
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const entries = rows.slice(0, limit).map(entryOf);
  return { entries, nextCursor: rows.length > limit ? String(entries.at(-1)?.id) : null };
}

function entryOf(row: EntryRow): AuditEntry {
  const { id, address, route, action, object, error, reason } = row;
  const kind = row.actorKind as AuditEntry['actor']['kind'];
  return {
    id,
    at: row.at.toISOString(),
    actor: { kind, id: row.actorId, name: row.actorName, role: row.actorRole },
    address,
    route,
    action,
    connection: row.connectionId,
    object,
    outcome: row.outcome as Outcome,
    error,
    reason,
    statements: row.statements as string[],
    changes: row.changes as Change[],
  };
}

export async function auditSettings(): Promise<AuditSettings> {
  return { retentionDays: (await store().auditSettings.findFirst())?.retentionDays ?? DEFAULT_RETENTION_DAYS };
}

export async function saveAuditSettings(settings: AuditSettings): Promise<AuditSettings> {
  await store().auditSettings.upsert({ where: { id: 1 }, create: settings, update: settings });
  return settings;
}

export async function pruneAuditLog(now = Date.now()): Promise<void> {
  const where = { at: { lt: new Date(now - (await auditSettings()).retentionDays * DAY) } };
  for (;;) {
    const old = await store().auditEntry.findMany({ where, select: { id: true }, take: PRUNED_AT_ONCE });
    if (old.length === 0) return;
    await store().auditEntry.deleteMany({ where: { id: { in: old.map(({ id }) => id) } } });
  }
}
