'use client';

import { Pencil, SlidersHorizontal } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { client } from '@/components/api/client';
import { useConnection, writeDenial } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { labelOf } from '@/components/charts/edit/filters';
import { configuratorHref } from '@/components/charts/hrefs';
import { formatCount } from '@/components/format/numbers';
import { describePolicy } from '@/components/schedule/describe-policy';
import { RemovalForecast } from '@/components/impact/forecasts';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { Select } from '@/components/ui/input';
import { EmptyState } from '@/components/ui/states';
import { HeadRow, Table, Td, Tr } from '@/components/ui/table';
import { viewHref } from '@/components/views/view-href';
import { contract } from '@/lib/api/contract/contract';
import type { SavedDataset } from '@/lib/datasets/schema';
import type { SavedRollup } from '@/lib/rollups/schema';
import { BuildBadge, describeServing } from './build';

/** What stands beside the charts while none is picked. */
export function Start({ datasets, rollups }: { datasets: SavedDataset[]; rollups: SavedRollup[] }): ReactNode {
  const router = useRouter();
  const { id: connection } = useConnection();
  const fromDataset = (
    <Select
      aria-label="Start from a dataset"
      value=""
      onChange={({ target }) => router.push(configuratorHref({ connection, dataset: target.value }))}
    >
      <option value="">Or start from a dataset</option>
      {datasets.map(({ name, title }) => (
        <option key={name} value={name}>
          {title ?? name}
        </option>
      ))}
    </Select>
  );
  return (
    <div className="flex min-w-0 flex-col gap-4 xl:col-span-2">
      <Card>
        <EmptyState icon={SlidersHorizontal} title="Pick the charts to speed up" action={fromDataset} className="py-6">
          Pick any charts of one dataset. Viewkeeper proposes the smallest rollup that answers them, with its row count,
          sample rows and SQL.
        </EmptyState>
      </Card>
      {rollups.length > 0 && (
        <Card flush title="Rollups">
          <Table label="Rollups" wideOnly={[2]}>
            <HeadRow columns={['Rollup', 'Refresh', 'Build']} />
            <tbody>
              {rollups.map((rollup) => (
                <RollupRow
                  key={rollup.name}
                  rollup={rollup}
                  dataset={datasets.find(({ name }) => name === rollup.dataset)}
                />
              ))}
            </tbody>
          </Table>
        </Card>
      )}
    </div>
  );
}

function RollupRow({ rollup, dataset }: { rollup: SavedRollup; dataset: SavedDataset | undefined }): ReactNode {
  const { name, connection, time, dimensions, measures } = rollup;
  const roleDenial = useRoleDenial(contract.rollups.remove);
  const readOnly = writeDenial(useConnection());
  const groups = [...(time ? [time.grain] : []), ...dimensions.map((field) => labelOf(field, dataset?.fields ?? []))];
  return (
    <Tr>
      <Td className="sm:min-w-56">
        <Link href={viewHref(connection, rollup.id)} className="font-medium wrap-anywhere hover:underline">
          {name}
        </Link>
        <div className="text-xs text-muted">
          {dataset?.title ?? rollup.dataset}: {formatCount(measures.length, 'measure')}
          {groups.length > 0 && ` by ${groups.join(', ')}`}
          {rollup.retentionDays !== undefined && `, for ${formatCount(rollup.retentionDays, 'day')}`}
          {rollup.priority !== 0 && `, priority ${rollup.priority}`}
        </div>
      </Td>
      <Td className="whitespace-nowrap text-muted">{describePolicy(rollup.refresh)}</Td>
      <Td>
        <Link href={configuratorHref({ connection, build: name })} className="rounded">
          <BuildBadge state={rollup.build.state} />
        </Link>
        <div className="mt-0.5 text-xs text-muted">{describeServing(rollup) ?? `Version ${rollup.version}`}</div>
      </Td>
      <Td>
        <div className="flex justify-end gap-1 max-sm:flex-col max-sm:items-end">
          <ButtonLink
            href={configuratorHref({ connection, rollup: name })}
            variant="ghost"
            size="sm"
            icon={Pencil}
            disabledReason={roleDenial}
          >
            Edit<span className="sr-only"> {name}</span>
          </ButtonLink>
          <ConfirmDelete
            size="sm"
            what={`the rollup ${name}`}
            disabledReason={roleDenial ?? readOnly}
            remove={() => client.rollups.remove({ name })}
          >
            Its table {rollup.id} is dropped from ClickHouse. <RemovalForecast name={name} />
          </ConfirmDelete>
        </div>
      </Td>
    </Tr>
  );
}
