'use client';

import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Download, ScrollText } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial, useSession } from '@/components/api/session';
import { ClosedCard } from '@/components/shell/closed-card';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { contract } from '@/lib/api/contract/contract';
import type { AuditEntry } from '@/lib/audit/schema';
import { EntryDialog } from './entry-dialog';
import { EntryTable } from './entry-table';
import { exportEntries } from './export-entries';
import { AUDIT_PARAMS, filterOf, Filters } from './filters';
import { RetentionDialog } from './retention-dialog';

const PAGE_SIZE = 50;

export function AuditPage(): ReactNode {
  const denial = useRoleDenial(contract.audit.list);
  if (denial === null) return <AuditLog />;
  return <ClosedCard action="read the audit log" reason={denial} />;
}

function AuditLog(): ReactNode {
  const isGuest = useSession().kind === 'guest';
  const [params, setParams] = useQueryStates(AUDIT_PARAMS);
  const [search] = useDebounced(params.search);
  const filter = filterOf({ ...params, search });
  const isFiltered = Object.values(filter).some(Boolean);
  const input = { ...filter, limit: PAGE_SIZE, cursor: params.before?.toString() };
  const page = useQuery(
    api.audit.list.queryOptions({ input, placeholderData: keepPreviousData, refetchInterval: LIVE_MS }),
  );
  const days = useQuery(api.audit.settings.queryOptions()).data?.retentionDays;
  const [isSettingRetention, setSettingRetention] = useState(false);
  const download = useMutation({ mutationFn: exportEntries, onError: (error) => toast.error(error.message) });
  const turnTo = (before: number | null): void => void setParams({ before }, { history: 'push', scroll: true });

  return (
    <Card
      flush
      title="Audit log"
      description={
        isGuest
          ? 'A guest sees only what guests did. Sign in as an admin for the whole log.'
          : `Every change, and every attempt that was refused or failed${days ? `, for ${days} days` : ''}.`
      }
      actions={
        <>
          <Button
            disabled={days === undefined}
            disabledReason={isGuest ? 'Sign in to change this.' : null}
            onClick={() => setSettingRetention(true)}
          >
            Retention
          </Button>
          <Button icon={Download} busy={download.isPending} onClick={() => download.mutate(filter)}>
            Export CSV
          </Button>
        </>
      }
    >
      <Filters params={params} onChange={(change) => void setParams({ ...change, before: null })} />
      <QueryState query={page}>
        {({ entries, nextCursor }) => (
          <>
            {entries.length > 0 ? (
              <EntryTable entries={entries} onOpen={(entry) => void setParams({ entry })} />
            ) : isFiltered ? (
              <EmptyState
                title="No entry matches"
                action={<Button onClick={() => void setParams(null)}>Clear filters</Button>}
              />
            ) : (
              <EmptyState icon={ScrollText} title="No changes yet">
                Saving a chart, refreshing a view or inviting a member leaves an entry here.
              </EmptyState>
            )}
            {(nextCursor !== null || params.before !== null) && (
              <nav aria-label="Pages" className="flex justify-end gap-2 border-t px-4 py-2">
                <Button size="sm" disabled={params.before === null} onClick={() => turnTo(null)}>
                  Newest
                </Button>
                <Button size="sm" disabled={nextCursor === null} onClick={() => turnTo(Number(nextCursor))}>
                  Older
                </Button>
              </nav>
            )}
          </>
        )}
      </QueryState>
      {params.entry !== null && (
        <OpenEntry
          id={params.entry}
          listed={page.data?.entries.find(({ id }) => id === params.entry)}
          onClose={() => void setParams({ entry: null })}
        />
      )}
      {isSettingRetention && days !== undefined && (
        <RetentionDialog days={days} onClose={() => setSettingRetention(false)} />
      )}
    </Card>
  );
}

interface OpenEntryProps {
  id: number;
  listed: AuditEntry | undefined;
  onClose: () => void;
}

/** One that is not on the page is asked for, so that a link to it keeps working. */
function OpenEntry({ id, listed, onClose }: OpenEntryProps): ReactNode {
  const { data } = useQuery(
    api.audit.list.queryOptions({ input: { limit: 1, cursor: String(id + 1) }, enabled: !listed }),
  );
  const entry = listed ?? data?.entries.find((found) => found.id === id);
  return entry && <EntryDialog entry={entry} onClose={onClose} />;
}
