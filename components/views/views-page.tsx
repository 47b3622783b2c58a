'use client';

import { Plus } from 'lucide-react';
import { parseAsBoolean, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { useFindingCounts } from '@/components/findings/queries';
import { NoViews, ScanButton, ScanNotices } from '@/components/shell/scan-state';
import { newSqlViewHref } from '@/components/sql-views/editor-href';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Checkbox } from '@/components/ui/checkbox';
import { FilterBar, FilterSelect, NoMatch } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { Notice } from '@/components/ui/states';
import { describeUnused } from '@/components/usage/coverage';
import { useUnusedViews } from '@/components/usage/unused-views';
import { sqlViewsContract } from '@/lib/api/contract/sql-views';
import type { ListedView } from '@/lib/api/contract/views';
import { unique } from '@/lib/core/collections';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import { HEALTHS, viewKindSchema } from '@/lib/monitor/schema';
import { BulkActions } from './actions/bulk-actions';
import { filterViews, OWNER_FILTERS, SORT_KEYS, sortViews } from './arrange';
import { HEALTH_LOOKS } from './health';
import { KIND_LOOKS } from './kinds';
import { useAllViews } from './queries';
import { ViewsTable } from './views-table';

const PARAMETERS = {
  search: parseAsString.withDefault(''),
  health: parseAsStringLiteral(HEALTHS),
  kind: parseAsStringLiteral(viewKindSchema.options),
  owner: parseAsStringLiteral(OWNER_FILTERS),
  unused: parseAsBoolean.withDefault(false),
  sort: parseAsStringLiteral(SORT_KEYS).withDefault('health'),
  reversed: parseAsBoolean.withDefault(false),
};

export function ViewsPage(): ReactNode {
  const { id, dialect } = useConnection();
  const listed = useAllViews(id);
  const roleDenial = useRoleDenial(sqlViewsContract.save);
  return (
    <>
      <PageHeader
        title="Views"
        actions={
          <>
            <ScanButton />
            {isAsyncDialect(dialect) && <ButtonLink href="/views/explain">Explain a query</ButtonLink>}
            <ButtonLink href={newSqlViewHref()} variant="primary" icon={Plus} disabledReason={roleDenial}>
              New view
            </ButtonLink>
          </>
        }
      />
      <ScanNotices />
      <QueryState query={listed}>
        {({ views, scan }) => (views.length === 0 ? <NoViews scan={scan} /> : <Browser key={id} views={views} />)}
      </QueryState>
    </>
  );
}

function Browser({ views }: { views: ListedView[] }): ReactNode {
  const [{ search, health, kind, owner, unused, sort, reversed }, set] = useQueryStates(PARAMETERS);
  const unusedViews = useUnusedViews();
  const unusedIds = new Set(unusedViews.data?.views?.map(({ id }) => id));
  const matching = filterViews(views, { search, health, kind, owner, among: unused ? unusedIds : null });
  const findingsOf = useFindingCounts();
  const rows = matching.map((view) => ({ ...view, findings: findingsOf(view.id) }));
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  // No action reaches a view that the filters hide.
  const selected = matching.map(({ id }) => id).filter((id) => ticked.has(id));
  const kinds = unique([...views.map((view) => view.kind), ...(kind ? [kind] : [])]).sort();

  return (
    <>
      <FilterBar
        noun="view"
        search={{
          label: 'Search views',
          placeholder: 'Search by view, table or owner',
          value: search,
          onChange: (next) => void set({ search: next }),
        }}
        matching={matching.length}
        total={views.length}
        actions={<BulkActions ids={selected} onClear={() => setTicked(new Set())} />}
      >
        <FilterSelect
          label="Health"
          value={health}
          options={HEALTHS}
          labelOf={(each) => HEALTH_LOOKS[each].label}
          onChange={(next) => void set({ health: next })}
        />
        <FilterSelect
          label="Kind"
          value={kind}
          options={kinds}
          labelOf={(each) => KIND_LOOKS[each].label}
          onChange={(next) => void set({ kind: next })}
        />
        <FilterSelect
          label="Owner"
          value={owner}
          options={OWNER_FILTERS}
          labelOf={(each) => (each === 'mine' ? 'Mine' : 'No owner')}
          onChange={(next) => void set({ owner: next })}
        />
        <Checkbox
          label="Unused"
          checked={unused}
          onCheckedChange={(next) => void set({ unused: next })}
          className="ml-1"
        />
      </FilterBar>
      {unused && (
        <QueryState query={unusedViews} loading={null}>
          {(answer) => <Notice tone="neutral">{describeUnused(answer)}</Notice>}
        </QueryState>
      )}
      <Card flush>
        {matching.length === 0 ? (
          <NoMatch
            noun="view"
            onClear={() => void set({ search: null, health: null, kind: null, owner: null, unused: null })}
          />
        ) : (
          <ViewsTable
            views={sortViews(rows, sort, reversed)}
            unused={unusedIds}
            selected={new Set(selected)}
            onSelect={setTicked}
            sort={sort}
            reversed={reversed}
            onSort={(key) => void set({ sort: key, reversed: key === sort && !reversed })}
          />
        )}
      </Card>
    </>
  );
}
