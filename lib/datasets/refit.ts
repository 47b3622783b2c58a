import { isDeepStrictEqual } from 'node:util';
import { CodedError } from '@/lib/core/errors';
import type { Prisma } from '@/lib/store/generated/client';
import { unlessStoreDown } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import { inspectDataset } from './inspect';
import { resolveModel, type DatasetFacts, type Model } from './model';
import { badRequest } from './problems';
import type { Dataset } from './schema';

/** A saved dataset, typed against its tables as they are now. */
export interface Refitted {
  /** Without the broken fields. */
  model: Model;
  facts: DatasetFacts;
  /** Why each of them no longer works. */
  broken: ReadonlyMap<string, string>;
}

/** Types and engines decide how values are summed, compared and read, so what was recorded at saving must follow them. */
export async function refitDataset(name: string): Promise<Refitted> {
  const row = await store().dataset.findUnique({ where: { name } });
  if (!row) throw badRequest(`The dataset "${name}" was deleted. GET /datasets lists the others.`);
  const saved = JSON.parse(row.definition) as Dataset;
  const broken = new Map<string, string>();
  // Leaving out a field can break a formula in turn.
  for (;;) {
    const dataset = withoutFields(saved, broken);
    // Blocks are applied to each query, so that setting or lifting one needs no refit.
    const inspection = await inspectDataset(dataset, null);
    if (inspection.ok) {
      const facts = inspection.facts as unknown as Prisma.InputJsonValue;
      if (broken.size === 0 && !isDeepStrictEqual(facts, row.facts)) {
        await store()
          .dataset.updateMany({ where: { name, version: row.version }, data: { facts } })
          .catch(unlessStoreDown);
      }
      return { model: resolveModel(name, dataset, inspection.facts), facts: inspection.facts, broken };
    }
    const before = broken.size;
    for (const { field, message } of inspection.problems) if (field !== null) broken.set(field, message);
    if (broken.size === before) throw outdated(`Dataset "${name}"`, inspection.problems[0]?.message ?? '');
  }
}

export function withoutFields(dataset: Dataset, broken: ReadonlyMap<string, string>): Dataset {
  const working = <T>(fields: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(fields).filter(([field]) => !broken.has(field)));
  return { ...dataset, dimensions: working(dataset.dimensions), measures: working(dataset.measures) };
}

export function outdated(subject: string, problem: string): CodedError {
  return new CodedError(
    'CONFLICT',
    `${subject} no longer fits its tables. Edit the dataset, or restore them. ${problem}`,
  );
}
