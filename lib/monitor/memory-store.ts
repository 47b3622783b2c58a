import { setImmediate } from 'node:timers/promises';
import { chunk, groupBy } from '@/lib/core/collections';
import { sameJson } from '@/lib/core/same-json';
import type { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import { targetOf } from './drift/targets';
import type { Standing } from './history/record';
import type { SeenPartition } from './partitions/observe';
import type { Memory, Profile, SeenTable, SeenView } from './scan-memory';

const BATCH = 200;

export interface StoredMemory extends Memory {
  /** By view id. */
  standings: ReadonlyMap<string, Standing>;
}

// The JSON columns hold what this file wrote, and are not validated again.
const asJson = (value: object): Prisma.InputJsonValue => value;

export async function loadTables(connectionId: string): Promise<Map<string, SeenTable>> {
  const rows = await store().seenTable.findMany({ where: { connectionId } });
  return new Map(rows.map(({ tableId, facts }) => [tableId, facts as unknown as SeenTable]));
}

export async function loadPartitions(connectionId: string, table: string): Promise<Map<string, SeenPartition>> {
  const rows = await store().seenPartition.findMany({
    where: { connectionId, tableId: table },
    select: { partitionId: true, facts: true },
  });
  return new Map(rows.map(({ partitionId, facts }) => [partitionId, facts as unknown as SeenPartition]));
}

export async function loadProfiles(connectionId: string): Promise<Profile[]> {
  const rows = await store().seenView.findMany({ where: { connectionId }, select: { profile: true } });
  return rows.map(({ profile }) => profile as unknown as Profile);
}

/** The part of the memory that concerns one target. It waits for no scan. */
export async function loadTargetMemory(connectionId: string, target: string, readAt: number | null): Promise<Memory> {
  const profiles = (await loadProfiles(connectionId)).filter((profile) => targetOf(profile) === target);
  const where = { connectionId, viewId: { in: profiles.map(({ id }) => id) } };
  const views = (await store().seenView.findMany({ where })) as unknown as SeenView[];
  const partitions = new Map<string, Map<string, SeenPartition>>();
  for (const id of new Set(profiles.flatMap(({ partitioned }) => partitioned)))
    partitions.set(id, await loadPartitions(connectionId, id));
  const tables = await loadTables(connectionId);
  return { readAt, views: new Map(views.map((view) => [view.profile.id, view])), tables, partitions };
}

export async function loadMemory(connectionId: string, readAt: number | null): Promise<StoredMemory> {
  const rows = await store().seenView.findMany({ where: { connectionId } });
  const tables = await loadTables(connectionId);
  const partitions = new Map<string, Map<string, SeenPartition>>();
  for (const [id, { read }] of tables) if (read !== 'never') partitions.set(id, await loadPartitions(connectionId, id));
  return {
    readAt,
    views: new Map(
      rows.map(({ viewId, profile, findings, diffs, tracking }) => [
        viewId,
        { profile, findings, diffs, tracking } as unknown as SeenView,
      ]),
    ),
    standings: new Map(rows.map(({ viewId, standing }) => [viewId, standing as unknown as Standing])),
    tables,
    partitions,
  };
}

/**
 * Writes what differs. Views go first: after a crash in between, the next scan finds the same changes in the
 * partitions again, where the other order would lose them.
 */
export async function saveMemory(connectionId: string, before: StoredMemory, after: StoredMemory): Promise<void> {
  const rowsOf = ({ views, standings }: StoredMemory): Map<string, SeenView & { standing: Standing | undefined }> =>
    new Map([...views].map(([id, view]) => [id, { standing: standings.get(id), ...view }]));
  for (const batch of differences(rowsOf(before), rowsOf(after))) {
    await writeTogether((tx) => [
      tx.seenView.deleteMany({ where: { connectionId, viewId: { in: batch.map(([id]) => id) } } }),
      tx.seenView.createMany({
        data: batch.flatMap(([viewId, view]) => {
          if (!view?.standing) return [];
          const { profile, findings, diffs, tracking, standing } = view;
          const json = { profile: asJson(profile), findings: asJson(findings), diffs: asJson(diffs) };
          return { connectionId, viewId, ...json, tracking: asJson(tracking), standing: asJson(standing) };
        }),
      }),
    ]);
  }
  await savePartitions(connectionId, before.partitions, after.partitions);
  for (const batch of differences(before.tables, after.tables)) {
    await writeTogether((tx) => [
      tx.seenTable.deleteMany({ where: { connectionId, tableId: { in: batch.map(([id]) => id) } } }),
      tx.seenTable.createMany({
        data: batch.flatMap(([tableId, facts]) => (facts ? { connectionId, tableId, facts: asJson(facts) } : [])),
      }),
    ]);
  }
}

async function savePartitions(
  connectionId: string,
  before: Memory['partitions'],
  after: Memory['partitions'],
): Promise<void> {
  const none = new Map<string, SeenPartition>();
  const changed = [...new Set([...before.keys(), ...after.keys()])].flatMap((tableId) =>
    differences(before.get(tableId) ?? none, after.get(tableId) ?? none)
      .flat()
      .map(([partitionId, facts]) => ({ tableId, partitionId, facts })),
  );
  for (const batch of chunk(changed, BATCH)) {
    await writeTogether((tx) => [
      ...[...groupBy(batch, ({ tableId }) => tableId)].map(([tableId, rows]) =>
        tx.seenPartition.deleteMany({
          where: { connectionId, tableId, partitionId: { in: rows.map(({ partitionId }) => partitionId) } },
        }),
      ),
      tx.seenPartition.createMany({
        data: batch.flatMap(({ facts, ...key }) => (facts ? { connectionId, ...key, facts: asJson(facts) } : [])),
      }),
    ]);
    // The store's calls never yield by themselves, and requests are waiting.
    await setImmediate();
  }
}

/** In batches: the entries that are new or changed, and, without a value, those that are gone. */
function differences<T>(before: ReadonlyMap<string, T>, after: ReadonlyMap<string, T>): [string, T | undefined][][] {
  const entries: [string, T | undefined][] = [];
  for (const [id, value] of after) if (!sameJson(before.get(id), value)) entries.push([id, value]);
  for (const id of before.keys()) if (!after.has(id)) entries.push([id, undefined]);
  return chunk(entries, BATCH);
}
