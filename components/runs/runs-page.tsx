'use client';

import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { ScanButton, ScanNotices } from '@/components/shell/scan-state';
import { Select } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { useAllViews } from '@/components/views/queries';
import { unique } from '@/lib/core/collections';
import { RunHistory } from './run-history';

export function RunsPage(): ReactNode {
  const [view, setView] = useQueryState('view', { defaultValue: '' });
  const views = useAllViews(useConnection().id).data?.views ?? [];
  const ids = unique(['', view, ...views.map(({ id }) => id)]).sort();
  return (
    <>
      <PageHeader
        title="Runs"
        actions={
          <>
            <ScanButton />
            <Select
              aria-label="View"
              value={view}
              onChange={(event) => void setView(event.target.value)}
              className="w-56"
            >
              {ids.map((id) => (
                <option key={id} value={id}>
                  {id || 'All views'}
                </option>
              ))}
            </Select>
          </>
        }
      />
      <ScanNotices />
      <RunHistory view={view || undefined} />
    </>
  );
}
