'use client';

import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { formatMs, formatNumber, formatShare, UNKNOWN } from '@/components/format/numbers';
import { Card } from '@/components/ui/card';
import { SearchInput } from '@/components/ui/input';
import { matchesSearch } from '@/components/ui/search';
import { EmptyState } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { HEAT_DAYS, type SavedChart } from '@/lib/charts/schema';
import { CHART_LOOKS } from './chart-types';
import { hottestFirst } from './heat';
import { chartHref } from './hrefs';
import { RouteBadge } from './route-badge';

export function ChartList({ charts }: { charts: SavedChart[] }): ReactNode {
  const [search, setSearch] = useQueryState('q', { defaultValue: '' });
  const found = hottestFirst(charts).filter(({ title, name, query }) =>
    matchesSearch(search, [title, name, query.dataset]),
  );
  return (
    <Card
      flush
      title="Charts"
      description={`Those that took the most time in the last ${HEAT_DAYS} days come first`}
      actions={
        <SearchInput
          aria-label="Search charts"
          value={search}
          onChange={(event) => void setSearch(event.target.value)}
        />
      }
    >
      {found.length === 0 ? (
        <EmptyState title={`No chart matches "${search}"`}>Search by title or by dataset.</EmptyState>
      ) : (
        <Table label="Charts">
          <thead>
            <tr>
              <Th>Chart</Th>
              <Th className="max-sm:hidden">Dataset</Th>
              <Th>Last route</Th>
              <Th numeric>Queries</Th>
              <Th numeric>Mean time</Th>
              <Th numeric>Hit rate</Th>
            </tr>
          </thead>
          <tbody>
            {found.map(({ name, title, type, query, heat }) => {
              const { icon: Icon } = CHART_LOOKS[type];
              return (
                <Tr key={name}>
                  <Td>
                    <Link
                      href={chartHref(name)}
                      className="flex min-w-40 items-center gap-2 font-medium hover:underline"
                    >
                      <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />
                      {title}
                    </Link>
                  </Td>
                  <Td className="whitespace-nowrap text-muted max-sm:hidden">{query.dataset}</Td>
                  <Td>{heat.lastRoute ? <RouteBadge kind={heat.lastRoute} /> : UNKNOWN}</Td>
                  <Td numeric>{formatNumber(heat.queries)}</Td>
                  <Td numeric>{formatMs(heat.meanMs)}</Td>
                  <Td numeric>{formatShare(heat.hitRate)}</Td>
                </Tr>
              );
            })}
          </tbody>
        </Table>
      )}
    </Card>
  );
}
