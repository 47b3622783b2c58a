import { CodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import type { Dataset as DatasetRow, Prisma } from '@/lib/store/generated/client';
import { commit, type Staged } from '@/lib/store/staged';
import { store } from '@/lib/store/store';
import { assertVersion, nextVersion, retireVersions } from '@/lib/store/version';
import { requireFacts } from './inspect';
import { fieldsOf, resolveModel, type DatasetFacts, type Model } from './model';
import { badRequest, listed } from './problems';
import { datasetSchema, type Dataset, type DatasetInput, type SavedDataset } from './schema';

export interface Versioned {
  version?: number;
}

const USERS = { charts: { select: { name: true } }, rollups: { select: { name: true } } } as const;

interface CachedModel {
  stamp: string;
  model: Model;
}

const models = (): Map<string, CachedModel> => shared('dataset-models', () => new Map<string, CachedModel>());

/** Those of datasets that went with their connection, or that another instance deleted. */
export async function forgetUnusedModels(): Promise<void> {
  const names = new Set((await store().dataset.findMany({ select: { name: true } })).map(({ name }) => name));
  for (const name of models().keys()) if (!names.has(name)) models().delete(name);
}

export function modelOf(row: DatasetRow): Model {
  const stamp = `${row.version} ${row.updatedAt.getTime()}`;
  const known = models().get(row.name);
  if (known?.stamp === stamp) return known.model;
  const model = resolveModel(row.name, JSON.parse(row.definition) as Dataset, row.facts as unknown as DatasetFacts);
  models().set(row.name, { stamp, model });
  return model;
}

export function savedFieldsOf({ name, version, updatedAt }: { name: string; version: number; updatedAt: Date }): {
  name: string;
  version: number;
  updatedAt: string;
} {
  return { name, version, updatedAt: updatedAt.toISOString() };
}

function saved(row: DatasetRow): SavedDataset {
  return { ...(JSON.parse(row.definition) as Dataset), ...savedFieldsOf(row), fields: fieldsOf(modelOf(row)) };
}

export const missingDataset = (name: string): string => `There is no dataset "${name}". GET /datasets lists them.`;

export async function listDatasets(): Promise<SavedDataset[]> {
  return (await store().dataset.findMany()).map(saved);
}

export async function getDataset(name: string): Promise<SavedDataset> {
  const row = await store().dataset.findUnique({ where: { name } });
  if (!row) throw new CodedError('NOT_FOUND', missingDataset(name));
  return saved(row);
}

/** The dataset that a query, chart or rollup names. */
export async function loadModel(name: string): Promise<Model> {
  const row = await store().dataset.findUnique({ where: { name } });
  if (!row) throw badRequest(missingDataset(name));
  return modelOf(row);
}

/** Empty if there is no such dataset. */
export async function connectionsOfDataset(name: string): Promise<string[]> {
  const rows = await store().dataset.findMany({ where: { name }, select: { connectionId: true } });
  return rows.map(({ connectionId }) => connectionId);
}

export async function saveDataset(
  name: string,
  { version, ...input }: DatasetInput & Versioned,
): Promise<SavedDataset> {
  const dataset = datasetSchema.parse(input);
  await commit(stageDataset(name, dataset, await requireFacts(dataset), version));
  return getDataset(name);
}

export function stageDataset(name: string, dataset: Dataset, facts: DatasetFacts, version?: number): Staged {
  const write: Staged['write'] = async (transaction) => {
    const stored = await transaction.dataset.findUnique({ where: { name }, include: USERS });
    assertVersion(`Dataset "${name}"`, stored?.version, version);
    if (stored && stored.connectionId !== dataset.connection && stored.rollups.length > 0) {
      const rollups = listed(stored.rollups.map((rollup) => rollup.name));
      throw new CodedError(
        'CONFLICT',
        `Dataset "${name}" has the rollups ${rollups} on "${stored.connectionId}". Delete them before moving it.`,
      );
    }
    const data = {
      connectionId: dataset.connection,
      definition: JSON.stringify(dataset),
      facts: facts as unknown as Prisma.InputJsonValue,
      version: await nextVersion(transaction, 'dataset', name, stored?.version),
    };
    return transaction.dataset.upsert({ where: { name }, create: { name, ...data }, update: data });
  };
  return { write };
}

export async function deleteDataset(name: string): Promise<void> {
  await store().$transaction(async (transaction) => {
    const row = await transaction.dataset.findUnique({ where: { name }, include: USERS });
    if (!row) throw new CodedError('NOT_FOUND', missingDataset(name));
    const users = (['charts', 'rollups'] as const)
      .filter((kind) => row[kind].length > 0)
      .map((kind) => `the ${kind} ${listed(row[kind].map((user) => user.name))}`);
    if (users.length > 0) {
      throw new CodedError('CONFLICT', `Dataset "${name}" is used by ${users.join(' and ')}. Delete those first.`);
    }
    await retireVersions(transaction, 'dataset', [await transaction.dataset.delete({ where: { name } })]);
  });
  models().delete(name);
}
