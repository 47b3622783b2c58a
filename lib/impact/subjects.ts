import { digest } from '@/lib/core/digest';
import { isCodedError } from '@/lib/core/errors';
import { modelOf } from '@/lib/datasets/datasets';
import { fit, NOTHING_FOUND, type Finding } from '@/lib/datasets/fitted';
import { refitDataset } from '@/lib/datasets/refit';
import { nodesOf, tablesRead } from '@/lib/datasets/relation';
import type { Dataset } from '@/lib/datasets/schema';
import { DEFAULT_DATABASE } from '@/lib/datasets/user-sql';
import type { ColumnChange } from '@/lib/datasets/watch-schema';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import { describeSelect } from '@/lib/engines/clickhouse/managed-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Notice } from '@/lib/notifications/notify';
import { findSuccessor, getManagedView } from '@/lib/refresh/managed-views';
import { selectOf } from '@/lib/refresh/spec';
import { loadStandingRollups } from '@/lib/rollups/standing';
import type { Query } from '@/lib/sql/ast';
import type { TableRef } from '@/lib/sql/table-ref';
import { tablesOf } from '@/lib/sql/tables';
import { readSelect } from '@/lib/sql-views/plan';
import { writtenSelects } from '@/lib/sql-views/written';
import type { Dataset as DatasetRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { fieldReads, type ColumnRead } from './columns';
import { repeatingJoins } from './joins';
import { datasetColumnsNotice, viewColumnsNotice } from './notices';
import { troubleOf } from './trouble';

/** A dataset or a SQL view, as the column watch sees it. */
export interface Subject {
  kind: 'dataset' | 'view';
  subject: string;
  stamp: string;
  /** What its definition names, before plain views are looked through. */
  outline: () => { tables: TableRef[]; selects: Query[]; columns: ColumnRead[] };
  assess: (warehouse: Warehouse, changes: ColumnChange[]) => Promise<Finding>;
  notice: (finding: Finding) => Promise<Notice | null>;
}

export async function loadSubjects(connectionId: string): Promise<Subject[]> {
  const datasets = await store().dataset.findMany({ where: { connectionId } });
  const views = [...(await writtenSelects(connectionId))];
  return [...datasets.map(datasetSubject), ...views.map(([key, sql]) => viewSubject(key, sql))];
}

function datasetSubject(row: DatasetRow): Subject {
  const { name, version } = row;
  return {
    kind: 'dataset',
    subject: name,
    stamp: String(version),
    outline: () => {
      const model = modelOf(row);
      const selects = nodesOf(model.relation).flatMap(({ body }) => (body.kind === 'sql' ? [body.query] : []));
      return { tables: tablesRead(model.relation), selects, columns: fieldReads(model) };
    },
    assess: async (_, changes) => {
      const finding = changes.length === 0 ? NOTHING_FOUND : await refitted(name, changes);
      if (finding.failure !== null) return finding;
      const rollups = await loadStandingRollups([name]);
      const isLeftOut = ({ key }: { key: string }): boolean =>
        rollups.some(({ layout }) => !layout.nodes.includes(key));
      return { ...finding, repeating: await repeatingJoins(modelOf(row), isLeftOut) };
    },
    notice: async (finding) => {
      const definition = JSON.parse(row.definition) as Dataset;
      const [trouble] = await troubleOf([{ ...fit(modelOf(row), definition, finding), definition, version }]);
      return trouble ? datasetColumnsNotice(row.connectionId, trouble) : null;
    },
  };
}

async function refitted(name: string, changes: ColumnChange[]): Promise<Finding> {
  try {
    const { facts, broken } = await refitDataset(name);
    // A plain view may have stopped reading a column before it was dropped.
    const felt = changes.filter(({ now }) => now !== null || broken.size > 0);
    return felt.length === 0 ? NOTHING_FOUND : { ...NOTHING_FOUND, changes: felt, facts, broken: [...broken] };
  } catch (error) {
    if (!isCodedError(error, 'CONFLICT')) throw error;
    return { ...NOTHING_FOUND, changes, failure: error.message };
  }
}

function viewSubject(key: string, sql: string): Subject {
  return {
    kind: 'view',
    subject: key,
    stamp: digest(sql),
    outline: () => {
      const query = readSelect(sql);
      return { tables: tablesOf(query, DEFAULT_DATABASE), selects: [query], columns: [] };
    },
    assess: async (warehouse, changes) => {
      if (changes.length === 0) return NOTHING_FOUND;
      const { spec } = (await findSuccessor(key)) ?? (await getManagedView(key));
      try {
        await describeSelect(warehouse, selectOf(spec), spec.settings);
        return { ...NOTHING_FOUND, changes };
      } catch (error) {
        if (!isRefusal(error) && !isCodedError(error, 'WAREHOUSE_DENIED')) throw error;
        return { ...NOTHING_FOUND, changes, failure: error.message };
      }
    },
    notice: async (finding) => viewColumnsNotice(await getManagedView(key), finding),
  };
}
