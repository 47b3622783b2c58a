'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { AsyncViewForm } from '@/components/async-views/async-view-form';
import { ClosedCard } from '@/components/shell/closed-card';
import { Select } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Notice } from '@/components/ui/states';
import { confirmLeaving } from '@/components/ui/use-leave-warning';
import { useAllViews } from '@/components/views/queries';
import { contract } from '@/lib/api/contract/contract';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import { BLANK_DRAFT, draftOf } from './draft';
import { SqlViewForm } from './sql-view-form';

export function NewSqlViewPage(): ReactNode {
  const denial = useRoleDenial(contract.sqlViews.save);
  const { dialect } = useConnection();
  if (!denial) return isAsyncDialect(dialect) ? <AsyncViewForm /> : <NewManagedView />;
  return (
    <>
      <Header />
      <ClosedCard action="add a SQL view" reason={denial} />
    </>
  );
}

function Header(): ReactNode {
  return <PageHeader title="New SQL view" parent={{ label: 'Views', href: '/views' }} />;
}

function NewManagedView(): ReactNode {
  const { id: connection, ownDatabase } = useConnection();
  const [from, setFrom] = useQueryState('from');
  const {
    data: copy,
    error,
    isLoading,
  } = useQuery(
    api.sqlViews.draft.queryOptions({
      input: from ? { connection, id: from } : skipToken,
      ...ON_DEMAND,
      staleTime: Infinity,
    }),
  );
  if (isLoading) {
    return (
      <>
        <Header />
        <SkeletonRows rows={10} />
      </>
    );
  }

  return (
    <SqlViewForm
      key={from}
      name={copy?.id.slice(ownDatabase.length + 1) ?? ''}
      start={{ version: 0, draft: copy ? draftOf(copy.definition) : BLANK_DRAFT }}
      actions={<StartFrom value={from} onChange={(id) => confirmLeaving() && void setFrom(id)} />}
    >
      {error && (
        <Notice tone="bad" title={`${from ?? 'The view'} could not be copied`}>
          {error.message}
        </Notice>
      )}
      {copy && (
        <Notice title={`A copy of ${from ?? 'a view'}, which stays as it is and goes on refreshing`}>
          {copy.notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Notice>
      )}
    </SqlViewForm>
  );
}

function StartFrom({ value, onChange }: { value: string | null; onChange: (id: string | null) => unknown }): ReactNode {
  const views = useAllViews(useConnection().id).data?.views.filter(({ kind }) => kind === 'refreshable') ?? [];
  if (views.length === 0) return null;
  return (
    <Select
      aria-label="Start from a refreshable view"
      value={value ?? ''}
      onChange={({ target }) => onChange(target.value || null)}
      className="-my-1 w-60"
    >
      <option value="">{value ? 'Start from nothing' : 'Start from a refreshable view'}</option>
      {views.map(({ id }) => (
        <option key={id}>{id}</option>
      ))}
    </Select>
  );
}
