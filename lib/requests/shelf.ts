import { modelOf } from '@/lib/datasets/datasets';
import { fieldsOf, type Model } from '@/lib/datasets/model';
import type { Query } from '@/lib/datasets/query-schema';
import { missesOf } from '@/lib/rollups/coverage';
import type { Layout } from '@/lib/rollups/layout';
import { listRollups } from '@/lib/rollups/rollups';
import { reasonInLabels, type Reason, type SavedRollup } from '@/lib/rollups/schema';
import { latestRollup } from '@/lib/rollups/stored';
import { store } from '@/lib/store/store';

/** A dataset and its rollups as they were last saved, built or not. */
export interface Shelf {
  model: Model;
  savedAt: Date;
  rollups: { saved: SavedRollup; layout: Layout }[];
}

/** Null for a dataset that was deleted. */
export type Shelves = (dataset: string) => Promise<Shelf | null>;

async function loadShelf(name: string): Promise<Shelf | null> {
  const row = await store().dataset.findUnique({ where: { name }, include: { rollups: { orderBy: { name: 'asc' } } } });
  if (!row) return null;
  const all = await listRollups(name);
  const rollups = row.rollups.map(latestRollup).flatMap(({ name, version, layout }) => {
    const saved = all.find((rollup) => rollup.name === name && rollup.version === version);
    return saved ? { saved, layout } : [];
  });
  return { model: modelOf(row), savedAt: row.updatedAt, rollups };
}

/** Reads each dataset once. */
export function openShelves(): Shelves {
  const loaded = new Map<string, Promise<Shelf | null>>();
  return (name) => {
    const shelf = loaded.get(name) ?? loadShelf(name);
    loaded.set(name, shelf);
    return shelf;
  };
}

/** By definition alone. Whether one of them answers is for a real run to show. */
export function coveringRollups({ model, rollups }: Shelf, query: Query, now: number): SavedRollup[] {
  return rollups.filter(({ layout }) => missesOf(layout, model, query, now).length === 0).map(({ saved }) => saved);
}

export function labelIn(model: Model, field: string): string {
  return fieldsOf(model).find(({ name }) => name === field)?.label ?? field;
}

export function inLabels(model: Model, reason: Reason): string {
  return reasonInLabels(reason, fieldsOf(model));
}
