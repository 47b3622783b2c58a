'use client';

import { useQuery } from '@tanstack/react-query';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { api, errorCodeOf } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { QUEUE_POLL_MS } from '@/components/runs/run-queue';
import { ClosedCard } from '@/components/shell/closed-card';
import { MissingPage } from '@/components/shell/missing-page';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { ALL_VIEWS } from '@/components/views/view-href';
import { sqlViewsContract } from '@/lib/api/contract/sql-views';
import { BuildProgress } from './build-progress';
import { draftOf } from './draft';
import { SqlViewForm } from './sql-view-form';

export function EditSqlViewPage({ id }: { id: string }): ReactNode {
  const { id: connection, ownDatabase } = useConnection();
  const [isBuilding] = useQueryState('build', parseAsBoolean.withDefault(false));
  const denial = useRoleDenial(sqlViewsContract.get);
  const query = useQuery(
    api.sqlViews.get.queryOptions({
      input: { connection, id },
      ...ON_DEMAND,
      enabled: denial === null,
      refetchInterval: isBuilding && QUEUE_POLL_MS,
    }),
  );

  if (query.data && !isBuilding) {
    const start = { version: query.data.version, draft: draftOf(query.data) };
    return <SqlViewForm key={id} name={id.slice(ownDatabase.length + 1)} start={start} />;
  }
  if (errorCodeOf(query.error) === 'NOT_FOUND') {
    return (
      <MissingPage noun="SQL view" name={id} parent={ALL_VIEWS}>
        It may have been dropped. A rollup is edited in the Configurator, and a native view in ClickHouse.
      </MissingPage>
    );
  }
  return (
    <>
      <PageHeader title={id} parent={ALL_VIEWS} />
      {denial ? (
        <ClosedCard action="edit a SQL view" reason={denial} />
      ) : (
        <QueryState query={query}>{(view) => <BuildProgress view={view} />}</QueryState>
      )}
    </>
  );
}
