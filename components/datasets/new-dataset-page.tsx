'use client';

import { useQuery } from '@tanstack/react-query';
import { ChevronRight, Code, Table2 } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { freeName } from '@/components/charts/free-name';
import { useDatasets } from '@/components/charts/saved';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { ClosedCard } from '@/components/shell/closed-card';
import { AllLoaded } from '@/components/ui/all-loaded';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { SearchInput } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { matchesSearch } from '@/components/ui/search';
import { EmptyState } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { Dataset } from '@/lib/datasets/schema';
import { DatasetForm } from './dataset-form';
import { datasetOf, draftOf } from './draft';
import { NodeDialog } from './node-dialog';
import { useTables } from './use-tables';

const MAX_SHOWN = 100;

export function NewDatasetPage(): ReactNode {
  const [table, setTable] = useQueryState('table', { history: 'push' });
  const denial = useRoleDenial(contract.datasets.save);
  const connection = useConnection().id;
  const [isWriting, setIsWriting] = useState(false);
  const [written, setWritten] = useState<Dataset | null>(null);
  if (table !== null && !denial) return <Proposed key={table} table={table} />;
  if (written) return <Written dataset={written} />;
  const source = { alias: 't', sql: '' };
  return (
    <>
      <PageHeader
        title="New dataset"
        parent={{ label: 'Datasets', href: '/datasets' }}
        actions={
          <Button icon={Code} disabledReason={denial} onClick={() => setIsWriting(true)}>
            Start from a SELECT
          </Button>
        }
      />
      {isWriting && (
        <NodeDialog
          draft={draftOf({ connection, timezone: 'UTC', source, joins: [], dimensions: {}, measures: {} })}
          target={{ index: 0, isNew: true }}
          onApply={(draft) => setWritten(datasetOf(draft))}
          onClose={() => setIsWriting(false)}
        />
      )}
      {denial ? (
        <ClosedCard action="add a dataset" reason={denial} />
      ) : (
        <TablePicker onPick={(id) => void setTable(id)} />
      )}
    </>
  );
}

function Proposed({ table }: { table: string }): ReactNode {
  const proposal = useQuery(
    api.datasets.propose.queryOptions({ input: { connection: useConnection().id, id: table } }),
  );
  return (
    <AllLoaded fresh queries={{ proposal, datasets: useDatasets() }}>
      {({ proposal, datasets }) => (
        <DatasetForm name={freeName(table, datasets)} version={0} start={proposal.dataset} fields={[]} />
      )}
    </AllLoaded>
  );
}

function Written({ dataset }: { dataset: Dataset }): ReactNode {
  return (
    <AllLoaded queries={{ datasets: useDatasets() }}>
      {({ datasets }) => <DatasetForm name={freeName('dataset', datasets)} version={0} start={dataset} fields={[]} />}
    </AllLoaded>
  );
}

function TablePicker({ onPick }: { onPick: (id: string) => void }): ReactNode {
  const { id: connection } = useConnection();
  const [search, setSearch] = useState('');
  const tables = useTables(connection);

  return (
    <Card
      flush
      title="Pick a table"
      description="The largest come first, as they gain the most from a rollup"
      className="max-w-3xl"
      actions={
        <SearchInput aria-label="Search tables" value={search} onChange={(event) => setSearch(event.target.value)} />
      }
    >
      <QueryState query={tables}>
        {(all) => {
          const found = all
            .filter(({ id }) => matchesSearch(search, [id]))
            .sort((a, b) => (b.rows ?? -1) - (a.rows ?? -1));
          if (found.length === 0) {
            return (
              <EmptyState title={search ? `No table matches "${search}"` : 'No tables were found'}>
                ClickHouse lists only the tables that the user may see. Check its grants and the database filter in
                Settings.
              </EmptyState>
            );
          }
          return (
            <ul aria-label="Tables" className="divide-y">
              {found.slice(0, MAX_SHOWN).map(({ id, engine, rows }) => (
                <li key={id}>
                  <button
                    type="button"
                    onClick={() => onPick(id)}
                    className="flex w-full items-center gap-3 px-4 py-2 text-left -outline-offset-2 hover:bg-subtle/50"
                  >
                    <Table2 aria-hidden className="size-3.5 shrink-0 text-muted" />
                    <span className="min-w-0 flex-1 font-medium wrap-anywhere">{id}</span>{' '}
                    <span className="text-xs text-muted max-sm:hidden">{engine}</span>{' '}
                    <span className="text-right text-xs text-muted tabular-nums sm:w-28">
                      {rows !== null && formatCount(rows, 'row')}
                    </span>
                    <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted" />
                  </button>
                </li>
              ))}
              {found.length > MAX_SHOWN && (
                <li className="px-4 py-2 text-xs text-muted">
                  {formatNumber(found.length - MAX_SHOWN)} more: search to find them.
                </li>
              )}
            </ul>
          );
        }}
      </QueryState>
    </Card>
  );
}
