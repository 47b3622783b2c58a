'use client';

import { ChartLine, Database, Plus } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { BlockedBadge, RestrictionBadge } from '@/components/access/access-signs';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { datasetHref, NEW_DATASET_HREF, newChartHref } from '@/components/charts/hrefs';
import { useCharts, useDatasets, useRollups } from '@/components/charts/saved';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { TroubleBadge } from '@/components/impact/dataset-trouble';
import { AllLoaded } from '@/components/ui/all-loaded';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { contract } from '@/lib/api/contract/contract';

export function DatasetList(): ReactNode {
  const { id } = useConnection();
  const chartDenial = useRoleDenial(contract.charts.save);
  return (
    <>
      <PageHeader
        title="Datasets"
        description="A dataset names the dimensions and measures of a table and its joins. Charts and rollups are made of them."
        actions={
          <ButtonLink
            href={NEW_DATASET_HREF}
            variant="primary"
            icon={Plus}
            disabledReason={useRoleDenial(contract.datasets.save)}
          >
            New dataset
          </ButtonLink>
        }
      />
      <AllLoaded queries={{ all: useDatasets(), charts: useCharts(), rollups: useRollups() }}>
        {({ all, charts, rollups }) => {
          const datasets = all.filter(({ connection }) => connection === id);
          if (datasets.length === 0) {
            return (
              <EmptyState icon={Database} title="No datasets on this connection yet" className="py-24">
                Choose New dataset and pick a table. Viewkeeper proposes the fields from its columns.
              </EmptyState>
            );
          }
          return (
            <Card flush>
              <Table label="Datasets" wideOnly={[2, 3, 4, 5, 6]}>
                <thead>
                  <tr>
                    <Th>Dataset</Th>
                    <Th>Reads</Th>
                    <Th numeric>Dimensions</Th>
                    <Th numeric>Measures</Th>
                    <Th numeric>Charts</Th>
                    <Th numeric>Rollups</Th>
                    <Th>
                      <span className="sr-only">Actions</span>
                    </Th>
                  </tr>
                </thead>
                <tbody>
                  {datasets.map(({ name, title = name, description, source, joins, dimensions, measures }) => (
                    <Tr key={name}>
                      <Td className="sm:min-w-56">
                        <div className="flex flex-wrap items-center gap-x-2">
                          <Link href={datasetHref(name)} className="font-medium wrap-anywhere hover:underline">
                            {title}
                          </Link>
                          <RestrictionBadge dataset={name} />
                          <BlockedBadge dataset={name} />
                          <TroubleBadge connection={id} name={name} />
                        </div>
                        <div className="line-clamp-1 text-xs text-muted">{description}</div>
                      </Td>
                      <Td className="whitespace-nowrap">
                        <span className="font-mono text-xs">{source.table ?? 'SQL'}</span>
                        {joins.length > 0 && (
                          <span className="text-xs text-muted"> and {formatCount(joins.length, 'join')}</span>
                        )}
                      </Td>
                      <Td numeric>{formatNumber(Object.keys(dimensions).length)}</Td>
                      <Td numeric>{formatNumber(Object.keys(measures).length)}</Td>
                      <Td numeric>{formatNumber(charts.filter(({ query }) => query.dataset === name).length)}</Td>
                      <Td numeric>{formatNumber(rollups.filter(({ dataset }) => dataset === name).length)}</Td>
                      <Td className="text-right">
                        <ButtonLink
                          href={newChartHref({ dataset: name })}
                          size="sm"
                          icon={ChartLine}
                          disabledReason={chartDenial}
                        >
                          New chart<span className="sr-only"> from {title}</span>
                        </ButtonLink>
                      </Td>
                    </Tr>
                  ))}
                </tbody>
              </Table>
            </Card>
          );
        }}
      </AllLoaded>
    </>
  );
}
