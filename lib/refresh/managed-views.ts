import { CodedError } from '@/lib/core/errors';
import type { TableRef } from '@/lib/sql/table-ref';
import type { ManagedView as Row } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { buildSpecSchema, refreshPolicySchema, type BuildSpec, type RefreshPolicy } from './schema';
import { digestSpec } from './spec';

export interface ManagedView extends Omit<Row, 'viewId' | 'database' | 'name' | 'spec' | 'refresh'> {
  id: string;
  table: TableRef;
  spec: BuildSpec;
  specDigest: string;
  refresh: RefreshPolicy;
}

function toManagedView({ viewId, database, name, ...row }: Row): ManagedView {
  const spec = buildSpecSchema.parse(row.spec);
  const refresh = refreshPolicySchema.parse(row.refresh);
  return { ...row, id: viewId, table: { database, name }, spec, specDigest: digestSpec(spec), refresh };
}

export async function findManagedView(connectionId: string, viewId: string): Promise<ManagedView | null> {
  const row = await store().managedView.findUnique({ where: { connectionId_viewId: { connectionId, viewId } } });
  return row && toManagedView(row);
}

export async function getManagedView(key: string): Promise<ManagedView> {
  const row = await store().managedView.findUnique({ where: { key } });
  if (!row) throw new CodedError('NOT_FOUND', 'The managed view has been dropped. Save it again to rebuild it.');
  return toManagedView(row);
}

export async function listManagedViews(connectionId: string): Promise<ManagedView[]> {
  const rows = await store().managedView.findMany({ where: { connectionId }, orderBy: { viewId: 'asc' } });
  return rows.map(toManagedView);
}

export function sourcesOf({ alignedSource, otherSources, plainViews }: BuildSpec): TableRef[] {
  return [...(alignedSource ? [alignedSource] : []), ...otherSources, ...plainViews.map(({ table }) => table)];
}

/** Every table whose fingerprints vouching needs. */
export function tablesOf({ spec, table }: ManagedView): TableRef[] {
  return [...sourcesOf(spec), table];
}
